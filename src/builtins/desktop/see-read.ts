import { defineTool, type Tool } from '../../catalog/tool.ts';
import type { Desktop } from '../../desktop/index.ts';
import { listWindows } from '../../desktop/view/windows.ts';
import { optionalText } from './parameters.ts';

export const readTool = (desktop: Desktop, maxOutputBytes: number): Tool =>
  defineTool({
    name: 'desktop_read',
    description:
      'Read the text of a page, document, editor, terminal or table, with what is off screen. Reads the targeted windows, or else the focused one.',
    annotations: { readOnlyHint: true },
    staysCall: true,
    parameters: {
      window: optionalText('Its ID or title.'),
      ref: optionalText('Only this element and what it holds.'),
      app_name: optionalText('Or its application.'),
      range: optionalText('Cells of a table or sheet, such as A1:C20.'),
      page: { type: 'integer', default: 1, min: 1, description: "A terminal's first page has its newest lines." },
      page_bytes: { type: 'integer', default: 16_384, min: 1024, max: 262_144, description: 'The size of a page.' },
    },
    async run({ window, ref, app_name: appName, range, page, page_bytes: wantedBytes }, { caller, signal }) {
      const { view, connect } = desktop.session(caller.name);
      async function windowId() {
        if (window) return (await view.window(window, signal)).id;
        if (appName || (await view.targets.list(signal)).length > 0) return undefined;
        return (await listWindows((await connect(signal)).screen, signal)).find(({ focused }) => focused)?.id;
      }
      const scope = ref ? { ref } : { windowId: await windowId(), appName };
      // A larger page would lose its middle on the way to the model.
      const pageBytes = Math.min(wantedBytes, maxOutputBytes);
      return view.read(scope, { page, pageBytes, range }, signal);
    },
  });
