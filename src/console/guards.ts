// A browser sends its cookie, or a proxy's password, with a request that another site makes it send. So these routes take
// requests only from the console's own pages and from programs, whatever http.allowedOrigins lets the MCP endpoints take.
import type { Request, RequestHandler } from 'express';
import { Failure } from './failure.ts';
import type { Site } from './site.ts';

const HEADERS = {
  'Content-Security-Policy': [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join('; '),
  'X-Frame-Options': 'DENY',
  'X-Content-Type-Options': 'nosniff',
  'Cross-Origin-Resource-Policy': 'same-origin',
  // With "no-referrer", a form's Origin would be "null".
  'Referrer-Policy': 'same-origin',
  'Cache-Control': 'no-store',
};

/** Browsers send Sec-Fetch-Site only over HTTPS and to localhost. Elsewhere, Origin tells. */
function isFromElsewhere({ headers }: Request, publicUrl: string | undefined): boolean {
  const { origin, host, 'sec-fetch-site': site } = headers;
  if (site !== undefined) return site !== 'same-origin' && site !== 'none';
  const ownOrigins = [`http://${host}`, `https://${host}`, publicUrl && new URL(publicUrl).origin];
  return origin !== undefined && !ownOrigins.includes(origin);
}

/** As from a notification in a chat or a mail. The other site sees nothing of the page. */
const isFollowedLink = ({ method, headers }: Request) =>
  method === 'GET' && headers['sec-fetch-mode'] === 'navigate' && headers['sec-fetch-dest'] === 'document';

export const guards =
  (site: Site): RequestHandler =>
  (req, res, next) => {
    res.set(HEADERS);
    if (!isFromElsewhere(req, site.config().http.publicUrl) || isFollowedLink(req)) return next();
    throw new Failure(
      403,
      "Another web site sent this request, so it was refused. If it was the console's own, set http.publicUrl.",
    );
  };
