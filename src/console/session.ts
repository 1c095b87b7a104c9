// Signing in exchanges a token for a cookie. The cookie is a random key, and the store holds the token encrypted with it.
// Each request opens the token and has it checked anew, so a session ends the moment that its token is revoked or expires,
// and follows its roles. Neither the store's content nor the cookie alone is a token.
import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import type { Request, Response } from 'express';
import { hashToken } from '../support/token-hash.ts';
import type { Site } from './site.ts';

const NAME = 'sysgate_session';
const COOKIE = new RegExp(`(?:^|; *)${NAME}=([\\w-]{43})(?:;|$)`);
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

const keyIn = (req: Request) => COOKIE.exec(req.headers.cookie ?? '')?.[1];

/**
 * With no Path, a browser keeps it for the folder of the sign-in page, under whatever prefix a proxy has.
 * Strict would leave it out when a notification's link is opened. Lax is enough, since a GET changes nothing.
 */
function setCookie(site: Site, req: Request, res: Response, key: string, seconds: number): void {
  const isHttps = (req.headers.origin ?? site.config().http.publicUrl)?.startsWith('https:');
  res.append('Set-Cookie', `${NAME}=${key}; Max-Age=${seconds}; HttpOnly; SameSite=Lax${isHttps ? '; Secure' : ''}`);
}

export async function tokenOfSession({ sessions }: Site, req: Request): Promise<string | undefined> {
  const key = keyIn(req);
  const session = key && (await sessions.get(hashToken(key)));
  return session ? unseal(session.sealedToken, key) : undefined;
}

export async function forgetSession({ sessions }: Site, req: Request): Promise<void> {
  const key = keyIn(req);
  if (key) await sessions.remove(hashToken(key));
}

/** Throws, as `admit` does, unless the token is good. */
export async function signIn(site: Site, req: Request, res: Response, token: string): Promise<void> {
  const { caller } = await site.admit(req, res, token);
  await forgetSession(site, req);
  const key = randomBytes(32).toString('base64url');
  const expiresAt = Date.now() + LIFETIME_SECONDS * 1000;
  await site.sessions.put(hashToken(key), { owner: caller.name, sealedToken: seal(token, key), expiresAt });
  setCookie(site, req, res, key, LIFETIME_SECONDS);
}

export async function signOut(site: Site, req: Request, res: Response): Promise<void> {
  await forgetSession(site, req);
  setCookie(site, req, res, '', 0);
}
