import { shown } from '../../catalog/arguments.ts';
import type { Caller } from '../../catalog/context.ts';
import { defineTool, type Tool } from '../../catalog/tool.ts';
import { checkOffset, pageBytes, pageOf, pageWithNote, THE_END } from '../../linux/files/page.ts';
import { MAX_PATTERN_LENGTH, runPattern } from '../../process/pattern/pool.ts';
import type { OutputStore } from '../../state/stores.ts';
import { bareId } from '../../state/task.ts';
import { codeOf, UserError } from '../../support/errors.ts';
import type { Requester } from '../../support/limiter.ts';
import type { ReadRange } from '../../support/read-range.ts';

const SEARCH_BYTES = 16 * 1024 * 1024;
const MAX_LINES = 200;

const MORE_MAY_COME = 'The task is still running, so more may come.';

interface Search {
  readonly offset: number;
  readonly pattern: string;
  readonly maxBytes: number;
  /** What the note says once there is nothing more to search. */
  readonly atEnd: string;
}

async function search(read: ReadRange, { offset, pattern, maxBytes, atEnd }: Search, requester: Requester) {
  const { bytes: window, size } = await read(offset, SEARCH_BYTES);
  checkOffset(offset, size);
  const wholeLines = offset + window.length < size && window.lastIndexOf('\n') + 1;
  const bytes = wholeLines ? window.subarray(0, wholeLines) : window;
  const { lines, end } = await runPattern(
    'findLines',
    { bytes, offset, pattern, maxLines: MAX_LINES, maxBytes },
    requester,
  );
  const found = lines.length > 0 ? 'Each line starts with its offset.' : 'No line matches.';
  const next = end < size ? `For more, call ReadOutput again with this pattern and offset ${end}.` : atEnd;
  return [...lines, `[Searched bytes ${offset} to ${end} of ${size}. ${found} ${next}]`].join('\n');
}

/** Pages and searches the kept output of a task or of an ordinary call. */
export function readOutputTool(
  store: Pick<OutputStore, 'read'>,
  { maxOutputBytes }: { readonly maxOutputBytes: number },
  isRunning: (id: string, caller: Caller) => Promise<boolean>,
): Tool {
  const maxBytes = pageBytes(maxOutputBytes);
  return defineTool({
    name: 'ReadOutput',
    description: 'Read or search the full output of a task, or of a call whose result was cut.',
    annotations: { readOnlyHint: true },
    boundsOwnOutput: true,
    staysCall: true,
    parameters: {
      id: { type: 'string', maxLength: 200, description: 'The ID that the result gave, or a task URI.' },
      offset: { type: 'integer', default: 0, min: 0, description: 'The byte to start at.' },
      limit: { type: 'integer', required: false, min: 1, description: `Bytes to return, up to ${maxBytes}.` },
      pattern: {
        type: 'string',
        required: false,
        maxLength: MAX_PATTERN_LENGTH,
        description: 'Return only the lines that match this regular expression. Start with (?i) to ignore case.',
      },
    },
    async run({ id, offset, limit = maxBytes, pattern }, context) {
      const { caller } = context;
      const unknown = new UserError(
        `No output is kept for ${shown(id)}: the ID is wrong, nothing was written yet, or the output has expired. ` +
          'Use the ID as the result gave it, or run the tool again.',
      );
      // Asked first: a task that ends between the two would be read short and called complete.
      const atEnd = (await isRunning(id, caller)) ? MORE_MAY_COME : THE_END;
      const read = await store.read(bareId(id), caller.name);
      if (!read) throw unknown;
      const length = Math.min(limit, maxBytes);
      try {
        if (pattern) return await search(read, { offset, pattern, maxBytes: length, atEnd }, context);
        return pageWithNote(await pageOf(read, offset, length, { growing: true }), 'ReadOutput', atEnd);
      } catch (error) {
        throw codeOf(error) === 'ENOENT' ? unknown : error;
      }
    },
  });
}
