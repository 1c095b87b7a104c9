import { defineTool, type Tool } from '../../catalog/tool.ts';
import { installedApps } from '../../desktop/apps.ts';
import type { Desktop } from '../../desktop/index.ts';
import type { NativeWindow } from '../../desktop/screen.ts';
import { joinLines, quote } from '../../desktop/view/format.ts';
import { UserError } from '../../support/errors.ts';
import { actCall } from './act-call.ts';

const position = { type: 'integer', min: -32_768, max: 32_767, required: false } as const;
const size = { type: 'integer', min: 1, max: 32_767, required: false } as const;

const placeOf = ({ id, title, area }: NativeWindow): string =>
  `${quote(title)} (${id}) is at ${area.x}, ${area.y}, and ${area.width} by ${area.height}.`;

export const appTools = (desktop: Desktop): Tool[] => [
  defineTool({
    name: 'desktop_window',
    description: 'Focus, move (x, y), resize (width, height) or close a window. Closing lets it ask to save.',
    annotations: { destructiveHint: true },
    staysCall: true,
    parameters: {
      action: { type: 'string', enum: ['focus', 'move', 'resize', 'close'] },
      window: { type: 'string', description: 'A window ID or title.', maxLength: 500 },
      x: position,
      y: position,
      width: size,
      height: size,
    },
    run: ({ action, window, x, y, width, height }, context) =>
      actCall(desktop, context, async ({ view, actions, report, signal }) => {
        const { id, title } = await view.window(window, signal);
        if (action === 'focus') return report(`Focused ${quote(title)}.`, id, () => actions.focusWindow(id, signal));
        if (action === 'close') {
          return report(`Asked ${quote(title)} to close.`, id, () => actions.closeWindow(id, signal));
        }
        if (action === 'move' && (x ?? y) === undefined) throw new UserError('To move a window, give x or y.');
        if (action === 'resize' && (width ?? height) === undefined) {
          throw new UserError('To resize a window, give width or height.');
        }
        const area = Object.fromEntries(Object.entries({ x, y, width, height }).filter(([, n]) => n !== undefined));
        const changes = await view.changesFrom(id, () => actions.configureWindow(id, area, signal), signal);
        // Report where the window really is: the window manager or the application may have adjusted the request.
        return `${placeOf(await view.window(id, signal))}\n${changes}`;
      }),
  }),
  defineTool({
    name: 'desktop_clipboard',
    description: "Get or set the clipboard's text.",
    annotations: { destructiveHint: true },
    staysCall: true,
    parameters: {
      action: { type: 'string', enum: ['get', 'set'] },
      text: { type: 'string', description: 'For set.', required: false, maxLength: 1024 * 1024 },
    },
    changes: ({ action }) => action === 'set',
    async run({ action, text }, { caller, signal }) {
      const { connect, actions } = desktop.session(caller.name);
      if (action === 'get') {
        return (await (await connect(signal)).screen.readClipboard(signal)) || 'The clipboard holds no text.';
      }
      if (text === undefined) throw new UserError('To set the clipboard, give text.');
      await actions.writeClipboard(text, signal);
      return 'The clipboard now holds the text.';
    },
  }),
  defineTool({
    name: 'desktop_launch',
    description: 'Start an installed application and wait for its window. Without app, list them.',
    annotations: { destructiveHint: false, openWorldHint: true },
    staysCall: true,
    parameters: {
      app: { type: 'string', description: 'A name or a desktop-file ID.', required: false, maxLength: 255 },
      open: {
        type: 'string',
        description: "A file's full path or a URL, for it to open.",
        required: false,
        maxLength: 4096,
      },
    },
    changes: ({ app }) => Boolean(app),
    async run({ app: query, open }, { caller, signal }) {
      const { connect, actions } = desktop.session(caller.name);
      if (open && !query) throw new UserError('open needs app. Call desktop_launch without either for the list.');
      if (!query) {
        const apps = await installedApps((await connect(signal)).env);
        const lines = apps.map(({ id, name }) => `${quote(id)}: ${quote(name)}`);
        return lines.join('\n') || 'No applications are installed.';
      }
      const { app, pid, window, remark } = await actions.launch(query, open || undefined, signal);
      const started = `Started ${quote(app.name)}${pid ? `, process ${pid}` : ''}.`;
      if (window) return joinLines(`${started} Its window ${placeOf(window)}`, remark);
      const cause = pid ? 'It has no window yet' : 'It ended with no new window: it failed, or was already running';
      return `${started} ${cause}. desktop_status lists the windows.`;
    },
  }),
];
