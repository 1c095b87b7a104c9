/** An expected failure. Its message names the cause and the fix, and is shown as it stands. Any other error is a bug. */
export class UserError extends Error {}

/** The tool, resource or prompt does not exist, or not for this caller. */
export class NotFoundError extends UserError {}

/** Nothing is wrong with the request, but it cannot be served just now. */
export class UnavailableError extends UserError {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The errno name of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}
