import { NotFoundError, UserError } from '../support/errors.ts';

export const EXIT = { failed: 1, usage: 2, notFound: 3, unreachable: 4, bug: 70, interrupted: 130, terminated: 143 };

/** The command line itself is wrong. */
export class UsageError extends UserError {}

/** The server cannot be reached, or turned us away. */
export class ConnectionError extends UserError {}

export function exitCodeOf(error: UserError): number {
  if (error instanceof UsageError) return EXIT.usage;
  if (error instanceof NotFoundError) return EXIT.notFound;
  return error instanceof ConnectionError ? EXIT.unreachable : EXIT.failed;
}
