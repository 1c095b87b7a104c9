// Signing in exchanges a token for a cookie. The cookie is a random key, and the store holds the token encrypted with it.
// Each request opens the token and has it checked anew, so a session ends the moment that its token is revoked or expires,
// and follows its roles. Neither the store's content nor the cookie alone is a token.
import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import type { Request, Response } from 'express';
import { hashToken } from '../support/token-hash.ts';
import type { Site } from './site.ts';

const NAME = 'sysgate_session';
const COOKIE = new RegExp(`(?<=^|; *)${NAME}(?:_\\d+)?=([\\w-]{43})(?=;|$)`, 'g');
const MAX_COOKIES = 8;
const MAX_UNREMOVED = 10_000;
const RETRY_MS = 1000;
const LIFETIME_SECONDS = 12 * 3600;
const CIPHER = 'aes-256-gcm';
/** A key seals only one token, so the nonce need not vary. */
const NONCE = Buffer.alloc(12);
const TAG_BYTES = 16;

function seal(token: string, key: string): string {
  const cipher = createCipheriv(CIPHER, Buffer.from(key, 'base64url'), NONCE);
  return Buffer.concat([cipher.update(token), cipher.final(), cipher.getAuthTag()]).toString('base64');
}

function unseal(sealed: string, key: string): string {
  const bytes = Buffer.from(sealed, 'base64');
  const decipher = createDecipheriv(CIPHER, Buffer.from(key, 'base64url'), NONCE);
  decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
  return Buffer.concat([decipher.update(bytes.subarray(0, -TAG_BYTES)), decipher.final()]).toString();
}

/** A browser sends the cookies of every port of a host name, so some may be those of other gateways. */
const keysIn = ({ headers }: Request) =>
  [...(headers.cookie ?? '').matchAll(COOKIE)].slice(0, MAX_COOKIES).map(([, key = '']) => key);

/** With the port that the browser sees, so that signing in to one gateway does not replace the cookie of another. */
function cookieName({ headers }: Request): string {
  const port = /:(\d+)$/.exec(headers.origin ?? '')?.[1];
  return port ? `${NAME}_${port}` : NAME;
}

/**
 * With no Path, a browser keeps it for the folder of the sign-in page, under whatever prefix a proxy has.
 * Strict would leave it out when a notification's link is opened. Lax is enough, since a GET changes nothing.
 */
function setCookie(site: Site, req: Request, res: Response, key: string, seconds: number): void {
  const isHttps = (req.headers.origin ?? site.config().http.publicUrl)?.startsWith('https:');
  const attributes = `Max-Age=${seconds}; HttpOnly; SameSite=Lax${isHttps ? '; Secure' : ''}`;
  res.append('Set-Cookie', `${cookieName(req)}=${key}; ${attributes}`);
}

export class Sessions {
  /** Sessions that have ended while the store was out of reach. */
  readonly #unremoved = new Set<string>();
  #retry: NodeJS.Timeout | undefined;

  constructor(private readonly site: Site) {}

  async tokenOf(req: Request): Promise<string | undefined> {
    for (const key of keysIn(req)) {
      const hash = hashToken(key);
      const session = !this.#unremoved.has(hash) && (await this.site.sessions.get(hash));
      if (session) return unseal(session.sealedToken, key);
    }
    return undefined;
  }

  /** Never fails: what cannot be removed from the store now is removed as soon as it can be. */
  async forget(req: Request): Promise<void> {
    for (const hash of keysIn(req).map(hashToken)) {
      await this.site.sessions.remove(hash).catch(() => this.#removeLater(hash));
    }
  }

  /** Throws, as `admit` does, unless the token is good. */
  async signIn(req: Request, res: Response, token: string): Promise<void> {
    const { site } = this;
    const { caller } = await site.admit(req, res, token);
    await this.forget(req);
    const key = randomBytes(32).toString('base64url');
    const expiresAt = Date.now() + LIFETIME_SECONDS * 1000;
    await site.sessions.put(hashToken(key), { owner: caller.name, sealedToken: seal(token, key), expiresAt });
    setCookie(site, req, res, key, LIFETIME_SECONDS);
  }

  async signOut(req: Request, res: Response): Promise<void> {
    await this.forget(req);
    setCookie(this.site, req, res, '', 0);
  }

  #removeLater(hash: string): void {
    if (this.#unremoved.size < MAX_UNREMOVED) this.#unremoved.add(hash);
    this.#retry ??= setTimeout(() => this.#removeTheRest(), RETRY_MS).unref();
  }

  async #removeTheRest(): Promise<void> {
    this.#retry = undefined;
    for (const hash of this.#unremoved) {
      try {
        await this.site.sessions.remove(hash);
        this.#unremoved.delete(hash);
      } catch {
        return this.#removeLater(hash);
      }
    }
  }
}
