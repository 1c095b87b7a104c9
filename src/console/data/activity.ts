// The calls that the Activity page means by a query. Its list and its chart both read them from here.
import { type AuditLine, callOf, type History, type HistoryFilter, startOfList } from '../../audit/history.ts';
import { readPage } from '../../audit/history-calls.ts';
import { BadQueryError, type HistoryQuery, parseFilter, parseLimit, QUERY_FIELDS } from '../../audit/history-query.ts';
import { shown } from '../../catalog/arguments.ts';
import { isTaskUri } from '../../state/task.ts';
import type { Visit } from '../site.ts';
import { textField } from '../visits.ts';
import { asSeenBy, historyOf, narrowed } from './history.ts';

/** The values of `show`, and their titles. */
export const SELECTIONS = { '': 'Calls', changes: 'Changes', polls: 'With polls', 'sign-ins': 'Failed sign-ins' };

export interface ActivityQuery extends HistoryQuery {
  readonly show?: string;
}

const POLLING_TOOLS = ['TaskStatus', 'ListPendingTasks', 'ReadOutput'];
const RELAYING_TOOL = 'linux_system_tool_call';
const OWN_REFUSALS = ['invalid_arguments', 'rate_limited', 'cannot_run'];

const isPoll = ({ kind, name = '' }: AuditLine) => (kind === 'tool' ? POLLING_TOOLS.includes(name) : isTaskUri(name));

/** The tool that it passed the call on to has a line of its own. */
const isRelayed = ({ name, reason = '' }: AuditLine) => name === RELAYING_TOOL && !OWN_REFUSALS.includes(reason);

function isSelected(line: AuditLine, { show, tool }: ActivityQuery): boolean {
  if (show === 'sign-ins' || line.kind === 'auth') return show === 'sign-ins' && line.kind === 'auth';
  if (tool) return true;
  return !isRelayed(line) && (show === 'polls' || !isPoll(line));
}

/** Other parameters are ignored, since chats and mail add their own to a link. */
export function activityQueryIn(fields: object): ActivityQuery {
  const given = ['show', ...QUERY_FIELDS].map((name) => [name, textField(fields, name)?.trim()]);
  return Object.fromEntries(given.filter(([, value]) => value));
}

export const queryString = (query: ActivityQuery): string =>
  new URLSearchParams(Object.entries(query).filter(([, value]) => value)).toString();

function spelledAs(names: readonly string[], typed: string | undefined): string | undefined {
  if (!typed || names.includes(typed)) return typed;
  return names.find((name) => name.toLowerCase() === typed.toLowerCase()) ?? typed;
}

/** Names that the visitor may know of are found in any case. */
function filterFor(visit: Visit, query: ActivityQuery): HistoryFilter {
  const { site, access, caller } = visit;
  if (!Object.hasOwn(SELECTIONS, query.show ?? '')) {
    throw new BadQueryError(`"show" cannot be ${shown(query.show)}. Use changes, polls or sign-ins.`);
  }
  const { auth } = site.config();
  const tools = site.gateway.catalog.tools.filter((tool) => access.seesEveryCaller || access.tool(tool));
  const tokens = typeof auth === 'object' ? auth.tokens : [];
  const namesOf = (named: readonly { name: string }[]) => named.map(({ name }) => name);
  const filter = parseFilter({
    ...query,
    tool: spelledAs(namesOf(tools), query.tool),
    host: spelledAs(site.hosts.names(access.seesEveryCaller ? undefined : caller), query.host),
    caller: spelledAs(namesOf(tokens), query.caller),
    changes: query.show === 'changes' ? 'true' : query.changes,
  });
  return narrowed(visit, filter);
}

export function selectedCalls(visit: Visit, query: ActivityQuery) {
  const filter = filterFor(visit, query);
  async function* entries() {
    for await (const entry of historyOf(visit).query(filter, visit.signal)) {
      if (isSelected(callOf(entry), query)) yield entry;
    }
  }
  return { filter, entries };
}

/** One page. `wholeList` is the `after` that gives all the calls of this list, and none that came later. */
export async function activityPageOf(visit: Visit, query: ActivityQuery) {
  const { filter, entries } = selectedCalls(visit, query);
  let cursor = query.after;
  const source: Pick<History, 'query'> = {
    async *query() {
      for await (const entry of entries()) {
        cursor = entry.cursor;
        yield entry;
      }
    },
  };
  const page = await readPage(source, filter, parseLimit(query.limit));
  const calls = page.calls.map((call) => asSeenBy(visit, call));
  return { ...page, calls, host: filter.host, wholeList: cursor && startOfList(cursor) };
}
