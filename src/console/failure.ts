import { BadQueryError } from '../audit/history-query.ts';
import { messageOf, NotFoundError, UnavailableError, UserError } from '../support/errors.ts';
import type { Log } from '../support/log.ts';

/** A request that is turned away with this HTTP status. The errors of authentication and of Express have this shape too. */
export class Failure extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** What to tell the visitor of an error. A bug is logged, and not shown. */
export function failureOf(error: unknown, log: Log): Failure {
  if (error instanceof Error && 'status' in error && typeof error.status === 'number') {
    return new Failure(error.status, error.message);
  }
  if (error instanceof BadQueryError) return new Failure(400, error.message);
  if (error instanceof NotFoundError) return new Failure(404, error.message);
  if (error instanceof UnavailableError) return new Failure(503, error.message);
  if (error instanceof UserError) return new Failure(409, error.message);
  if (error instanceof Error && error.name === 'AbortError') return new Failure(503, messageOf(error));
  log.error({ err: error }, 'A request to the console or the API failed');
  return new Failure(500, "Internal error. See the server's log.");
}
