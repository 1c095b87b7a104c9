import { isIP } from 'node:net';
import type { RequestHandler } from 'express';
import type { Config } from '../../config/types.ts';
import { timerMs } from '../../support/units.ts';
import { Refusal } from '../http-error.ts';

const HOST_HEADER = /^(?:\[(?<v6>[0-9a-f:.]+)\]|(?<name>[a-z0-9._-]+?)\.?)(?::\d{1,5})?$/;

const quote = (text: string) => JSON.stringify(text.slice(0, 200));

/** Stops DNS rebinding, where a web page reaches this server under the page's own name. */
export function checkHost({ http, listen }: Config): RequestHandler {
  const names = ['localhost', ...http.allowedHosts];
  if ('host' in listen) names.push(listen.host);
  if (http.publicUrl) names.push(new URL(http.publicUrl).hostname);
  const allowed = new Set(names.map((name) => name.toLowerCase()));

  return (req, _res, next) => {
    const host = req.headers.host?.toLowerCase() ?? '';
    const parts = HOST_HEADER.exec(host)?.groups;
    const name = parts?.v6 ?? parts?.name;
    // An IP address involves no DNS, so it cannot be rebound.
    if (name && (allowed.has(name) || allowed.has(host) || isIP(name))) return next();
    throw new Refusal(403, `Host ${quote(host)} is not allowed. Add it to http.allowedHosts, or set http.publicUrl.`);
  };
}

/** Keeps out web pages from other origins, and answers CORS for those that are allowed. */
export function checkOrigin({ http }: Config): RequestHandler {
  const allowed = new Set(http.allowedOrigins.map((origin) => origin.toLowerCase().replace(/\/$/, '')));
  if (http.publicUrl) allowed.add(new URL(http.publicUrl).origin);

  return (req, res, next) => {
    const { origin, host } = req.headers;
    if (origin === undefined) {
      // A page's <img> or <iframe> sends no Origin, yet could hold SSE sessions open.
      const site = req.headers['sec-fetch-site'];
      if (site !== 'cross-site' && site !== 'same-site') return next();
      throw new Refusal(403, 'Another web site sent this request. It must use CORS and be in http.allowedOrigins.');
    }
    if (!allowed.has(origin.toLowerCase()) && origin !== `http://${host}` && origin !== `https://${host}`) {
      throw new Refusal(403, `Origin ${quote(origin)} is not allowed. Add it to http.allowedOrigins.`);
    }
    res.setHeader('Access-Control-Allow-Origin', origin);
    res.setHeader('Access-Control-Expose-Headers', 'Mcp-Session-Id, Mcp-Protocol-Version, WWW-Authenticate');
    res.setHeader('Vary', 'Origin');
    if (req.method !== 'OPTIONS') return next();
    res.writeHead(204, {
      'Access-Control-Allow-Methods': 'GET, POST, DELETE',
      'Access-Control-Allow-Headers': req.headers['access-control-request-headers'] ?? '',
      'Access-Control-Max-Age': '600',
    });
    res.end();
  };
}

/** Cuts a connection whose client takes none of its pending output for `seconds`. */
export function dropStalledReaders(seconds: number): RequestHandler {
  return (_req, res, next) => {
    res.setTimeout(timerMs(seconds), () => {
      if (res.writableLength > 0) res.destroy();
    });
    next();
  };
}
