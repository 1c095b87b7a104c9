import { GapError } from '../../audit/history.ts';
import { readCall, type WholeCall } from '../../audit/history-calls.ts';
import {
  type Approver,
  noLongerWaiting,
  notWaiting,
  type ShownApproval,
  shownTo,
} from '../../calls/approvals/queue.ts';
import type { ApprovalRequest } from '../../catalog/approval-request.ts';
import type { ApprovalAnswer, WaitingApproval } from '../../state/approvals.ts';
import { NotFoundError, UserError } from '../../support/errors.ts';
import type { Visit } from '../site.ts';

export const NO_AUTH = 'This server has no "auth", so it cannot tell who you are, and takes no answer here.';

const approverOf = ({ caller }: Visit): Approver => ({ name: caller.name, channel: 'web' });

const maySee = ({ caller, access }: Visit, call: Pick<ApprovalRequest, 'tool' | 'caller' | 'hosts'>) =>
  access.approves(call.tool, call.hosts) || access.seesEveryCaller || call.caller === caller.name;

/** What keeps this visitor from answering for such a call at all. */
function missingRight({ caller, access }: Visit, { tool, hosts }: ApprovalRequest): string | undefined {
  if (caller.via === 'none') return NO_AUTH;
  if (!access.approves(tool)) return `None of your roles has ${tool} under "approve", so someone else must answer.`;
  if (access.approves(tool, hosts)) return undefined;
  return `This call reaches hosts that are not among the "hosts" of your roles for ${tool}, so someone else must answer.`;
}

/** What became of a request that no longer waits, for whoever could have seen it. The history has that. */
async function settledRequest(visit: Visit, id: string): Promise<WholeCall | undefined> {
  const { history } = visit.site.gateway.audit;
  if (!history) return undefined;
  try {
    const call = await readCall(history, { id }, visit.signal);
    const { name: tool = '', caller = '', approval } = call;
    return approval && maySee(visit, { tool, caller, hosts: approval.hosts }) ? call : undefined;
  } catch (error) {
    if (error instanceof NotFoundError || error instanceof GapError) return undefined;
    throw error;
  }
}

async function whyNotWaiting(visit: Visit, id: string): Promise<NotFoundError> {
  const approval = (await settledRequest(visit, id))?.approval;
  return approval ? noLongerWaiting(id, approval) : notWaiting(id);
}

function show(visit: Visit, call: WaitingApproval): ShownApproval {
  const shown = shownTo(approverOf(visit), call, visit.site.approvals.now());
  return { ...shown, obstacle: missingRight(visit, call.request) ?? shown.obstacle };
}

async function find(visit: Visit, id: string): Promise<WaitingApproval> {
  const call = await visit.site.approvals.find(id);
  if (call && maySee(visit, call.request)) return call;
  throw await whyNotWaiting(visit, id);
}

export async function waitingCalls(visit: Visit): Promise<ShownApproval[]> {
  const all = await visit.site.approvals.list();
  return all.filter((call) => maySee(visit, call.request)).map((call) => show(visit, call));
}

export const waitingCall = async (visit: Visit, id: string): Promise<ShownApproval> =>
  show(visit, await find(visit, id));

export async function answerCall(visit: Visit, id: string, answer: ApprovalAnswer['verdict'], reason?: string) {
  const call = await find(visit, id);
  const shown = show(visit, call);
  if (shown.obstacle) {
    const attempt = { kind: 'auth', name: shown.tool, outcome: 'refused', reason: shown.obstacle } as const;
    visit.site.gateway.audit.record({ caller: visit.caller, task: call.id, ...attempt });
    throw new UserError(shown.obstacle);
  }
  await visit.site.approvals.answer(call, approverOf(visit), answer, reason);
  return { ...shown, answer };
}
