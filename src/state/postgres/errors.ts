import { codeOf, messageOf, UnavailableError, UserError } from '../../support/errors.ts';

/** The database gave no answer. A statement that was under way may or may not have taken effect. */
export class DatabaseDown extends UnavailableError {
  /** For the console and the API. */
  readonly status = 503;

  constructor(
    readonly reason: string,
    message = `The database cannot be reached (${reason}). Try again when it is back.`,
  ) {
    super(message);
  }
}

/** A standby, or a primary that is being failed over. */
export class ReadOnly extends Error {
  constructor() {
    super('it is read-only, as a standby is');
  }
}

export function reasonOf(error: unknown): string {
  if (error instanceof AggregateError) return [...new Set(error.errors.map(reasonOf))].join('; ');
  const message = messageOf(error);
  if (message.includes('client password must be a')) return 'it asks for a password, and the URL has none';
  return message || (codeOf(error) ?? 'no answer');
}

export const cannotUse = (error: unknown): UserError =>
  new UserError(`Cannot use the database (${reasonOf(error)}). Check it, and the URL in store.postgres.`);

/** PostgreSQL's classes of error that trying again cannot mend: bad data, a missing right or table, a limit. */
const LASTING = /^(22|42|54)\w{3}$/;

export function explained(error: unknown): UserError {
  if (LASTING.test(codeOf(error) ?? '')) return new UserError(`The database refused a request (${reasonOf(error)}).`);
  return new DatabaseDown(reasonOf(error));
}

/** PgBouncer gives this one code for all that it refuses, a wrong password too. */
const POOLER_FAULT = '08P01';
const POOLER_WITHOUT_SERVER = /timeout|has been failing|cannot connect|crashed|no more connections|shutting down/;

/** Whether a first connection failed for the moment only, and not for a wrong password, name or certificate. */
export function mayPass(error: unknown): boolean {
  if (error instanceof AggregateError) return error.errors.every(mayPass);
  if (error instanceof ReadOnly) return true;
  const code = codeOf(error);
  if (code === POOLER_FAULT) return POOLER_WITHOUT_SERVER.test(messageOf(error));
  if (code === undefined) return /timeout|terminated/i.test(messageOf(error));
  return (
    /^(ECONN\w+|ETIMEDOUT|E(HOST|NET)UNREACH|EAI_AGAIN|ENOTFOUND|EPIPE|57P0\d|53300)$/.test(code) || isNoSocket(error)
  );
}

const isNoSocket = (error: unknown) => codeOf(error) === 'ENOENT' && messageOf(error).startsWith('connect');
