import { type Approver, notWaiting, type ShownApproval, shownTo } from '../../calls/approvals/desk.ts';
import type { ApprovalAnswer, WaitingApproval } from '../../calls/approvals/store.ts';
import { UserError } from '../../support/errors.ts';
import type { Visit } from '../site.ts';

export const NO_AUTH = 'This server has no "auth", so it cannot tell who you are, and takes no answer here.';

const approverOf = ({ caller }: Visit): Approver => ({ name: caller.name, channel: 'web' });

const maySee = ({ caller, access }: Visit, call: WaitingApproval) =>
  access.approves(call.tool) || access.seesEveryCaller || call.caller === caller.name;

/** What keeps this visitor from answering for the tool at all. */
function missingRight({ caller, access }: Visit, { tool }: WaitingApproval): string | undefined {
  if (caller.via === 'none') return NO_AUTH;
  return access.approves(tool)
    ? undefined
    : `None of your roles has ${tool} under "approve", so someone else must answer.`;
}

function show(visit: Visit, call: WaitingApproval): ShownApproval {
  const shown = shownTo(approverOf(visit), call);
  return { ...shown, obstacle: missingRight(visit, call) ?? shown.obstacle };
}

async function find(visit: Visit, id: string): Promise<WaitingApproval> {
  const call = await visit.site.approvals.find(id);
  if (call && maySee(visit, call)) return call;
  throw notWaiting(id);
}

export async function waitingCalls(visit: Visit): Promise<ShownApproval[]> {
  const all = await visit.site.approvals.list();
  return all.filter((call) => maySee(visit, call)).map((call) => show(visit, call));
}

export const waitingCall = async (visit: Visit, id: string): Promise<ShownApproval> =>
  show(visit, await find(visit, id));

export async function answerCall(visit: Visit, id: string, answer: ApprovalAnswer['verdict'], reason?: string) {
  const call = await find(visit, id);
  const shown = show(visit, call);
  if (shown.obstacle) {
    const attempt = { kind: 'auth', name: call.tool, outcome: 'refused', reason: shown.obstacle } as const;
    visit.site.gateway.audit.record({ caller: visit.caller, task: call.id, ...attempt });
    throw new UserError(shown.obstacle);
  }
  await visit.site.approvals.answer(call, approverOf(visit), answer, reason);
  return { ...shown, answer };
}
