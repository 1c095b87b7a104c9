import { visible } from '../../calls/approvals/wording.ts';
import { UnavailableError, UserError } from '../../support/errors.ts';
import { becomes } from '../../support/waiting.ts';
import { answerCall, NO_AUTH, waitingCalls } from '../data/approvals.ts';
import { currentCall, requireCall } from '../data/call.ts';
import type { Handler, Page } from '../page.ts';
import type { Visit } from '../site.ts';
import template from '../views/approvals.hbs';
import { followedIn, textField } from '../visits.ts';
import { callPage, callView } from './call.ts';
import { requestOf, verdictText } from './call-parts.ts';

const ORIGIN = { name: 'approvals', title: 'Approvals' };
const VERDICT_WAIT_MS = 2000;
const VERDICT_POLL_MS = 100;

/** Why this visitor cannot answer calls here. It is shown even while no call is waiting. */
function hindrance({ site, caller }: Visit): string | undefined {
  if (caller.via === 'none') return NO_AUTH;
  if (!site.config().roles) return 'Only a role with "approve" can answer calls here, and the config has no "roles".';
  if (site.config().approvals.via.includes('web')) return undefined;
  return 'Calls cannot be answered here until "web" is in approvals.via.';
}

/** For a card that the visitor still has before them. */
async function closedCard(visit: Visit, id: string) {
  const call = await currentCall(visit, id);
  if (!call) return { id, state: 'hidden', verdict: 'Your roles no longer let you see or answer this call.' };
  const { record, state, isOver } = call;
  const verdict = record.approval ? verdictText(record.approval) : 'It no longer waits here.';
  return { id, state, verdict, isFollowed: !isOver, tool: record.name, caller: visible(record.caller ?? '') };
}

const list: Handler = async (visit, req) => {
  const waiting = await waitingCalls(visit);
  const open = waiting.map((call) => {
    const { id, tool, caller } = call;
    return { id, tool, caller: visible(caller), request: requestOf(call), isFollowed: true };
  });
  const closedIds = followedIn(req).filter((id) => !waiting.some((call) => call.id === id));
  const closed = await Promise.all(closedIds.map((id) => closedCard(visit, id)));
  const model = { cards: [...closed, ...open], hindrance: waiting.length === 0 && hindrance(visit) };
  return { template, model, isLive: true };
};

/** Whether the answer counts or comes too late, it leads to the call's page. */
const answering =
  (verdict: 'approved' | 'denied'): Handler =>
  async (visit, req) => {
    const { id } = (await requireCall(visit, req.params.id)).record;
    const reason = textField(req.body, 'reason');
    let path = `approvals/${id}`;
    try {
      await answerCall(visit, id, verdict, reason);
    } catch (error) {
      if (!(error instanceof UserError) || error instanceof UnavailableError) throw error;
      if (await visit.site.approvals.find(id)) return callView(visit, req, ORIGIN, { problem: error.message, reason });
      path += `?late=${verdict}`;
    }
    const hasVerdict = async () => (await currentCall(visit, id))?.record.approval !== undefined;
    // The answer stands, even if its record cannot be read just now.
    await becomes(hasVerdict, VERDICT_WAIT_MS, visit.signal, VERDICT_POLL_MS).catch(() => {});
    return { redirect: path };
  };

export const approvalsPage: Page = {
  ...ORIGIN,
  get: { '/': list, '/:id': callPage(ORIGIN) },
  post: { '/:id/approve': answering('approved'), '/:id/deny': answering('denied') },
  count: async (visit) => (await waitingCalls(visit)).filter(({ obstacle }) => !obstacle).length,
};
