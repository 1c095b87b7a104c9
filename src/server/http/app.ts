import { IncomingMessage, ServerResponse } from 'node:http';
import { INTERNAL_ERROR } from '@modelcontextprotocol/server';
import express, { type ErrorRequestHandler, type Express } from 'express';
import type { Log } from '../../support/log.ts';
import { serveResourceMetadata } from '../auth/challenge.ts';
import { Refusal, sendRefusal } from '../http-error.ts';
import { serveEndpoint } from './endpoints.ts';
import { checkHost, checkOrigin, dropStalledReaders } from './guards.ts';
import { serveMetrics } from './metrics.ts';
import type { Services } from './services.ts';

const KEEPALIVES_UNTIL_STALLED = 3;

export function createApp(services: Services, stopping: AbortSignal): Express {
  const { config, log } = services;
  const app = express().disable('x-powered-by').disable('etag');

  app.use((_req, res, next) => {
    if (!stopping.aborted) return next();
    res.setHeader('Connection', 'close');
    throw new Refusal(503, 'The server is stopping. Retry later.');
  });
  // Ahead of the Host check, since probes seldom send the public name, and the answers hold no secret.
  app.get('/healthz', (_req, res) => void res.json({ status: 'ok' }));
  app.get('/readyz', (_req, res) => {
    if (services.gateway.shared.isReady) res.json({ status: 'ok' });
    else res.status(503).json({ status: 'The database cannot be reached.' });
  });
  app.use(checkHost(config), dropStalledReaders(config.limits.keepaliveSeconds * KEEPALIVES_UNTIL_STALLED));
  // These have their own rule for other sites: a link may be followed, and no other origin is allowed.
  if (services.supervision) app.all(/^\/(?:console|api)(?:\/|$)/, services.supervision);
  app.use(checkOrigin(config));
  for (const endpoint of ['/mcp', '/sse', '/messages'] as const) {
    app.all(endpoint, (req, res) => serveEndpoint(services, endpoint, req, res));
  }
  app.get('/metrics', (req, res) => serveMetrics(services, req, res));
  app.use(serveResourceMetadata(() => services.authentication.config));
  app.use(() => {
    throw new Refusal(404, 'No such path. Use /mcp, or /sse for an SSE client. A proxy must strip its own prefix.');
  });
  app.use(answerError(log));
  return app;
}

/** Classes whose instances already have the app's prototypes. Express would swap them in, which slows all that follows. */
export function messageClassesFor(app: Express) {
  class Incoming extends IncomingMessage {}
  class Outgoing<Request extends IncomingMessage> extends ServerResponse<Request> {}
  app.request = Object.setPrototypeOf(Incoming.prototype, app.request);
  app.response = Object.setPrototypeOf(Outgoing.prototype, app.response);
  return { IncomingMessage: Incoming, ServerResponse: Outgoing };
}

function answerError(log: Log): ErrorRequestHandler {
  return (err: unknown, req, res, _next) => {
    const refusal = err instanceof Refusal ? err : new Refusal(500, 'Internal error. See the log.', INTERNAL_ERROR);
    const fields = { status: refusal.status, peer: req.socket.remoteAddress, reason: refusal.message };
    if (refusal !== err) log.error({ err }, 'An HTTP request failed');
    // These call for a change of settings, and many clients hide the body that says which.
    else if ([403, 413, 503].includes(refusal.status)) log.warn(fields, 'Request refused');
    else log.debug(fields, 'Request refused');
    if (res.headersSent) res.destroy();
    else sendRefusal(res, refusal);
  };
}
