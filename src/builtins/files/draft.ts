// What an edit would make of a file. Nothing is written here.
import { createHash } from 'node:crypto';
import type { Preview } from '../../catalog/approval.ts';
import { diffOf } from '../../changes/diff.ts';
import { FileRefusal } from '../../linux/files/file-refusal.ts';
import { countLines, decodeText } from '../../linux/files/text.ts';
import { MASK } from '../../masking/rule.ts';
import type { Requester } from '../../support/limiter.ts';
import type { LastView } from './last-view.ts';
import type { Found, ReadFile } from './opening.ts';
import { changedText, checkSize } from './operations.ts';
import type { Request } from './parameters.ts';

/** Lines are held and compared one by one. */
const MAX_LINES = 250_000;
const CREATING = ['create', 'append', 'prepend'];
const SETS_IDS = 0o6000;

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

/** An edit could keep neither without reaching further than the roots allow: to another name, or another's rights. */
function checkPlain({ links, mode }: ReadFile): void {
  if (links > 1) {
    throw new FileRefusal(
      `it has ${links} names (hard links), and an edit would part it from the others. ` +
        'Its owner can put a copy in its place, or make the others symbolic links',
    );
  }
  if (mode & SETS_IDS) {
    throw new FileRefusal(
      'it is setuid or setgid, and those rights were granted to its old content. ' +
        'Its owner can take them off with "chmod ug-s", and grant them again after the edit',
    );
  }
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
  if (read) checkPlain(read);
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
