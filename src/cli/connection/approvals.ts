// The ways in which the command line reaches the calls that wait: a server's API, the state folder, and the database.

import { localCaller } from '../../app/local-caller.ts';
import { storesIn } from '../../app/stores.ts';
import { ApprovalQueue, type Approver, notWaiting, type ShownApproval, shownTo } from '../../calls/approvals/queue.ts';
import { shown } from '../../catalog/arguments.ts';
import { formatDiagnostic } from '../../config/diagnostics.ts';
import type { ApprovalAnswer, ApprovalStore } from '../../state/approvals.ts';
import { bareId } from '../../state/task.ts';
import { codeOf, messageOf, NotFoundError, UserError } from '../../support/errors.ts';
import type { Flags } from '../flags.ts';
import { loadServerConfig } from '../server-config.ts';
import { enterAsOwner } from '../state-owner.ts';
import { type Api, openApi } from './api.ts';

interface ApprovalSource {
  /** What to say when no call waits. */
  readonly whenEmpty: string;
  list(): Promise<ShownApproval[]>;
  find(id: string): Promise<{ call: ShownApproval; answer(verdict: ApprovalAnswer['verdict']): Promise<unknown> }>;
}

const atServer = (api: Api, { reason }: Flags): ApprovalSource => ({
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

function localApprover(): Approver {
  const account = localCaller().name;
  return { name: process.env.SUDO_USER || account, actingAs: account, channel: 'cli' };
}

interface Place {
  readonly store: ApprovalStore | undefined;
  readonly whenEmpty: string;
  whyNotWaiting(id: string): Promise<UserError>;
}

function atStore(
  { store, whenEmpty, whyNotWaiting }: Place,
  approver: Approver,
  { reason }: Flags,
  whyNotNow?: string,
): ApprovalSource {
  const queue = new ApprovalQueue(
    () => (store ? [store] : []),
    () => whyNotNow,
  );
  return {
    whenEmpty,
    list: async () => (await queue.list()).map((call) => shownTo(approver, call, queue.now())),
    async find(id) {
      const call = await queue.find(id);
      if (!call) throw await whyNotWaiting(id);
      return {
        call: shownTo(approver, call, queue.now()),
        answer: (verdict) => queue.answer(call, approver, verdict, reason),
      };
    },
  };
}

function enterStateFolder(stateDir: string, hint: string): Place {
  const stores = enterAsOwner(stateDir) ? storesIn('.') : undefined;
  return {
    store: stores?.approvals,
    whenEmpty: `No call is waiting for approval in ${stateDir}.${hint}`,
    async whyNotWaiting(id) {
      const task = await stores?.tasks.get(bareId(id));
      if (task) {
        return new UserError(
          `Task ${task.id} is not waiting for an answer here (status: ${task.status}). Nothing was changed.${hint}`,
        );
      }
      return new NotFoundError(
        `There is no task ${shown(id)}. Is ${stateDir} the server's state folder? If not, give --state-dir.`,
      );
    },
  };
}

export async function withApprovals(flags: Flags, work: (source: ApprovalSource) => Promise<void>): Promise<void> {
  const api = await openApi(flags);
  if (api) return work(atServer(api, flags));

  const { config, diagnostics } = loadServerConfig(flags);
  const stateDir = config?.stateDir ?? flags.stateDir;
  if (!stateDir) {
    throw new UserError(
      [...diagnostics.map(formatDiagnostic), 'Mend the file, or give --state-dir FOLDER.'].join('\n'),
    );
  }
  const fault = diagnostics.find(({ severity, place }) => severity === 'error' && place);
  const whyNotNow =
    fault && `${formatDiagnostic(fault)}\nNothing can be approved until that is mended. The call still waits.`;
  const via = config?.approvals.via ?? [];
  const hint =
    via.includes('web') && !via.includes('cli')
      ? ' This server takes answers only in its console, or with --server.'
      : '';
  // Before root becomes the state folder's owner.
  const approver = localApprover();
  if (config?.store) {
    const place = {
      whenEmpty: 'No call is waiting for approval.',
      whyNotWaiting: async (id: string) => notWaiting(id),
    };
    const { withDatabase } = await import('../../app/database.ts');
    return withDatabase(config.store.postgres, ({ approvals }) =>
      work(atStore({ ...place, store: approvals }, approver, flags, whyNotNow)),
    );
  }
  try {
    await work(atStore(enterStateFolder(stateDir, hint), approver, flags, whyNotNow));
  } catch (error) {
    if (!codeOf(error)) throw error;
    throw new UserError(`Cannot use ${stateDir} (${messageOf(error)}). Run this as the server's user, or as root.`);
  }
}
