import { OUTCOMES } from '../../audit/event.ts';
import type { PastCall } from '../../audit/history-calls.ts';
import { BadQueryError, type HistoryQuery } from '../../audit/history-query.ts';
import { approvalText, argumentLines, factsOf, hostLines, subjectOf, summaryOn } from '../../audit/history-text.ts';
import { visible } from '../../calls/approvals/wording.ts';
import { clockText, dayText, durationText, timeText } from '../../support/clock-text.ts';
import { shortened } from '../../support/quoting.ts';
import { pastCall, pastCalls, queryIn } from '../data/history.ts';
import type { Handler, Page } from '../page.ts';
import listTemplate from '../views/activity.hbs';
import callTemplate from '../views/call.hbs';
import { chart } from './chart.ts';

const MAX_SUMMARY_LENGTH = 200;

const queryString = (query: HistoryQuery) =>
  new URLSearchParams(Object.entries(query).filter(([, value]) => value)).toString();

function rowOf(call: PastCall, host: string | undefined) {
  const { id, caller, outcome, approval, exitCode, durationMs } = call;
  const time = new Date(call.time);
  return {
    ...{ id, caller, outcome, exitCode },
    day: dayText(time),
    clock: clockText(time),
    subject: shortened(visible(subjectOf(call)), MAX_SUMMARY_LENGTH),
    summary: shortened(visible(summaryOn(host, call)), MAX_SUMMARY_LENGTH),
    approval: approval && approvalText({ verdict: approval.verdict, approver: approval.approver }),
    duration: durationMs === undefined ? undefined : durationText(durationMs),
  };
}

const list: Handler = async (visit, req) => {
  const query = queryIn(req.query);
  const conditions = queryString({ ...query, after: undefined });
  const model = {
    query,
    conditions,
    isOff: !visit.site.gateway.audit.history,
    seesEveryCaller: visit.access.seesEveryCaller,
    outcomes: OUTCOMES.map((name) => ({ name, isChosen: name === query.outcome })),
    zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
  };
  if (model.isOff) return { template: listTemplate, model };
  try {
    const { calls, next, warning } = await pastCalls(visit, query);
    const rows = calls
      .map((call) => rowOf(call, query.host))
      .map((row, index, all) => ({ ...row, opensDay: row.day !== all[index - 1]?.day }));
    const earlier = next && queryString({ ...query, after: next });
    return { template: listTemplate, model: { ...model, rows, warning, earlier } };
  } catch (error) {
    if (!(error instanceof BadQueryError)) throw error;
    return { template: listTemplate, model: { ...model, mistake: error.message }, status: 400 };
  }
};

const one: Handler = async (visit, { params }) => {
  const call = await pastCall(visit, params.id);
  const events = call.events.map(({ time, kind, caller, outcome, approval }) => {
    const change = outcome === 'started' ? 'started' : `ended: ${outcome}`;
    const what = kind === 'cancellation' ? `${caller} asked to cancel it` : change;
    return { time: timeText(new Date(time)), text: kind === 'approval' && approval ? approvalText(approval) : what };
  });
  const model = {
    ...{ id: call.id, outcome: call.outcome, output: call.output, hosts: hostLines(call) },
    subject: visible(subjectOf(call)),
    facts: factsOf(call),
    command: call.command?.split('\n').map(visible).join('\n'),
    arguments: argumentLines(call.arguments).map(visible).join('\n'),
    events: events.length > 1 ? events : [],
    isOutputOff: call.kind === 'tool' && !visit.site.config().audit?.outputBytes,
  };
  return { template: callTemplate, model, title: model.subject };
};

export const activityPage: Page = {
  name: 'activity',
  title: 'Activity',
  get: { '/': list, '/chart': chart, '/:id': one },
};
