import { messageOf, NotFoundError, UserError } from '../../support/errors.ts';
import { ConnectionError, UsageError } from '../exit.ts';
import type { Flags } from '../flags.ts';
import { printable } from '../output.ts';
import { adviceOnConnecting, adviceOnStatus } from './advice.ts';
import { endpointOf } from './endpoint.ts';

const TIMEOUT_MS = 120_000;

/** `--server` may be the address that a client or a browser uses. What comes before this part is a proxy's prefix. */
const OWN_PATH = /(?:\/(?:mcp|sse|console(?:\/(?:approvals|activity)(?:\/[^/]*)?)?))?\/?$/;

/** The server's JSON API. */
export interface Api {
  get<Answer>(path: string, query?: Record<string, string | undefined>): Promise<Answer>;
  post<Answer>(path: string, body: object): Promise<Answer>;
}

function errorFor(status: number, body: unknown, label: string): UserError {
  const said = (body as { error?: { message?: unknown; cause?: unknown } } | undefined)?.error;
  const message = typeof said?.message === 'string' ? printable(said.message) : `it answered with HTTP ${status}.`;
  if (said?.cause === 'bad_request') return new UsageError(message);
  if (said?.cause === 'not_found') return new NotFoundError(message);
  if (said?.cause === 'refused' || said?.cause === 'unavailable') return new UserError(message);
  if (status === 501) return new ConnectionError(`${label} refused: ${message}`);
  return new ConnectionError(`Cannot talk to ${label}: ${message}${adviceOnStatus(status)}`);
}

/** Nothing where the flags name no server. */
export async function openApi(flags: Flags): Promise<Api | undefined> {
  if (flags.server === undefined) {
    if (flags.token === undefined && flags.tokenFile === undefined && !flags.header) return undefined;
    throw new UsageError('A token or a header is for a server. Name it with --server.');
  }
  if (flags.config !== undefined || flags.stateDir !== undefined) {
    throw new UsageError('--server cannot be used with --config or --state-dir. Leave one of them out.');
  }
  const { label, url, options } = await endpointOf(flags);
  const base = `${url.origin}${url.pathname.replace(OWN_PATH, '')}/api/`;

  async function send<Answer>(address: URL, init: RequestInit): Promise<Answer> {
    const headers = { ...options.requestInit.headers, ...init.headers };
    // A redirect would take the credentials elsewhere, or turn an answer into a GET.
    const request = { ...init, headers, redirect: 'manual', signal: AbortSignal.timeout(TIMEOUT_MS) } as RequestInit;
    const response = await (options.fetch ?? fetch)(address, request).catch((error: Error) => {
      const reason = messageOf(error.cause instanceof AggregateError ? error.cause.errors[0] : (error.cause ?? error));
      throw new ConnectionError(`Cannot talk to ${label}: ${reason}${adviceOnConnecting(reason)}`);
    });
    const body = await response.json().catch(() => undefined);
    if (!response.ok || body === undefined) throw errorFor(response.status, body, label);
    return body as Answer;
  }

  return {
    get(path, query = {}) {
      const address = new URL(path, base);
      for (const [name, value] of Object.entries(query)) if (value) address.searchParams.set(name, value);
      return send(address, {});
    },
    post: (path, body) =>
      send(new URL(path, base), {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify(body),
      }),
  };
}
