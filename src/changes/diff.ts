import type { StructuredPatchHunk } from 'diff';
import type { Preview } from '../catalog/approval.ts';
import { countLines } from '../linux/files/text.ts';
import { maskText } from '../masking/index.ts';
import { boundText } from '../support/bounded-output.ts';

/** The diff runs on the gateway's own thread. */
const TIMEOUT_MS = 250;
/** Of a preview, for an approver and for the history. */
export const MAX_PREVIEW_BYTES = 32 * 1024;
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
  let room = MAX_PREVIEW_BYTES;
  const fits = (line: string) => {
    const hasRoom = room > 0;
    room -= line.length + 1;
    return hasRoom;
  };
  return hunks.map((hunk) => ({ ...hunk, lines: hunk.lines.filter(fits) })).filter(({ lines }) => lines.length > 0);
}

/** A unified diff: whole for the caller, and masked and bounded as a preview. No text means no file. */
export async function diffOf(
  path: string,
  before?: string,
  after?: string,
): Promise<{ whole: string; shown: Preview }> {
  const { structuredPatch, formatPatch, FILE_HEADERS_ONLY } = await import('diff');
  const nameOf = (text?: string) => (text === undefined ? '/dev/null' : path);
  const [old = '', changed = ''] = [before, after];
  const options = { context: 3, timeout: TIMEOUT_MS };
  const patch = structuredPatch(nameOf(before), nameOf(after), old, changed, undefined, undefined, options);
  if (!patch) {
    const text = `[Too many changes to show as a diff: ${countLines(old)} lines before, ${countLines(changed)} after.]`;
    return { whole: text, shown: { kind: 'text', text } };
  }
  const [oldLines, newLines] = [old.split('\n'), changed.split('\n')];
  const hunks = firstHunks(patch.hunks).map((hunk) => {
    const { length } = hunk.lines;
    const near = { ...hunk, oldLines: Math.min(hunk.oldLines, length), newLines: Math.min(hunk.newLines, length) };
    return { ...hunk, lines: maskedHunk(near, oldLines, newLines).lines };
  });
  const count = (some: readonly StructuredPatchHunk[]) => some.reduce((sum, { lines }) => sum + lines.length, 0);
  const unshown = count(patch.hunks) - count(hunks);
  const start = boundText(formatPatch({ ...patch, hunks }, FILE_HEADERS_ONLY), 2 * MAX_PREVIEW_BYTES);
  const text = unshown > 0 ? `${start}[... ${unshown} more lines of the diff are not shown ...]\n` : start;
  return { whole: formatPatch(patch, FILE_HEADERS_ONLY), shown: { kind: 'diff', text } };
}
