import { MAX_REASON_LENGTH, type ShownApproval } from '../../calls/approvals/queue.ts';
import { argumentText, visible, visibleLines, withoutLastBreak } from '../../calls/approvals/wording.ts';
import { answerCall, NO_AUTH, waitingCalls, whyNotWaiting } from '../data/approvals.ts';
import type { Handler, Page } from '../page.ts';
import type { Visit } from '../site.ts';
import answeredTemplate from '../views/answered.hbs';
import template from '../views/approvals.hbs';
import { textField } from '../visits.ts';

function cardOf({ request: _, details, ...call }: ShownApproval) {
  const { command, message, profile, previews = [], followUps = [] } = details;
  return {
    ...call,
    caller: visible(call.caller),
    command: command && visibleLines(command),
    arguments: details.arguments.map(argumentText).map(visible).join('\n'),
    message: message && visible(withoutLastBreak(message)),
    profile,
    previews: previews.map(({ text, hosts }) => ({ text: visibleLines(text), hosts: hosts?.join(', ') })),
    followUps: followUps.map((followUp) => ({ ...followUp, command: visibleLines(followUp.command) })),
  };
}

/** Why this visitor cannot answer calls here. It is shown even while no call is waiting. */
function hindrance({ site, caller }: Visit): string | undefined {
  if (caller.via === 'none') return NO_AUTH;
  if (!site.config().roles) return 'Only a role with "approve" can answer calls here, and the config has no "roles".';
  if (site.config().approvals.via.includes('web')) return undefined;
  return 'Calls cannot be answered here until "web" is in approvals.via.';
}

const list: Handler = async (visit, { params }) => {
  const isOne = params.id !== undefined;
  const calls = (await waitingCalls(visit)).filter(({ id }) => !isOne || id === params.id);
  const model = {
    isOne,
    approvals: calls.map(cardOf),
    absence: isOne && calls.length === 0 && (await whyNotWaiting(visit, params.id)).message,
    hindrance: calls.length === 0 && hindrance(visit),
    maxReasonLength: MAX_REASON_LENGTH,
  };
  return { template, model, status: isOne && calls.length === 0 ? 404 : 200 };
};

const answering =
  (verdict: 'approved' | 'denied'): Handler =>
  async (visit, { params, body }) => {
    const { id, tool, caller } = await answerCall(visit, params.id, verdict, textField(body, 'reason'));
    const isApproved = verdict === 'approved';
    const canFollow = isApproved && (visit.access.seesEveryCaller || caller === visit.caller.name);
    return { template: answeredTemplate, model: { id, tool, caller, isApproved, canFollow } };
  };

export const approvalsPage: Page = {
  name: 'approvals',
  title: 'Approvals',
  get: { '/': list, '/:id': list },
  post: { '/:id/approve': answering('approved'), '/:id/deny': answering('denied') },
  count: async (visit) => (await waitingCalls(visit)).filter(({ obstacle }) => !obstacle).length,
};
