import type { History, HistoryFilter } from '../../audit/history.ts';
import { type HistoryPage, type PastCall, readCall, readPage, type WholeCall } from '../../audit/history-calls.ts';
import { BadQueryError, type HistoryQuery, parseFilter, parseLimit, QUERY_FIELDS } from '../../audit/history-query.ts';
import { UserError } from '../../support/errors.ts';
import type { Visit } from '../site.ts';
import { textField } from '../visits.ts';

export function historyOf({ site }: Visit): History {
  const { history } = site.gateway.audit;
  if (history) return history;
  throw new UserError(
    'This server keeps no history, since it cannot write to its state folder. Mend stateDir, and restart it.',
  );
}

/** A misspelt condition is refused, since ignoring it would give an answer that looks right. */
export function queryIn(fields: object): HistoryQuery {
  const unknown = Object.keys(fields).find((name) => !QUERY_FIELDS.some((known) => known === name));
  if (unknown !== undefined) {
    throw new BadQueryError(`There is no parameter ${JSON.stringify(unknown)}. Use ${QUERY_FIELDS.join(', ')}.`);
  }
  return Object.fromEntries(QUERY_FIELDS.map((name) => [name, textField(fields, name)]));
}

/** Every read of the history goes through this. */
export function narrowed<Filter extends HistoryFilter>({ caller, access }: Visit, filter: Filter): Filter {
  if (access.seesEveryCaller) return filter;
  const asksForOwn = filter.callers?.includes(caller.name) ?? true;
  return { ...filter, callers: asksForOwn ? [caller.name] : [] };
}

/** The history must not tell a caller what their roles hide. */
export function asSeenBy<Call extends PastCall>({ access }: Visit, call: Call): Call {
  return call.reason === 'forbidden' && !access.seesEveryCaller ? { ...call, reason: 'not_found' } : call;
}

export async function pastCalls(visit: Visit, query: HistoryQuery): Promise<HistoryPage> {
  const page = await readPage(
    historyOf(visit),
    narrowed(visit, parseFilter(query)),
    parseLimit(query.limit),
    visit.signal,
  );
  return { ...page, calls: page.calls.map((call) => asSeenBy(visit, call)) };
}

export const pastCall = async (visit: Visit, id: string): Promise<WholeCall> =>
  asSeenBy(visit, await readCall(historyOf(visit), narrowed(visit, { id }), visit.signal));
