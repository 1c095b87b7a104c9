import { errorResult } from '../../catalog/content.ts';
import { defineTool, type Tool } from '../../catalog/tool.ts';
import { ACTIONS, controlUnit, startsUnit } from '../../linux/systemd/control.ts';
import type { UnitLimit } from '../../linux/systemd/limit.ts';
import type { Manager } from '../../linux/systemd/manager.ts';
import { findUnit } from '../../linux/systemd/unit.ts';
import { UserError } from '../../support/errors.ts';
import { logExcerpt } from './log-text.ts';
import { type ManagerFor, name, scope } from './parameters.ts';
import { stateText } from './unit-text.ts';

const LOG_LINES = 20;

const commandLine = ({ name, action, scope }: { name: string; action: string; scope?: string }) =>
  `systemctl ${scope === 'user' ? '--user ' : ''}${action} ${name}`;

/** `limit` is the list under `control`. The one under `units`, which also holds for reading, is the manager's. */
async function requireControllable(manager: Manager, name: string, limit: UnitLimit | undefined): Promise<void> {
  const { id, names } = await findUnit(manager, name);
  if (!limit || limit.allows(id, names)) return;
  throw new UserError(
    `${name} is outside the units that this server may control (${limit.entries.join(', ')}). Its owner can add it to builtins.systemd.control.`,
  );
}

export const controlTool = (managerFor: ManagerFor, limit?: UnitLimit): Tool =>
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
    commandLine,
    preview: commandLine,
    beforeApproval: ({ name, scope }, context) =>
      requireControllable(managerFor(scope, context), name, limit).then(() => undefined),
    async run({ name, action, scope }, context) {
      const manager = managerFor(scope, context);
      if (limit) await requireControllable(manager, name, limit);
      const since = new Date().toISOString();
      const { unit, hasFailed, remarks } = await controlUnit(manager, action, name);
      const heading = hasFailed ? `Could not ${action} ${unit.id}.` : `Ran ${action} on ${unit.id}.`;
      const report = [heading, remarks, stateText(unit)].filter(Boolean).join('\n');
      // Only the log tells a unit that ran to its end from one that a condition skipped.
      const isOver = startsUnit(action) && unit.properties.ActiveState === 'inactive';
      if (!hasFailed && !isOver) return report;
      const explained = `${report}\n${await logExcerpt(manager, unit, { lines: LOG_LINES, since })}`;
      return hasFailed ? errorResult(explained) : explained;
    },
  });
