import { getSystemErrorMap } from 'node:util';
import { codeOf, UserError } from '../../support/errors.ts';
import { shortened } from '../../support/quoting.ts';

const MAX_SHOWN_PATH = 200;

/** Why something cannot be done to a file. The message completes "Cannot read path: …". */
export class FileRefusal extends Error {}

const REASONS: Record<string, string> = {
  ENOENT: 'it does not exist',
  EACCES: "the gateway's user has no permission",
  ENOTDIR: 'it is not a folder',
  EISDIR: 'it is a folder',
  ENOTEMPTY: 'it is not empty. Delete what it holds first',
};

/** A system error in words, without the /proc path that its own message holds. */
export function reasonFor(error: unknown): string | undefined {
  if (error instanceof FileRefusal) return error.message;
  if (!(error instanceof Error && 'errno' in error && typeof error.errno === 'number')) return undefined;
  return REASONS[codeOf(error) ?? ''] ?? getSystemErrorMap().get(error.errno)?.[1] ?? codeOf(error);
}

export function explained(error: unknown, action: string, path: string): unknown {
  const reason = reasonFor(error);
  const shown = shortened(path, MAX_SHOWN_PATH);
  return reason ? new UserError(`Cannot ${action} ${JSON.stringify(shown)}: ${reason}.`) : error;
}
