import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { isDeepStrictEqual } from 'node:util';
import type { AuthConfig, Config, JwtConfig } from '../../config/types.ts';
import { isOwnOrRoot } from '../../support/account.ts';
import { inRanges } from '../../support/addresses.ts';
import type { Log } from '../../support/log.ts';
import { Refusal } from '../http-error.ts';
import { ANONYMOUS } from './callers.ts';
import { Unauthenticated } from './challenge.ts';
import type { Grant } from './grant.ts';
import { bearerToken } from './headers.ts';
import type { JwtVerifier } from './jwt.ts';
import { proxiedCaller } from './proxy.ts';
import { ownerOfPeer } from './tcp-owner.ts';
import { tokenGrant } from './tokens.ts';

const JWT_SHAPE = /^[\w-]+\.[\w-]+\.[\w-]*$/;

/** Tells who sent a request, from its headers and its peer alone. */
export class Authenticator {
  readonly #isTrustedAddress: (address: string) => boolean;
  readonly #trustedSockets = new WeakSet<Socket>();
  readonly #owners = new WeakMap<Socket, Promise<number | undefined>>();
  #jwt: { config: JwtConfig; verifier: Promise<JwtVerifier> } | undefined;

  constructor(
    { http }: Config,
    private readonly log: Log,
  ) {
    this.#isTrustedAddress = inRanges(http.trustedProxies);
  }

  /** For a connection to a Unix socket, whose permissions have already chosen the peer. */
  trust(socket: Socket): void {
    this.#trustedSockets.add(socket);
  }

  /** Throws a Refusal for anyone whom `auth` does not let in. */
  async identify(req: IncomingMessage, auth: Config['auth'], signedInWith?: string): Promise<Grant> {
    if (auth === undefined) await this.#requireOwnAccount(req.socket);
    if (typeof auth !== 'object') return { caller: ANONYMOUS };
    const token = signedInWith ?? bearerToken(req);
    // The proxy's word comes first: an Authorization header that it passes along was meant for it.
    const proxied = auth.proxy && this.#isTrusted(req.socket) ? proxiedCaller(req, auth.proxy) : undefined;
    if (proxied) return { caller: proxied };
    if (token === undefined) throw new Unauthenticated(whatToSend(auth));
    const grant = tokenGrant(token, auth.tokens);
    if (grant) return grant;
    if (auth.jwt && JWT_SHAPE.test(token)) return (await this.#verifierFor(auth.jwt))(token);
    throw new Unauthenticated('The bearer token is unknown or revoked. Ask the operator for a new one.', true);
  }

  /** With no `auth`, a Unix socket is closed to other accounts, so only a TCP peer has to be looked up. */
  async #requireOwnAccount(socket: Socket): Promise<void> {
    if (this.#trustedSockets.has(socket)) return;
    if (!this.#owners.has(socket)) this.#owners.set(socket, ownerOfPeer(socket));
    const uid = await this.#owners.get(socket);
    if (uid !== undefined && isOwnOrRoot(uid)) return;
    const peer = uid === undefined ? 'no account that /proc/net/tcp shows' : `user ID ${uid}`;
    throw new Refusal(
      403,
      `This gateway has no "auth", so only its own account and root may call it, and this connection is from ${peer}. ` +
        'Its owner can add a token ("sysgate token" prints the lines), name a proxy under "auth.proxy", ' +
        'or let every account in with "auth: none".',
    );
  }

  #isTrusted(socket: Socket): boolean {
    return this.#trustedSockets.has(socket) || this.#isTrustedAddress(socket.remoteAddress ?? '');
  }

  /** Kept over a reload that leaves the settings alone, and the issuer's keys with it. */
  #verifierFor(config: JwtConfig): Promise<JwtVerifier> {
    if (!this.#jwt || !isDeepStrictEqual(this.#jwt.config, config)) {
      this.#jwt = { config, verifier: import('./jwt.ts').then((jwt) => jwt.createJwtVerifier(config, this.log)) };
    }
    return this.#jwt.verifier;
  }
}

function whatToSend({ tokens, jwt, proxy }: AuthConfig): string {
  const ways = [];
  if (tokens.length > 0 || jwt || !proxy) ways.push('send "Authorization: Bearer TOKEN"');
  if (proxy) ways.push('come through a proxy that names the user and is in http.trustedProxies');
  return `Authentication is needed: ${ways.join(', or ')}.`;
}
