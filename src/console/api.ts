import express, { type ErrorRequestHandler, type Request, type RequestHandler, Router } from 'express';
import type { Config } from '../config/types.ts';
import { answerCall, waitingCall, waitingCalls } from './data/approvals.ts';
import { pastCall, pastCalls, queryIn } from './data/history.ts';
import { Failure, failureOf } from './failure.ts';
import { guards } from './guards.ts';
import type { Site, Visit } from './site.ts';
import { textField, type Visits } from './visits.ts';

/** What a program may tell failures apart by. A proxy's own 404 or 403 has none. */
const CAUSES: Readonly<Record<number, string>> = {
  400: 'bad_request',
  404: 'not_found',
  409: 'refused',
  503: 'unavailable',
};

/** An upgrade alone must not open the audit file to the network. */
const isWanted = ({ console, approvals, roles = {} }: Config) =>
  console || approvals.via.includes('web') || Object.values(roles).some(({ history }) => history);

/** A misspelt field is refused: an answer cannot be given again, so its reason would be lost. */
function reasonIn(body: object = {}): string | undefined {
  const unknown = Object.keys(body).find((name) => name !== 'reason');
  if (unknown === undefined) return textField(body, 'reason');
  throw new Failure(400, `There is no field ${JSON.stringify(unknown)}. Send {} or { "reason": "..." }.`);
}

/** The JSON API behind `--server`. The console's pages show what the same functions give. */
export function apiRouter(site: Site, visits: Visits): Router {
  const answering =
    (work: (visit: Visit, req: Request<{ id: string }>) => Promise<object>): RequestHandler<{ id: string }> =>
    async (req, res) =>
      void res.json(await work(await visits.begin(req, res), req));

  const answerFailure: ErrorRequestHandler = (error, _req, res, _next) => {
    const { status, message } = failureOf(error, site.log);
    res.status(status).json({ error: { message, cause: CAUSES[status] } });
  };

  const router = Router().use(guards(site), express.json({ limit: '16kb' }), (req, _res, next) => {
    // No form can send this type, which also stops a browser that tells nothing of where a request came from.
    if (req.method === 'POST' && !req.is('json')) {
      throw new Failure(415, 'Send a body such as {}, with "Content-Type: application/json".');
    }
    if (isWanted(site.config())) return next();
    throw new Failure(
      501,
      'The API is off. Set "console: true", add "web" to approvals.via, or give a role "history".',
    );
  });

  router.get(
    '/approvals',
    answering(async (visit) => ({ approvals: await waitingCalls(visit) })),
  );
  router.get(
    '/approvals/:id',
    answering((visit, { params }) => waitingCall(visit, params.id)),
  );
  router.post(
    '/approvals/:id/approve',
    answering((visit, { params, body }) => answerCall(visit, params.id, 'approved', reasonIn(body))),
  );
  router.post(
    '/approvals/:id/deny',
    answering((visit, { params, body }) => answerCall(visit, params.id, 'denied', reasonIn(body))),
  );
  router.get(
    '/history',
    answering((visit, { query }) => pastCalls(visit, queryIn(query))),
  );
  router.get(
    '/history/:id',
    answering((visit, { params }) => pastCall(visit, params.id)),
  );
  router.use(() => {
    throw new Failure(
      404,
      'No such route. The API has GET approvals and history, and POST approvals/ID/approve or deny.',
    );
  });
  return router.use(answerFailure);
}
