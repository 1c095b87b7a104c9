// A search sees every line from the newest one on, also for a later page: only so can it know that a call which
// started on this page has ended since. To keep that cheap, most lines are ruled out as text, and never parsed.

import {
  type AuditLine,
  callOf,
  type HistoryEntry,
  type HistoryFilter,
  idOf,
  isChange,
  mayHaveOtherLines,
  timeInId,
} from '../../audit/history.ts';
import { BadQueryError } from '../../audit/history-query.ts';
import { isAlive } from '../../process/identity.ts';

/** A clock can be set back, so one line that is too old does not end a search. This many in a row do. */
const OLD_LINES_UNTIL_OVER = 10_000;
/** The calls whose later line is remembered, so that their earlier lines are left out. */
const MAX_REMEMBERED_CALLS = 20_000;
const CLOCK_SLACK_MS = 60_000;

const TIME = /"time": ?"(\d{4}-\d\d-\d\dT[\d:.]+Z)"/;
const CURSOR = /^(?<place>\d{4}-[\dT:.-]+Z~\d+)?(?:@(?<topTime>\d{4}-[\dT:.-]+Z))?$/;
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

const mayBeChange = (text: string) => text.includes('"changes":true') || !text.includes('"changes":false');

/** No line of its call comes before such a line. */
const isStartOfCall = ({ outcome, task, approval }: AuditLine) => outcome === 'started' && !task && !approval;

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
  #hasWholeCall = false;
  #awaitedPlace: string | undefined;
  /** The time of the newest line when the list was begun. */
  #topTime: string | undefined;
  #hasReachedTop = false;
  /** The latest line of each call that has had one since the list was begun. */
  readonly #aboveTop = new Map<string, AuditLine>();
  #time = '';
  #linesAtThatTime = 0;

  constructor(private readonly filter: HistoryFilter) {
    const { id, since, until, callers, tool, host, outcome, changes, after = '' } = filter;
    const cursor = CURSOR.exec(after)?.groups;
    if (!cursor) {
      throw new BadQueryError('"after" takes the cursor that the last page gave. To begin at a time, use "since".');
    }
    const timeOfLine = id && timeInId(id)?.toISOString();
    this.#callTests = [mayHold([timeOfLine || id]), mayHold([tool]), mayHold(callers)];
    this.#lineTests = [mayHold(WRITTEN_AS.get(outcome ?? '') ?? [outcome]), mayHold([host])];
    if (changes) this.#lineTests.push(mayBeChange);
    this.#since = since?.toISOString() ?? '';
    this.#until = until?.toISOString() ?? '9999';
    this.#horizon = timeOfLine || this.#since;
    this.#awaitedPlace = cursor.place;
    this.#topTime = cursor.topTime;
  }

  get isOver(): boolean {
    return this.#hasWholeCall || this.#oldLines >= OLD_LINES_UNTIL_OVER;
  }

  consider(text: string): HistoryEntry | undefined {
    const time = TIME.exec(text)?.[1];
    if (!time) return undefined;
    this.#oldLines = time < this.#horizon ? this.#oldLines + 1 : 0;
    if (time < this.#since || !this.#callTests.every((test) => test(text))) return undefined;

    this.#topTime ??= time;
    this.#hasReachedTop ||= time === this.#topTime;
    if (!this.#hasReachedTop) return void this.#noteAboveTop(text);

    const isDue = this.#advanceTo(time) && time < this.#until && this.#lineTests.every((test) => test(text));
    const hasCompany = this.filter.id === undefined && ONE_OF_SEVERAL.test(text);
    const line = isDue || hasCompany ? parsed(text) : undefined;
    if (!line) return undefined;
    const id = idOf(line);
    if (hasCompany && this.#hasLaterLine(id, line)) return undefined;
    if (!isDue) return undefined;
    const isInterrupted = typeof line.gateway === 'string' && !isAlive(line.gateway);
    const entry = { id, line, cursor: `${this.#place}@${this.#topTime}`, isInterrupted };
    if (!this.#matches(entry)) return undefined;
    if (id === this.filter.id) this.#stopAtStartOf(line);
    const laterLine = this.#aboveTop.get(id);
    return laterLine ? { ...entry, laterLine } : entry;
  }

  #noteAboveTop(text: string): void {
    const line = ONE_OF_SEVERAL.test(text) ? parsed(text) : undefined;
    if (!line) return;
    const id = idOf(line);
    if (isStartOfCall(line)) this.#aboveTop.delete(id);
    else if (!this.#aboveTop.has(id)) this.#aboveTop.set(id, line);
    // The newest go first: the lines nearest the top are the likeliest to be of calls below it.
    const [newest = id] = this.#aboveTop.keys();
    if (this.#aboveTop.size > MAX_REMEMBERED_CALLS) this.#aboveTop.delete(newest);
  }

  /** It names no file and no offset, so it holds across a rotation. */
  get #place(): string {
    return `${this.#time}~${this.#linesAtThatTime}`;
  }

  /** Whether this line comes after the cursor that the search was given. */
  #advanceTo(time: string): boolean {
    this.#linesAtThatTime = time === this.#time ? this.#linesAtThatTime + 1 : 0;
    this.#time = time;
    if (this.#awaitedPlace === undefined) return true;
    if (this.#awaitedPlace === this.#place) this.#awaitedPlace = undefined;
    return false;
  }

  #hasLaterLine(id: string, line: AuditLine): boolean {
    const [recent, older] = this.#laterLines;
    // Forgotten at its start, so that many short calls cannot push a long one out of memory.
    if (isStartOfCall(line)) return recent.delete(id) || older.delete(id);
    if (recent.has(id) || older.has(id)) return true;
    recent.add(id);
    if (recent.size >= MAX_REMEMBERED_CALLS) this.#laterLines = [new Set(), recent];
    return false;
  }

  #matches(entry: HistoryEntry): boolean {
    const { line, id: idOfLine } = entry;
    const { id, callers, tool, host, outcome, changes } = this.filter;
    return (
      (id === undefined || id === idOfLine || id === line.task) &&
      (callers === undefined || callers.some((caller) => caller === line.caller)) &&
      (tool === undefined || tool === line.name) &&
      (outcome === undefined || outcome === callOf(entry).outcome) &&
      (!changes || isChange(callOf(entry))) &&
      (host === undefined || (line.hosts ?? []).some(({ name }) => name === host))
    );
  }

  #stopAtStartOf(line: AuditLine): void {
    const { time, durationMs } = line;
    const isOnlyLine = line.changes === false && !mayHaveOtherLines(line);
    this.#hasWholeCall = isOnlyLine || isStartOfCall(line);
    const start = new Date(Date.parse(time) - Number(durationMs) - CLOCK_SLACK_MS);
    if (!Number.isNaN(start.getTime())) this.#horizon = start.toISOString();
  }
}
