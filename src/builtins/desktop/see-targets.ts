import { defineTool, type Tool } from '../../catalog/tool.ts';
import type { Desktop, DesktopSession } from '../../desktop/index.ts';
import { describeWidget, describeWindow, joinLines, listOf } from '../../desktop/view/format.ts';
import { listWindows } from '../../desktop/view/windows.ts';
import { UserError } from '../../support/errors.ts';

const MAX_LISTED = 100;
const COLORS = ['blue', 'green', 'red', 'yellow', 'purple', 'orange'] as const;

async function describeTargets({ view }: DesktopSession, signal: AbortSignal): Promise<string> {
  const targets = await view.targets.list(signal);
  if (targets.length === 0) return 'No window is targeted, so snapshots cover the whole desktop.';
  return `Targeted:\n${listOf(targets, MAX_LISTED, ({ window, color }) => `${describeWindow(window)}, ${color}`)}`;
}

export function targetTools(desktop: Desktop): Tool[] {
  const context = defineTool({
    name: 'desktop_context',
    description: 'Show the targeted windows and what has the focus.',
    annotations: { readOnlyHint: true },
    staysCall: true,
    parameters: { list_available: { type: 'boolean', default: false, description: 'Also list every window.' } },
    async run({ list_available }, { caller, signal }) {
      const session = desktop.session(caller.name);
      const [targets, windows, element] = await Promise.all([
        describeTargets(session, signal),
        listWindows((await session.connect(signal)).screen, signal),
        session.view.focused(signal),
      ]);
      const focused = windows.find((window) => window.focused);
      return joinLines(
        targets,
        focused && `Focused: ${describeWindow(focused)}`,
        element && `Focused element: ${element.ref}: ${describeWidget(element.widget)}`,
        list_available && `Available:\n${listOf(windows, MAX_LISTED, describeWindow) || 'None. See desktop_status.'}`,
      );
    },
  });

  const target = defineTool({
    name: 'desktop_target_window',
    description: 'Narrow snapshots, searches and observations to chosen windows, each marked with a coloured border.',
    annotations: { destructiveHint: false, idempotentHint: true },
    staysCall: true,
    parameters: {
      window: { type: 'string', required: false, maxLength: 500, description: 'Its ID or title.' },
      app_name: { type: 'string', required: false, maxLength: 500, description: 'Or its application.' },
      color: { type: 'string', enum: COLORS, default: 'blue', description: "The border's colour." },
      action: { type: 'string', enum: ['add', 'remove', 'clear'], default: 'add', description: 'clear removes all.' },
    },
    async run({ window, app_name, color, action }, { caller, signal }) {
      const session = desktop.session(caller.name);
      const { view } = session;
      const query = window || app_name;
      let noBorder: string | undefined;
      if (action === 'clear') await view.targets.clear(signal);
      else if (!query) throw new UserError('Give window or app_name. desktop_status lists them.');
      else {
        const { id } = await view.window(query, signal);
        if (action === 'add') noBorder = await view.targets.add(id, color, signal);
        else await view.targets.remove(id, signal);
      }
      return joinLines(await describeTargets(session, signal), noBorder && `No border: ${noBorder}`);
    },
  });

  return [context, target];
}
