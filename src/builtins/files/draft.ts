// What an edit would make of a file. Nothing is written here.
import { createHash } from 'node:crypto';
import type { Preview } from '../../catalog/approval.ts';
import { diffOf } from '../../changes/diff.ts';
import { FileRefusal } from '../../linux/files/file-refusal.ts';
import { countLines, decodeText } from '../../linux/files/text.ts';
import { refuseUnlessPlain } from '../../linux/files/write.ts';
import { MASK } from '../../masking/rule.ts';
import type { Requester } from '../../support/limiter.ts';
import type { LastView } from './last-view.ts';
import type { Found } from './opening.ts';
import { changedText, checkSize } from './operations.ts';
import type { Request } from './parameters.ts';

/** Lines are held and compared one by one. */
const MAX_LINES = 250_000;
const CREATING = ['create', 'append', 'prepend'];

export interface Draft {
  /** Absent for a new file. */
  readonly old?: Buffer;
  readonly bytes: Buffer;
  readonly text: string;
  readonly isAppended: boolean;
  /** The caller has not seen all that the file held. */
  readonly isStale: boolean;
  /** Absent where the file holds that already. */
  readonly diff?: { readonly whole: string; readonly shown: Preview };
}

/** As the script gives it. */
export const contentDigest = (bytes?: Buffer): string =>
  bytes ? createHash('sha256').update(bytes).digest('hex') : 'absent';

function checkLineCount(text: string): void {
  if (countLines(text) > MAX_LINES) throw new FileRefusal(`an edit is limited to files of ${MAX_LINES} lines`);
}

/** A model that has read a masked file would write the mask in the secret's place. */
function checkMasks(before: string, after: string): void {
  if (after.split(MASK).length <= before.split(MASK).length) return;
  throw new FileRefusal(`${MASK} stands for a masked value, and would replace it. Edit only the text around it`);
}

/** The refusals that tell nothing of the file's content. */
export function checkExistence({ read }: Found, { operation, file_path, overwrite }: Request): void {
  if (!CREATING.includes(operation)) {
    if (!read) throw new FileRefusal('it does not exist');
    return;
  }
  if (file_path.endsWith('/')) throw new FileRefusal("it names a folder. Add the file's name");
  if (read && operation === 'create' && !overwrite) {
    throw new FileRefusal('it exists already. Edit it, or set overwrite to true');
  }
}

export async function draftOf(
  found: Found,
  request: Request,
  lastView: LastView,
  requester: Requester,
): Promise<Draft> {
  const read = await found.read?.();
  if (read) refuseUnlessPlain(read.links, read.mode);
  const old = read?.bytes;
  const file = decodeText(old ?? Buffer.alloc(0));
  checkLineCount(file.text);
  const isStale = await lastView.isOutdatedBy(file.text);
  if (isStale && request.line_number) {
    throw new FileRefusal('it has changed since you last saw it, so line_number is stale. View it again');
  }
  const text = await changedText(file, request, requester);
  const bytes = file.encode(text);
  checkSize(bytes.length);
  checkLineCount(text);
  checkMasks(file.text, text);
  const isAppended = request.operation === 'append' && old !== undefined;
  const diff = old?.equals(bytes) ? undefined : await diffOf(found.realPath, old && file.text, text);
  return { old, bytes, text, isAppended, isStale, diff };
}
