import { stripVTControlCharacters } from 'node:util';
import { journalFix, type LogPage, type LogQuery, PRIORITIES, readLog } from '../../linux/systemd/journal.ts';
import type { Manager } from '../../linux/systemd/manager.ts';
import type { LogEntry } from '../../linux/systemd/parse.ts';
import type { Unit } from '../../linux/systemd/unit.ts';
import { boundText } from '../../support/bounded-output.ts';
import { UserError } from '../../support/errors.ts';

const MAX_ENTRY_BYTES = 4096;
const ROOM_FOR_NOTES = 600;
const WARNING = PRIORITIES.indexOf('warning');

export const timeText = (time: Date): string => time.toISOString().replace(/\.\d+/, '');

/** Further lines are indented, so that a message cannot pass for another entry. */
function entryText({ time, priority, source, message }: LogEntry): string {
  const level = priority !== undefined && priority <= WARNING ? ` [${PRIORITIES[priority]}]` : '';
  const text = boundText(`${timeText(time)} ${source}${level}: ${message}`, MAX_ENTRY_BYTES);
  return stripVTControlCharacters(text)
    .trimEnd()
    .replace(/\r\n?|\n/g, '\n  ')
    .replace(/[^\P{Cc}\n\t]/gu, '');
}

/** As many of the first entries as fit, and at least one. */
function fitting(entries: readonly LogEntry[], maxBytes: number): LogEntry[] {
  let total = 0;
  return entries.filter((entry, index) => {
    total += Buffer.byteLength(entryText(entry)) + 1;
    return index === 0 || total <= maxBytes;
  });
}

const partialNote = (where: Pick<Manager, 'remote'>) =>
  `Only this user's own entries can be read. For the rest: ${journalFix(where)}`;

/** Drops whole entries to fit `maxBytes`, so that going on from the cursor loses none. */
export function pageText(page: LogPage, cursor: string | undefined, maxBytes: number): string {
  const room = maxBytes - ROOM_FOR_NOTES;
  const shown = cursor ? fitting(page.entries, room) : fitting(page.entries.toReversed(), room).reverse();
  const hasMore = page.hasMore || shown.length < page.entries.length;
  const stoppedAt = hasMore ? undefined : page.stoppedAt;
  const next = ((cursor && stoppedAt) || shown.at(-1))?.cursor ?? cursor;
  return [
    !cursor && hasMore && 'There are earlier entries: raise lines, or set until.',
    !cursor &&
      stoppedAt &&
      `Entries before ${timeText(stoppedAt.time)} were not read: set until to that time for those.`,
    ...shown.map(entryText),
    shown.length === 0 && (cursor ? 'No new entries match.' : 'No entries match.'),
    page.isPartial && partialNote(page),
    cursor && (hasMore || stoppedAt) && 'More entries follow: call again with this cursor.',
    next && `Cursor: ${next}`,
  ]
    .filter(Boolean)
    .join('\n');
}

/** Log lines to go under a report, which an unreadable journal does not spoil. */
export async function logExcerpt(manager: Manager, unit: Unit, query: LogQuery): Promise<string> {
  try {
    const { entries, isPartial } = await readLog(manager, unit, query);
    if (entries.length === 0) return 'Log: no entries.';
    return ['Log:', ...entries.map(entryText), ...(isPartial ? [partialNote(manager)] : [])].join('\n');
  } catch (error) {
    if (error instanceof UserError) return `Log: not available. ${error.message}`;
    throw error;
  }
}
