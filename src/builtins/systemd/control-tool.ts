import { errorResult } from '../../catalog/content.ts';
import { defineTool, type Tool } from '../../catalog/tool.ts';
import { ACTIONS, controlUnit } from '../../linux/systemd/control.ts';
import { logExcerpt } from './log-text.ts';
import { type ManagerFor, name, scope } from './parameters.ts';
import { stateText } from './unit-text.ts';

const FAILURE_LOG_LINES = 20;

export const controlTool = (managerFor: ManagerFor): Tool =>
  defineTool({
    name: 'service_control',
    description:
      'Start, stop, restart or reload a systemd service, or enable or disable it at boot. Reports the state reached.',
    annotations: { readOnlyHint: false, destructiveHint: true },
    parameters: {
      name,
      action: { type: 'string', description: 'enable and disable do not start or stop it now.', enum: ACTIONS },
      scope,
    },
    preview: ({ name, action, scope }) => `systemctl ${scope === 'user' ? '--user ' : ''}${action} ${name}`,
    async run({ name, action, scope }, { signal }) {
      const manager = managerFor(scope, signal);
      const since = new Date().toISOString();
      const { unit, hasFailed, remarks } = await controlUnit(manager, action, name);
      const heading = hasFailed ? `Could not ${action} ${unit.id}.` : `Ran ${action} on ${unit.id}.`;
      const report = [heading, remarks, stateText(unit)].filter(Boolean).join('\n');
      if (!hasFailed) return report;
      return errorResult(`${report}\n${await logExcerpt(manager, unit, { lines: FAILURE_LOG_LINES, since })}`);
    },
  });
