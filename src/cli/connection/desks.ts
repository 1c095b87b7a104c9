// The two ways in which the command line reaches the calls that wait: a server's API, and the state folder.
import { localCaller } from '../../app/local-caller.ts';
import { ApprovalDesk, type Approver, type ShownApproval, shownTo } from '../../catalog/approval/desk.ts';
import type { ApprovalAnswer } from '../../catalog/approval/store.ts';
import { shown } from '../../catalog/arguments.ts';
import { bareId } from '../../catalog/task.ts';
import { formatDiagnostic } from '../../config/diagnostics.ts';
import { DEFAULT_LIMITS } from '../../config/limits.ts';
import { FileStores } from '../../state/files/index.ts';
import { codeOf, messageOf, NotFoundError, UserError } from '../../support/errors.ts';
import type { Flags } from '../flags.ts';
import { loadServerConfig } from '../server-config.ts';
import { enterAsOwner } from '../state-owner.ts';
import { type Api, openApi } from './api.ts';

export interface Desk {
  /** What to say when no call waits. */
  readonly whenEmpty: string;
  list(): Promise<ShownApproval[]>;
  find(id: string): Promise<{ call: ShownApproval; answer(verdict: ApprovalAnswer['verdict']): Promise<unknown> }>;
}

const atServer = (api: Api, { reason }: Flags): Desk => ({
  whenEmpty: 'No call is waiting for your approval.',
  list: async () => (await api.get<{ approvals: ShownApproval[] }>('approvals')).approvals,
  async find(id) {
    const path = `approvals/${encodeURIComponent(bareId(id))}`;
    return {
      call: await api.get(path),
      answer: (verdict) => api.post(`${path}/${verdict === 'approved' ? 'approve' : 'deny'}`, { reason }),
    };
  },
});

function atStateFolder(stateDir: string, flags: Flags, hint: string): Desk {
  // Before root becomes the folder's owner.
  const account = localCaller().name;
  const approver: Approver = { name: process.env.SUDO_USER || account, actingAs: account, channel: 'cli' };
  const stores = enterAsOwner(stateDir) ? new FileStores('.', DEFAULT_LIMITS) : undefined;
  const desk = new ApprovalDesk(() => (stores ? [stores.approvals] : []));
  return {
    whenEmpty: `No call is waiting for approval in ${stateDir}.${hint}`,
    list: async () => (await desk.list()).map((call) => shownTo(approver, call)),
    async find(id) {
      const call = await desk.find(id);
      if (call) {
        return {
          call: shownTo(approver, call),
          answer: (verdict) => desk.answer(call, approver, verdict, flags.reason),
        };
      }
      const task = await stores?.tasks.get(bareId(id));
      if (task) {
        throw new UserError(
          `Task ${task.id} is not waiting for an answer here (status: ${task.status}). Nothing was changed.${hint}`,
        );
      }
      throw new NotFoundError(
        `There is no task ${shown(id)}. Is ${stateDir} the server's state folder? If not, give --state-dir.`,
      );
    },
  };
}

export async function withDesk(flags: Flags, work: (desk: Desk) => Promise<void>): Promise<void> {
  const api = await openApi(flags);
  if (api) return work(atServer(api, flags));

  // Mistakes elsewhere in the config do not matter: the gateway goes on with its last good one.
  const { config, diagnostics } = loadServerConfig(flags);
  const stateDir = config?.stateDir ?? flags.stateDir;
  if (!stateDir) {
    throw new UserError(
      [...diagnostics.map(formatDiagnostic), 'Mend the file, or give --state-dir FOLDER.'].join('\n'),
    );
  }
  const via = config?.approvals.via ?? [];
  const hint =
    via.includes('web') && !via.includes('cli')
      ? ' This server takes answers only in its console, or with --server.'
      : '';
  try {
    await work(atStateFolder(stateDir, flags, hint));
  } catch (error) {
    if (!codeOf(error)) throw error;
    throw new UserError(`Cannot use ${stateDir} (${messageOf(error)}). Run this as the server's user, or as root.`);
  }
}
