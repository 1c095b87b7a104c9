import { classifyInboundRequest } from '@modelcontextprotocol/server';
import type { Request, Response } from 'express';
import type { Caller } from '../../catalog/context.ts';
import { endAtExpiry } from '../auth/authentication.ts';
import { Refusal } from '../http-error.ts';
import { whenClosed } from '../when-closed.ts';
import { readJsonBody } from './body.ts';
import { answerFormOf, mergeDoubledHeaders } from './headers.ts';
import { dropWhatNeedsStream, methodOf, requestIdOf } from './messages.ts';
import type { Services } from './services.ts';
import { openStreamableSession } from './streamable-session.ts';

const FIRST_SESSIONLESS_VERSION = '2026-07-28';

type Endpoint = '/mcp' | '/sse' | '/messages';

const METHODS: Record<Endpoint, readonly string[]> = {
  '/mcp': ['GET', 'POST', 'DELETE'],
  '/messages': ['GET', 'POST', 'DELETE'],
  '/sse': ['GET'],
};

/** Tells which transport a request speaks, and hands it over. */
export async function serveEndpoint(services: Services, endpoint: Endpoint, req: Request, res: Response) {
  const grant = await services.authentication.admit(req, res);
  const { caller } = grant;
  if (!METHODS[endpoint].includes(req.method)) {
    res.setHeader('Allow', METHODS[endpoint].join(', '));
    throw new Refusal(405, `${endpoint} does not take ${req.method}. Streamable HTTP clients POST to /mcp.`);
  }
  mergeDoubledHeaders(req);
  res.setHeader('X-Accel-Buffering', 'no');
  const body = req.method === 'POST' ? await readBody(services, caller, req, res) : undefined;
  // A reload may have revoked the caller while the body was read.
  if (res.destroyed) return;
  if (req.method === 'GET' || methodOf(body) === 'subscriptions/listen') endAtExpiry(grant, res);
  // Arguments may be secret, so only the outline is logged.
  services.log.debug({ http: req.method, endpoint, method: methodOf(body), id: requestIdOf(body) }, 'HTTP request');

  const sseSessionId = req.method === 'POST' ? req.query.sessionId : undefined;
  if (typeof sseSessionId === 'string') {
    return services.sessions.use(sseSessionId, 'sse', caller, res).handle(req, res, body);
  }
  if (endpoint === '/sse' || (endpoint === '/mcp' && isPlainGet(req))) return serveSse(services, caller, res);
  return serveStreamable(services, caller, req, res, body);
}

/** A large body counts against its caller's budget until the request has been answered. */
const readBody = ({ config, bodies }: Services, caller: Caller, req: Request, res: Response) =>
  readJsonBody(req, config.limits.maxBodyBytes, (bytes, goOn) =>
    whenClosed(res, bodies.reserve(caller.name, bytes, goOn)),
  );

const isSessionless = (req: Request) => (req.get('mcp-protocol-version') ?? '') >= FIRST_SESSIONLESS_VERSION;

const isPlainGet = (req: Request) => req.method === 'GET' && !req.get('mcp-session-id') && !isSessionless(req);

async function serveSse(services: Services, caller: Caller, res: Response): Promise<void> {
  if (services.config.transport === 'http') {
    res.setHeader('Allow', 'POST');
    throw new Refusal(405, 'SSE is off, as transport is "http". POST to /mcp, or set transport to "auto".');
  }
  const { openSseSession } = await import('./sse-session.ts');
  await openSseSession(services, caller, res);
}

async function serveStreamable(services: Services, caller: Caller, req: Request, res: Response, body: unknown) {
  const { config, calls, modern, sessions } = services;
  if (config.transport === 'sse') {
    res.setHeader('Allow', 'GET');
    throw new Refusal(405, 'Streamable HTTP is off, as transport is "sse". GET /sse, or set transport to "auto".');
  }
  const method = methodOf(body);
  if (req.method === 'POST' && method !== 'subscriptions/listen') whenClosed(res, calls.begin());

  const form = answerFormOf(req, body);
  if (form === 'json') for (const message of [body].flat()) dropWhatNeedsStream(message);

  const { kind } = classifyInboundRequest({
    httpMethod: req.method,
    protocolVersionHeader: req.get('mcp-protocol-version'),
    mcpMethodHeader: req.get('mcp-method'),
    mcpNameHeader: req.get('mcp-name'),
    body,
  });
  // The 2026 handler also words the refusal of a request that fits neither era.
  if (kind !== 'legacy') return modern.handle(req, res, body, caller, form ?? 'either');
  if (!form && req.method === 'POST') {
    throw new Refusal(406, 'Answers are JSON or event streams. Send "Accept: application/json, text/event-stream".');
  }
  if (method === 'initialize') return openStreamableSession(services, caller, req, res, body, form);

  const sessionId = req.get('mcp-session-id');
  if (sessionId) return sessions.use(sessionId, 'streamable', caller, res).handle(req, res, body, form);
  if (req.method === 'POST') {
    throw new Refusal(400, 'The Mcp-Session-Id header is missing. Send "initialize" first, and use the ID it returns.');
  }
  res.setHeader('Allow', 'POST');
  throw new Refusal(405, `${req.method} needs an Mcp-Session-Id header. Without a session, use POST.`);
}
