import type { StructuredPatchHunk } from 'diff';
import type { Preview } from '../catalog/approval.ts';
import { countLines } from '../linux/files/text.ts';
import { maskText } from '../masking/index.ts';
import { boundText } from '../support/bounded-output.ts';

/** The search runs on the gateway's own thread. Its work is bounded, not its time, so that load changes no diff. */
const MAX_CHANGED_LINES = 1000;
const MAX_COMPARISONS = 50_000_000;
/** For an approver and for the history. */
const MAX_DIFF_BYTES = 32 * 1024;
/** The masker must see the start of a block, such as a key, that a hunk lies in. */
const LINES_BEFORE = 200;

/** Gives the masked lines of `text`, one a call, from line `start` on. */
function maskedLinesFrom(lines: readonly string[], start: number, count: number): () => string {
  const first = Math.max(0, start - 1 - LINES_BEFORE);
  const masked = maskText(lines.slice(first, start - 1 + count).join('\n')).split('\n');
  let next = start - 1 - first;
  return () => masked[next++] ?? '';
}

/** Masks each side as the file that it is: the masker's rules do not know a diff's first column. */
function maskedHunk(hunk: StructuredPatchHunk, before: readonly string[], after: readonly string[]) {
  const nextOld = maskedLinesFrom(before, hunk.oldStart, hunk.oldLines);
  const nextNew = maskedLinesFrom(after, hunk.newStart, hunk.newLines);
  const lines = hunk.lines.map((line) => {
    if (line.startsWith('+')) return `+${nextNew()}`;
    if (line.startsWith('\\')) return line;
    if (line.startsWith(' ')) nextNew();
    return line.slice(0, 1) + nextOld();
  });
  return { ...hunk, lines };
}

/** As many hunks, and as much of the last, as it takes to pass the bound. Masking all of a large diff would be slow. */
function firstHunks(hunks: readonly StructuredPatchHunk[]): StructuredPatchHunk[] {
  let room = MAX_DIFF_BYTES;
  const fits = (line: string) => {
    const hasRoom = room > 0;
    room -= line.length + 1;
    return hasRoom;
  };
  return hunks.map((hunk) => ({ ...hunk, lines: hunk.lines.filter(fits) })).filter(({ lines }) => lines.length > 0);
}

/** Nothing if it would take too long to find. */
async function hunksOf(old: string, changed: string): Promise<StructuredPatchHunk[] | undefined> {
  const { structuredPatch } = await import('diff');
  const between = (from: string, to: string, maxEditLength = Number.POSITIVE_INFINITY) =>
    structuredPatch('', '', from, to, undefined, undefined, { context: 3, maxEditLength })?.hunks;
  const affordable = Math.floor(MAX_COMPARISONS / (countLines(old) + countLines(changed)));
  const shortest = between(old, changed, Math.min(MAX_CHANGED_LINES, affordable));
  if (shortest || old.length + changed.length > MAX_DIFF_BYTES) return shortest;
  // A small file can still be shown whole: all of its lines go, and all the new ones come.
  const lines = [...(between(old, '') ?? []), ...(between('', changed) ?? [])].flatMap((hunk) => hunk.lines);
  return [{ oldStart: 1, oldLines: countLines(old), newStart: 1, newLines: countLines(changed), lines }];
}

/** A unified diff: whole for the caller, and masked and bounded as a preview. No text means no file. */
export async function diffOf(
  path: string,
  before?: string,
  after?: string,
): Promise<{ whole: string; shown: Preview }> {
  const { formatPatch, FILE_HEADERS_ONLY } = await import('diff');
  const nameOf = (text?: string) => (text === undefined ? '/dev/null' : path);
  const [old = '', changed = ''] = [before, after];
  const all = await hunksOf(old, changed);
  if (!all) {
    const text = `[Too many changes to show as a diff: ${countLines(old)} lines before, ${countLines(changed)} after.]`;
    return { whole: text, shown: { kind: 'text', text, isCut: true } };
  }
  const [oldLines, newLines] = [old.split('\n'), changed.split('\n')];
  const hunks = firstHunks(all).map((hunk) => {
    const { length } = hunk.lines;
    const near = { ...hunk, oldLines: Math.min(hunk.oldLines, length), newLines: Math.min(hunk.newLines, length) };
    return { ...hunk, lines: maskedHunk(near, oldLines, newLines).lines };
  });
  const count = (some: readonly StructuredPatchHunk[]) => some.reduce((sum, { lines }) => sum + lines.length, 0);
  const unshown = count(all) - count(hunks);
  const names = { oldFileName: nameOf(before), newFileName: nameOf(after), oldHeader: undefined, newHeader: undefined };
  const masked = formatPatch({ ...names, hunks }, FILE_HEADERS_ONLY);
  const start = boundText(masked, 2 * MAX_DIFF_BYTES);
  const text = unshown > 0 ? `${start}[... ${unshown} more lines of the diff are not shown ...]\n` : start;
  const whole = formatPatch({ ...names, hunks: all }, FILE_HEADERS_ONLY);
  return { whole, shown: { kind: 'diff', text, ...(text !== masked && { isCut: true }) } };
}
