// A search sees every line from the newest one on, also for a later page: only so can it know that a call which
// started on this page has ended since. To keep that cheap, most lines are ruled out as text, and never parsed.

import { type AuditLine, callOf, type HistoryEntry, type HistoryFilter, idOf, timeInId } from '../../audit/history.ts';
import { BadQueryError } from '../../audit/history-query.ts';
import { isAlive } from '../../process/identity.ts';

/** A clock can be set back, so one line that is too old does not end a search. This many in a row do. */
const OLD_LINES_UNTIL_OVER = 10_000;
/** The calls whose later line is remembered, so that their earlier lines are left out. */
const MAX_REMEMBERED_CALLS = 20_000;
const CLOCK_SLACK_MS = 60_000;

const TIME = /"time": ?"(\d{4}-\d\d-\d\dT[\d:.]+Z)"/;
const CURSOR = /^\d{4}-\d\d-\d\dT[\d:.]+Z~\d+$/;
/** Passes every line for which `mayHaveOtherLines` is true. */
const ONE_OF_SEVERAL = /"(?:task|approval)":|"changes": ?true/;
/** What a line may say of a call that reads as having one of these outcomes. */
const WRITTEN_AS = new Map([
  ['started', ['started', 'approval']],
  ['interrupted', ['interrupted', 'gateway']],
]);

/** A quick test on a line's text, which passes every line that has one of these values. */
function mayHold(values: readonly (string | undefined)[] | undefined): (text: string) => boolean {
  const isWrittenAsItIs = (value?: string) => value !== undefined && /^[ !#-[\]-~]*$/.test(value);
  if (!values?.every(isWrittenAsItIs)) return () => true;
  const quoted = values.map((value) => `"${value}"`);
  return (text) => quoted.some((value) => text.includes(value));
}

/** Nothing for half a line. A crash can leave zeros before a line, and an editor a byte order mark. */
export function parsed(text: string): AuditLine | undefined {
  try {
    const line: AuditLine = JSON.parse(text.slice(text.indexOf('{')));
    return typeof line.outcome === 'string' && !Number.isNaN(Date.parse(line.time)) ? line : undefined;
  } catch {
    return undefined;
  }
}

/** Picks the lines that a filter asks for, from lines that come newest first. */
export class Search {
  /** Tests that all the lines of a call pass or fail alike. */
  readonly #callTests: ((text: string) => boolean)[];
  readonly #lineTests: ((text: string) => boolean)[];
  /** Two generations, so that the older can be dropped whole. */
  #laterLines = [new Set<string>(), new Set<string>()] as const;
  readonly #since: string;
  readonly #until: string;
  /** No line before this time can matter. */
  #horizon: string;
  #oldLines = 0;
  #awaitedCursor: string | undefined;
  #time = '';
  #linesAtThatTime = 0;

  constructor(private readonly filter: HistoryFilter) {
    const { id, since, until, callers, tool, host, outcome, after } = filter;
    if (after !== undefined && !CURSOR.test(after)) {
      throw new BadQueryError('"after" takes the cursor that the last page gave. To begin at a time, use "since".');
    }
    const timeOfLine = id && timeInId(id)?.toISOString();
    this.#callTests = [mayHold([timeOfLine || id]), mayHold([tool]), mayHold(callers)];
    this.#lineTests = [mayHold(WRITTEN_AS.get(outcome ?? '') ?? [outcome]), mayHold([host])];
    this.#since = since?.toISOString() ?? '';
    this.#until = until?.toISOString() ?? '9999';
    this.#horizon = timeOfLine || this.#since;
    this.#awaitedCursor = after;
  }

  get isOver(): boolean {
    return this.#oldLines >= OLD_LINES_UNTIL_OVER;
  }

  consider(text: string): HistoryEntry | undefined {
    const time = TIME.exec(text)?.[1];
    if (!time) return undefined;
    this.#oldLines = time < this.#horizon ? this.#oldLines + 1 : 0;
    if (time < this.#since || !this.#callTests.every((test) => test(text))) return undefined;

    const isDue = this.#advanceTo(time) && time < this.#until && this.#lineTests.every((test) => test(text));
    const hasCompany = this.filter.id === undefined && ONE_OF_SEVERAL.test(text);
    const line = isDue || hasCompany ? parsed(text) : undefined;
    if (!line) return undefined;
    const id = idOf(line);
    if (hasCompany && this.#hasLaterLine(id, line)) return undefined;
    if (!isDue) return undefined;
    const isInterrupted = typeof line.gateway === 'string' && !isAlive(line.gateway);
    const entry = { id, line, cursor: this.#cursor, isInterrupted };
    if (!this.#matches(entry)) return undefined;
    if (id === this.filter.id) this.#stopAtStartOf(line);
    return entry;
  }

  /** It names no file and no offset, so it holds across a rotation. */
  get #cursor(): string {
    return `${this.#time}~${this.#linesAtThatTime}`;
  }

  /** Whether this line comes after the cursor that the search was given. */
  #advanceTo(time: string): boolean {
    this.#linesAtThatTime = time === this.#time ? this.#linesAtThatTime + 1 : 0;
    this.#time = time;
    if (this.#awaitedCursor === undefined) return true;
    if (this.#awaitedCursor === this.#cursor) this.#awaitedCursor = undefined;
    return false;
  }

  #hasLaterLine(id: string, { outcome, task, approval }: AuditLine): boolean {
    const [recent, older] = this.#laterLines;
    // No line of the call comes before this one, so many short calls cannot push a long one out of memory.
    const isFirstLine = outcome === 'started' && !task && !approval;
    if (isFirstLine) return recent.delete(id) || older.delete(id);
    if (recent.has(id) || older.has(id)) return true;
    recent.add(id);
    if (recent.size >= MAX_REMEMBERED_CALLS) this.#laterLines = [new Set(), recent];
    return false;
  }

  #matches(entry: HistoryEntry): boolean {
    const { line, id: idOfLine } = entry;
    const { id, callers, tool, host, outcome } = this.filter;
    return (
      (id === undefined || id === idOfLine || id === line.task) &&
      (callers === undefined || callers.some((caller) => caller === line.caller)) &&
      (tool === undefined || tool === line.name) &&
      (outcome === undefined || outcome === callOf(entry).outcome) &&
      (host === undefined || (line.hosts ?? []).some(({ name }) => name === host))
    );
  }

  #stopAtStartOf({ time, durationMs }: AuditLine): void {
    const start = new Date(Date.parse(time) - Number(durationMs) - CLOCK_SLACK_MS);
    if (!Number.isNaN(start.getTime())) this.#horizon = start.toISOString();
  }
}
