import { withHistory } from '../../app/stores.ts';
import { type HistoryPage, type PastCall, readCall, readPage, type WholeCall } from '../../audit/history-calls.ts';
import { changesAmong, type PastChange, standingOf, UNDO_TOOL } from '../../audit/history-changes.ts';
import { BadQueryError, type HistoryQuery, MAX_LIMIT, parseFilter, parseLimit } from '../../audit/history-query.ts';
import { argumentLines, factsOf, hostLines, subjectOf, summaryOn } from '../../audit/history-text.ts';
import { linesOfPreview, visible } from '../../calls/approvals/wording.ts';
import type { Preview } from '../../catalog/approval.ts';
import { type ChangePart, STATE_WORDS, stepsText } from '../../catalog/change.ts';
import { ConfigError } from '../../config/diagnostics.ts';
import { timeText } from '../../support/clock-text.ts';
import { shortened, withControlsShown } from '../../support/quoting.ts';
import { type Api, openApi } from '../connection/api.ts';
import { EXIT, UsageError } from '../exit.ts';
import type { Flags } from '../flags.ts';
import { print, printJson } from '../output.ts';
import { loadServerConfig } from '../server-config.ts';

const MAX_CELL_LENGTH = 60;

interface Source {
  page(query: HistoryQuery): Promise<HistoryPage>;
  call(id: string): Promise<WholeCall>;
}

const fromServer = (api: Api): Source => ({
  page: (query) => api.get('history', query),
  call: (id) => api.get(`history/${encodeURIComponent(id)}`),
});

/** Mistakes elsewhere in the config do not matter. */
function fromConfig(flags: Flags): Source {
  const { config, diagnostics } = loadServerConfig(flags);
  if (!config) throw new ConfigError(diagnostics);
  return {
    page: (query) => withHistory(config, (history) => readPage(history, parseFilter(query), parseLimit(query.limit))),
    call: (id) => withHistory(config, (history) => readCall(history, { id })),
  };
}

/** With times made exact here, since "today" is the day of whoever asks. */
function queryOf({ since, until, caller, tool, host, outcome, changes, limit, after }: Flags): HistoryQuery {
  const query = { since, until, caller, tool, host, outcome, limit, after, changes: changes ? 'true' : undefined };
  try {
    parseLimit(limit);
    const filter = parseFilter(query);
    return { ...query, since: filter.since?.toISOString(), until: filter.until?.toISOString() };
  } catch (error) {
    throw error instanceof BadQueryError ? new UsageError(error.message.replace(/"(\w+)" (?=cannot)/, '--$1 ')) : error;
  }
}

/** Lines of earlier releases do not say. */
function effectOf({ changes, outcome }: PastCall): string {
  if (changes === undefined || outcome === 'refused') return '';
  return changes ? 'change' : 'read';
}

function rowOf(call: PastCall, host: string | undefined, change?: PastChange): string[] {
  const { id, time, caller = '-', approval, reason } = call;
  const outcome = change ? standingOf(change) : call.outcome;
  const summary = summaryOn(host, call);
  const cells = [
    timeText(new Date(time)),
    id,
    caller,
    subjectOf(call),
    outcome,
    approval?.approver ?? '-',
    effectOf(call),
    reason && summary !== reason ? `[${reason}] ${summary}` : summary,
  ];
  return cells.map((cell) => shortened(visible(cell), MAX_CELL_LENGTH));
}

function printCalls(calls: readonly PastCall[], changes: readonly PastChange[], host: string | undefined): void {
  const heading = ['TIME', 'ID', 'CALLER', 'TOOL', 'OUTCOME', 'APPROVER', 'EFFECT', 'WHAT'];
  const byId = new Map(changes.map((change) => [change.id, change]));
  const rows = [heading, ...calls.map((call) => rowOf(call, host, byId.get(call.id)))];
  const widths = heading.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  for (const row of rows) {
    const padded = row.map((cell, column) => cell.padEnd(widths[column] ?? 0));
    print(padded.join('  ').trimEnd());
  }
}

const partLines = ({ host, state, steps, savedIn }: ChangePart): string[] => [
  [host, STATE_WORDS[state], stepsText(steps)].filter(Boolean).join(': '),
  ...steps.flatMap(({ output }) => output?.split('\n') ?? []).map((line) => `  ${line}`),
  ...(savedIn ? [`Saved copies: ${savedIn}`] : []),
];

const diffLines = (preview: Preview): string[] => [
  ...(preview.hosts ? [`On ${preview.hosts.join(', ')}:`] : []),
  ...linesOfPreview(preview),
];

/** The changes among `calls`. An undo is a later call, which a filter or the page's end may have left out. */
async function changesIn(calls: readonly PastCall[], source: Source): Promise<PastChange[]> {
  const [since] = calls.flatMap(({ change, time }) => (change ? time : [])).sort();
  if (!since) return [];
  const undos: PastCall[] = [];
  let after: string | undefined;
  do {
    const page = await source.page({ tool: UNDO_TOOL, since, after, limit: String(MAX_LIMIT) });
    undos.push(...page.calls);
    after = page.next;
  } while (after);
  return changesAmong(calls, undos);
}

function printCall(call: WholeCall, [change]: readonly PastChange[]): void {
  const undone = change?.undoneBy.length ? [standingOf(change)] : [];
  print(visible(`${subjectOf(call)}, call ${call.id}`));
  for (const { label, text } of factsOf({ ...call, message: undefined })) print(visible(`${label}: ${text}`));
  const blocks = {
    Message: call.message?.split('\n').map(visible) ?? [],
    Arguments: argumentLines(call.arguments).map(visible),
    Command: call.command?.split('\n').map(visible) ?? [],
    Hosts: hostLines(call).map(visible),
    Change: [...(call.change?.parts.flatMap(partLines) ?? []), ...undone].map(visible),
    Diff: call.change?.previews?.flatMap(diffLines).map(visible) ?? [],
    Output: call.output ? withControlsShown(call.output).split('\n') : [],
  };
  for (const [label, lines] of Object.entries(blocks)) {
    if (lines.length > 0) print([`${label}:`, ...lines].join('\n  '));
  }
}

export async function showHistory(flags: Flags, id: string): Promise<void> {
  const query = queryOf(flags);
  const api = await openApi(flags);
  const source = api ? fromServer(api) : fromConfig(flags);
  if (id) {
    const call = await source.call(id);
    return flags.json ? printJson(call) : printCall(call, await changesIn([call], source));
  }

  const page = await source.page(query);
  const note = (text: string) => process.stderr.write(`${visible(text)}\n`);
  if (flags.json) printJson(page);
  else if (page.calls.length > 0) printCalls(page.calls, await changesIn(page.calls, source), query.host);
  else if (!page.warning) print('No call matches.');
  if (page.next && !flags.json)
    note(`There are earlier calls. Add --after ${page.next}, or a --limit of up to ${MAX_LIMIT}.`);
  if (page.warning) {
    note(page.warning);
    process.exitCode = EXIT.failed;
  }
}
