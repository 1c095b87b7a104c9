import { OUTCOMES } from '../../audit/event.ts';
import { isChange } from '../../audit/history.ts';
import type { PastCall } from '../../audit/history-calls.ts';
import { BadQueryError, isRelative, parseTime } from '../../audit/history-query.ts';
import { approvalText, subjectOf, summaryOn } from '../../audit/history-text.ts';
import { visible } from '../../calls/approvals/wording.ts';
import { clockText, dayText, durationText, timeText } from '../../support/clock-text.ts';
import { UnavailableError, UserError } from '../../support/errors.ts';
import { shortened } from '../../support/quoting.ts';
import { type ActivityQuery, activityPageOf, activityQueryIn, queryString, SELECTIONS } from '../data/activity.ts';
import { requireCall } from '../data/call.ts';
import { changesAmong, startUndo } from '../data/changes.ts';
import type { Handler, Page } from '../page.ts';
import template from '../views/activity.hbs';
import { callPage, callView } from './call.ts';
import { hostsOf } from './call-parts.ts';
import { standingTag } from './change.ts';
import { chart } from './chart.ts';
import { download, outputPage } from './output.ts';

const ORIGIN = { name: 'activity', title: 'Activity' };
const ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;
const MAX_SUMMARY_LENGTH = 200;
const WHOLE_SECOND_IN_UTC = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/;

const oneLine = (text: string) => shortened(visible(text), MAX_SUMMARY_LENGTH);

/** What a row needs to know beyond its own call. */
interface RowFacts {
  readonly host: string | undefined;
  /** The day of the row above. */
  readonly dayBefore: string | undefined;
  readonly tag: ReturnType<typeof standingTag> | undefined;
  readonly isWaiting: boolean;
}

function rowOf(call: PastCall, { host, dayBefore, tag, isWaiting }: RowFacts) {
  const { id, caller, outcome, approval, exitCode, durationMs, message, hosts = [] } = call;
  const time = new Date(call.time);
  const files = new Set(call.change?.parts.flatMap((part) => part.files ?? []));
  const day = dayText(time);
  const isMarkedAsChange = call.changes && isChange(call);
  const state = isWaiting ? 'pending' : outcome;
  return {
    id,
    caller,
    state,
    stateText: exitCode ? `${state} (${exitCode})` : state,
    day,
    opensDay: day !== dayBefore,
    clock: clockText(time),
    subject: oneLine(subjectOf(call)),
    summary: oneLine(files.size > 0 && !host ? [...files].join(', ') : summaryOn(host, call)),
    note: message ? oneLine(message.replaceAll('\n', ' ')) : hosts.length > 1 && hostsOf(hosts)?.tally,
    isChange: isMarkedAsChange,
    change: tag ?? (isMarkedAsChange ? { state: 'change', standing: 'change' } : undefined),
    approval: approval && approvalText({ verdict: approval.verdict, approver: approval.approver }),
    duration: durationMs === undefined || outcome === 'started' ? undefined : durationText(durationMs),
  };
}

/** The same query with a moment in place of words such as "yesterday", so that a link to it keeps its meaning. */
function withFixedTimes(query: ActivityQuery): ActivityQuery {
  const fixed = (field: 'since' | 'until', round: (seconds: number) => number) => {
    const text = query[field];
    if (!text || !isRelative(text)) return text;
    const seconds = round(parseTime(field, text).getTime() / 1000);
    return new Date(seconds * 1000).toISOString().replace('.000', '');
  };
  return { ...query, since: fixed('since', Math.floor), until: fixed('until', Math.ceil) };
}

/** Such a moment as the form shows it, in the server's zone. */
function fieldText(time = ''): string {
  const isMoment = WHOLE_SECOND_IN_UTC.test(time) && !Number.isNaN(Date.parse(time));
  return isMoment ? timeText(new Date(time)) : time;
}

const list: Handler = async (visit, req) => {
  const query = activityQueryIn(req.query);
  const { show = '', after, ...filters } = query;
  const model = {
    query: { ...query, since: fieldText(query.since), until: fieldText(query.until) },
    hasFilters: Object.keys(filters).length > 0,
    isNarrowed: Object.keys(query).length > 0,
    unfiltered: queryString({ show }),
    newest: queryString({ show, ...filters }),
    selections: Object.entries(SELECTIONS).map(([name, title]) => ({
      ...{ title, isChosen: name === show },
      conditions: queryString({ show: name, ...filters }),
    })),
    isOff: !visit.site.gateway.audit.history,
    seesEveryCaller: visit.access.seesEveryCaller,
    outcomes: OUTCOMES.map((name) => ({ name, isChosen: name === query.outcome })),
    zone: ZONE,
  };
  if (model.isOff) return { template, model };
  try {
    const hasRelativeTime = [query.since, query.until].some((time) => time && isRelative(time));
    if (hasRelativeTime) return { redirect: `activity?${queryString(withFixedTimes(query))}` };
    const { calls, next, warning, host, wholeList } = await activityPageOf(visit, query);
    const { changes, warning: ofUndos } = await changesAmong(visit, calls);
    const requests = calls.some(({ outcome }) => outcome === 'started') ? await visit.site.approvals.list() : [];
    const waiting = new Set(requests.map(({ id }) => id));
    const tags = new Map(changes.map((past) => [past.id, standingTag(past)]));
    const rows: ReturnType<typeof rowOf>[] = [];
    for (const call of calls) {
      const dayBefore = rows.at(-1)?.day;
      rows.push(rowOf(call, { host, dayBefore, tag: tags.get(call.id), isWaiting: waiting.has(call.id) }));
    }
    const links = {
      earlier: next && queryString({ ...query, after: next }),
      chart: queryString({ ...query, after: wholeList }),
      wayBack: model.isNarrowed ? `?${new URLSearchParams({ list: queryString(query) })}` : '',
    };
    return { template, model: { ...model, ...links, rows, warning: warning ?? ofUndos } };
  } catch (error) {
    if (!(error instanceof BadQueryError)) throw error;
    return { template, model: { ...model, mistake: error.message }, status: 400 };
  }
};

const undo: Handler = async (visit, req) => {
  const { id } = (await requireCall(visit, req.params.id)).record;
  try {
    return { redirect: `activity/${(await startUndo(visit, id)) ?? id}` };
  } catch (error) {
    if (!(error instanceof UserError) || error instanceof UnavailableError) throw error;
    return callView(visit, req, ORIGIN, { problem: error.message });
  }
};

export const activityPage: Page = {
  ...ORIGIN,
  get: { '/': list, '/chart': chart, '/:id': callPage(ORIGIN), '/:id/output': outputPage, '/:id/download': download },
  post: { '/:id/undo': undo },
};
