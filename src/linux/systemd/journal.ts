import { textMasker } from '../../masking/index.ts';
import { runPattern } from '../../process/pattern/pool.ts';
import { type Collected, succeeded } from '../../process/run-and-collect.ts';
import { isRoot } from '../../support/account.ts';
import { UserError } from '../../support/errors.ts';
import { failure, journalctl, type Manager, userName } from './manager.ts';
import { type LogEntry, parseJournal } from './parse.ts';
import type { Unit } from './unit.ts';

export const PRIORITIES = ['emerg', 'alert', 'crit', 'err', 'warning', 'notice', 'info', 'debug'] as const;

const MAX_SEARCHED_ENTRIES = 20_000;
/** How far back the start of a secret of several lines is looked for. */
const EARLIER_ENTRIES = 200;
const OUTPUT = ['--output=json', '--all', '--output-fields=MESSAGE,PRIORITY,SYSLOG_IDENTIFIER,_COMM'];

export interface LogQuery {
  readonly lines: number;
  readonly since?: string;
  readonly until?: string;
  readonly priority?: (typeof PRIORITIES)[number];
  readonly grep?: string;
  readonly boot?: number;
  /** Takes the place of `since`. */
  readonly cursor?: string;
}

export interface LogPage {
  /** Oldest first: the newest that match or, from a cursor, the next that do. */
  readonly entries: readonly LogEntry[];
  /** Whether more entries match, beyond `lines`. */
  readonly hasMore: boolean;
  /** The last entry read, when reading stopped short of both `lines` and the journal's end. */
  readonly stoppedAt?: LogEntry;
  /** Whether only this user's own entries could be read. */
  readonly isPartial: boolean;
  /** Who read it, if that was on another machine. */
  readonly remote?: Manager['remote'];
}

export const journalFix = (where?: Pick<Manager, 'remote'>): string =>
  `sudo usermod -aG systemd-journal ${userName(where)}`;

const unreadable = (manager: Manager) =>
  new UserError(
    `The user ${userName(manager)} may not read the journal. Run "${journalFix(manager)}", then start sysgate in a new login.`,
  );

/** Without this right, journalctl shows a user's own entries and reports no error. */
export const canReadSystemJournal = async (manager: Manager): Promise<boolean> =>
  (manager.remote ? manager.remote.uid === 0 : isRoot()) ||
  succeeded(await journalctl(manager, ['--system', '--lines=0']));

/** Before version 255, journalctl does not take ISO 8601. */
function journalTime(text: string | undefined): string | undefined {
  const time = text && /^\d{4}-\d\d-\d\dT/.test(text) ? Date.parse(text) : Number.NaN;
  return Number.isNaN(time) ? text : `@${(time / 1000).toFixed(3)}`;
}

function selection({ scope }: Manager, unit: Unit, { since, until, priority, boot, cursor }: LogQuery): string[] {
  const values = { cursor, since: cursor ? undefined : journalTime(since), until: journalTime(until), priority, boot };
  return [
    `${scope === 'user' ? '--user-unit' : '--unit'}=${unit.id}`,
    ...Object.entries(values).flatMap(([name, value]) =>
      value === undefined || value === '' ? [] : `--${name}=${value}`,
    ),
    ...(cursor ? [] : ['--reverse']),
  ];
}

function journalError(manager: Manager, result: Collected): UserError {
  const { stderr } = result;
  if (/insufficient permissions/.test(stderr)) return unreadable(manager);
  if (/parse timestamp/.test(stderr)) {
    return new UserError(`${stderr.trim()}. Give a time such as "10 min ago", "yesterday" or "2025-01-31 14:00".`);
  }
  if (/seek to cursor/.test(stderr)) {
    return new UserError('The cursor is not valid. Copy it whole from an earlier result, or leave it out.');
  }
  return failure('journalctl', result);
}

/** Not `journalctl --grep`, which backtracks, is not in every build, and reverses the direction of a cursor. */
async function matching(entries: LogEntry[], pattern: string, manager: Manager): Promise<LogEntry[]> {
  const groups = entries.map(({ message }) => [message]);
  const hasCapital = /\p{Lu}/u.test(pattern.replace(/\\./g, ''));
  const found = await runPattern('test', { pattern: hasCapital ? pattern : `(?i)${pattern}`, groups }, manager);
  return entries.filter((_, index) => found[index]);
}

/** Whether a program's first message among `entries` could be the middle of a block, being indented or one word. */
function mayStartMidway(entries: readonly LogEntry[]): boolean {
  const firstMessages = new Map(entries.toReversed().map(({ source, message }) => [source, message]));
  return [...firstMessages.values()].some((message) => /^(\s|- |\S*$)/.test(message));
}

async function entriesBefore({ cursor }: LogEntry, manager: Manager, unit: Unit): Promise<LogEntry[]> {
  const range = [...selection(manager, unit, { lines: 0, cursor }), '--reverse', `--lines=${EARLIER_ENTRIES}`];
  const { stdout } = await journalctl(manager, [...OUTPUT, ...range]);
  return parseJournal(stdout).slice(1).reverse();
}

/** `entries`, oldest first, without their secrets. Each line that a program prints is an entry of its own. */
async function masked(entries: readonly LogEntry[], manager: Manager, unit: Unit): Promise<LogEntry[]> {
  const [oldest] = entries;
  const earlier = oldest && mayStartMidway(entries) ? await entriesBefore(oldest, manager, unit) : [];
  const maskers = new Map<string, (message: string) => string>();
  const maskEntry = (entry: LogEntry) => {
    const mask = maskers.get(entry.source) ?? textMasker();
    maskers.set(entry.source, mask);
    return { ...entry, message: mask(entry.message) };
  };
  return [...earlier, ...entries].map(maskEntry).slice(earlier.length);
}

/** Gives masked entries, and searches only what it gives, so that a pattern cannot test a guess at a secret. */
export async function readLog(manager: Manager, unit: Unit, query: LogQuery): Promise<LogPage> {
  if (manager.limit && unit.id.endsWith('.slice')) {
    throw new UserError(
      "A slice's log holds those of other units, and this server is limited to some. Name a service.",
    );
  }
  const { lines, grep, cursor } = query;
  // One more for the cursor's own entry, and one to learn whether more follow.
  const wanted = grep ? MAX_SEARCHED_ENTRIES : lines + 2;
  const [result, isWhole] = await Promise.all([
    journalctl(manager, [...OUTPUT, ...selection(manager, unit, query), `--lines=${wanted}`]),
    manager.scope === 'user' || canReadSystemJournal(manager),
  ]);
  if (!succeeded(result)) throw journalError(manager, result);
  const raw = parseJournal(result.stdout);
  if (raw.length === 0 && !isWhole) throw unreadable(manager);
  const read = cursor ? await masked(raw, manager, unit) : (await masked(raw.reverse(), manager, unit)).reverse();

  // --after-cursor would skip an entry when the cursor's own does not pass the filters.
  const fresh = read.filter((entry) => entry.cursor !== cursor);
  const found = grep ? await matching(fresh, grep, manager) : fresh;
  const entries = found.slice(0, lines);
  const hasMore = found.length > lines;
  return {
    entries: cursor ? entries : entries.reverse(),
    hasMore,
    stoppedAt: !hasMore && (result.isCut || read.length >= wanted) ? read.at(-1) : undefined,
    isPartial: !isWhole,
    remote: manager.remote,
  };
}

export async function hasLog(manager: Manager, unit: Unit): Promise<boolean> {
  const { stdout } = await journalctl(manager, [...OUTPUT, ...selection(manager, unit, { lines: 1 }), '--lines=1']);
  return parseJournal(stdout).length > 0;
}
