import { defineTool } from '../../catalog/tool.ts';
import type { Dialogs } from '../../linux/dialogs/index.ts';
import { openOnDesktop, prepareOpening } from '../../linux/dialogs/open.ts';
import type { BackendChoice } from '../../linux/dialogs/types.ts';
import type { Runner } from '../../process/command.ts';

export const notify = (dialogs: Dialogs, choice: BackendChoice) =>
  defineTool({
    name: 'notify',
    description: 'Show a desktop notification, to tell the user that work is done or to warn them. Does not wait.',
    annotations: { destructiveHint: false, openWorldHint: false },
    parameters: {
      title: { type: 'string', description: 'The heading.', maxLength: 200 },
      message: { type: 'string', description: 'Plain text.', maxLength: 4000 },
      urgency: { type: 'string', enum: ['low', 'normal', 'critical'], default: 'normal' },
      timeout: { type: 'number', description: 'Seconds on screen; 0 keeps it there.', default: 5, min: 0, max: 86_400 },
    },
    async run({ timeout, ...notice }, { signal }) {
      const backend = await dialogs.notify({ ...notice, timeoutSeconds: timeout }, signal, choice);
      return JSON.stringify({ success: true, backend, method: backend });
    },
  });

export const xdgOpen = (runner: Runner) =>
  defineTool({
    name: 'xdg_open',
    description: "Open a file, folder or URL in the user's default application, such as a browser or file manager.",
    annotations: { destructiveHint: false, openWorldHint: true },
    parameters: {
      target: { type: 'string', description: 'A path, or an http, https or mailto URL.', maxLength: 8000 },
    },
    beforeApproval: async ({ target }, { signal }) => void (await prepareOpening(runner, target, signal)),
    async run({ target }, { signal }) {
      const opened = await openOnDesktop(runner, target, signal);
      return JSON.stringify({ success: true, message: `Opened ${opened} in the default desktop application.` });
    },
  });

export const backendStats = (dialogs: Dialogs, choice: BackendChoice) =>
  defineTool({
    name: 'get_dialog_backend_stats',
    description: 'List the dialog and notification backends and their failures. Use to debug dialogs that do not show.',
    annotations: { readOnlyHint: true },
    parameters: {},
    run: async (_, { signal }) => JSON.stringify(await dialogs.report(signal, choice)),
  });
