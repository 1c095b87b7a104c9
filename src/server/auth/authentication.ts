import type { ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { Request, Response } from 'express';
import type { Gateway } from '../../calls/gateway.ts';
import type { Caller } from '../../catalog/context.ts';
import type { Config } from '../../config/types.ts';
import { MAX_TIMER_MS } from '../../support/units.ts';
import { Refusal } from '../http-error.ts';
import { whenClosed } from '../when-closed.ts';
import type { Authenticator } from './authenticator.ts';
import { challenge, Unauthenticated } from './challenge.ts';
import { type Grant, revokes } from './grant.ts';

interface Options {
  readonly authenticator: Authenticator;
  readonly gateway: Gateway;
  readonly sessions: { endWhere(matches: (caller: Caller) => boolean, reason: string): Promise<void> };
  readonly connections: {
    claim(socket: Socket, caller: string, res: ServerResponse): void;
    keep(socket: Socket): void;
  };
  /** So that one caller cannot take every connection. */
  readonly maxRequestsPerCaller: number;
}

/** Lets requests in, and puts them out again when their credential is revoked. */
export class Authentication {
  #config: Config;
  /** The open responses, by their caller's name. */
  readonly #inside = new Map<string, Map<ServerResponse, Caller>>();

  constructor(
    config: Config,
    private readonly options: Options,
  ) {
    this.#config = config;
  }

  get config(): Config {
    return this.#config;
  }

  /** `token` stands for the request's bearer token. */
  async admit(req: Request, res: Response, token?: string): Promise<Grant> {
    const { authenticator, gateway } = this.options;
    const config = this.#config;
    let grant: Grant | undefined;
    try {
      grant = await authenticator.identify(req, config.auth, token);
      // A reload may have come while the issuer was asked.
      if (config === this.#config) return this.#track(grant, res);
    } catch (error) {
      if (error instanceof Unauthenticated) res.setHeader('WWW-Authenticate', challenge(config, req, error));
      if (error instanceof Refusal) {
        if (error.status === 503 || error.status === 429) res.setHeader('Retry-After', '5');
        const reason = `${error.message} (peer: ${req.socket.remoteAddress ?? 'Unix socket'})`;
        gateway.audit.record({ caller: grant?.caller, kind: 'auth', outcome: 'refused', reason });
      }
      throw error;
    }
    return this.admit(req, res, token);
  }

  /** Ends the sessions, streams, calls and waiting approvals of each caller from whom `next` takes anything. */
  reconfigure(next: Config): void {
    const before = this.#config;
    this.#config = next;
    const isRevoked = (caller: Caller) => revokes(before, next, caller);
    for (const responses of this.#inside.values()) {
      for (const [res, caller] of responses) if (isRevoked(caller)) res.destroy();
    }
    this.options.gateway.withdrawWaiting(isRevoked);
    void this.options.sessions.endWhere(isRevoked, 'revoked');
  }

  #track(grant: Grant, res: ServerResponse): Grant {
    const { caller } = grant;
    const responses = this.#inside.get(caller.name) ?? new Map<ServerResponse, Caller>();
    if (caller.via !== 'none' && responses.size >= this.options.maxRequestsPerCaller) {
      throw new Refusal(429, `You have ${responses.size} requests open. Close some, or raise limits.maxSessions.`);
    }
    if (caller.via === 'none') this.options.connections.keep(res.req.socket);
    else this.options.connections.claim(res.req.socket, caller.name, res);
    this.#inside.set(caller.name, responses.set(res, caller));
    whenClosed(res, () => {
      responses.delete(res);
      if (responses.size === 0) this.#inside.delete(caller.name);
    });
    return grant;
  }
}

/** For a stream, which has no end of its own. */
export function endAtExpiry({ expiresAt }: Grant, res: ServerResponse): void {
  if (expiresAt === undefined) return;
  const timer = setTimeout(() => res.destroy(), Math.min(expiresAt - Date.now(), MAX_TIMER_MS));
  whenClosed(res, () => clearTimeout(timer));
}
