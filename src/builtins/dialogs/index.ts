import type { DialogsOptions } from '../../config/types.ts';
import { Dialogs } from '../../linux/dialogs/index.ts';
import type { Toolset } from '../toolset.ts';
import { desktopChannel } from './approval-channel.ts';
import { askUser } from './ask-user.ts';
import { diagnose } from './diagnose.ts';
import { prompts } from './prompts.ts';
import { backendStats, notify, xdgOpen } from './tools.ts';

export const toolset: Toolset<DialogsOptions> = {
  create({ runner, drivers, options: { backend } }) {
    const dialogs = drivers.one(Dialogs, () => new Dialogs(runner));
    return {
      tools: [notify(dialogs, backend), askUser(dialogs, backend), xdgOpen(runner), backendStats(dialogs, backend)],
      prompts,
      approvalChannel: desktopChannel(dialogs, backend),
    };
  },
  diagnose,
};
