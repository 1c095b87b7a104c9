import type { Request, RequestHandler } from 'express';
import type { Config } from '../../config/types.ts';
import { Refusal } from '../http-error.ts';

const WELL_KNOWN = '/.well-known/oauth-protected-resource';
const ENDPOINTS = ['/mcp', '/sse', '/messages'];

type Settings = Pick<Config, 'auth' | 'http' | 'name'>;

export class Unauthenticated extends Refusal {
  constructor(
    message: string,
    readonly hadToken = false,
  ) {
    super(401, message);
  }
}

const jwtOf = ({ auth }: Settings) => (typeof auth === 'object' ? auth.jwt : undefined);

/** The Host header has been checked by now. */
const baseUrl = ({ http }: Settings, req: Request) =>
  new URL(http.publicUrl ?? `http://${req.headers.host}`).href.replace(/\/+$/, '');

/** The `WWW-Authenticate` header. Its URL lies below the public one, so a proxy that strips a prefix passes it on. */
export function challenge(settings: Settings, req: Request, { hadToken }: Unauthenticated): string {
  const endpoint = req.query.sessionId ? '/sse' : (ENDPOINTS.find((path) => path === req.path) ?? '/mcp');
  const parts = ['realm="sysgate"'];
  if (hadToken) parts.push('error="invalid_token"');
  const jwt = jwtOf(settings);
  if (jwt?.scopes?.length) parts.push(`scope="${jwt.scopes.join(' ')}"`);
  if (jwt) parts.push(`resource_metadata="${baseUrl(settings, req)}${WELL_KNOWN}${endpoint}"`);
  return `Bearer ${parts.join(', ')}`;
}

/** RFC 9728: tells a client where to get a token. It answers with the public prefix in the path, and without. */
export function serveResourceMetadata(current: () => Settings): RequestHandler {
  return (req, res, next) => {
    if (!req.path.startsWith('/.well-known/') || !['GET', 'HEAD'].includes(req.method)) return next();
    const settings = current();
    const jwt = jwtOf(settings);
    if (!jwt)
      throw new Refusal(404, 'This server does not use OAuth. Send the credentials that its operator gave you.');
    const base = baseUrl(settings, req);
    const roots = [WELL_KNOWN, WELL_KNOWN + new URL(base).pathname.replace(/\/$/, '')];
    const endpoint = ['', ...ENDPOINTS].find((path) => roots.some((root) => req.path === root + path));
    if (endpoint === undefined) throw new Refusal(404, `No such path. The metadata is at ${WELL_KNOWN}.`);
    res.json({
      resource: base + (endpoint || '/mcp'),
      resource_name: settings.name,
      authorization_servers: [jwt.issuer],
      scopes_supported: jwt.scopes?.length ? jwt.scopes : undefined,
      bearer_methods_supported: ['header'],
    });
  };
}
