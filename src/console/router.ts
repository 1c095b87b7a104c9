import { pipeline } from 'node:stream/promises';
import express, { type ErrorRequestHandler, type Request, type RequestHandler, type Response, Router } from 'express';
import icon from './browser/icon.svg?asset';
import script from './browser/live.ts?asset';
import style from './browser/style.css?asset';
import { Failure, failureOf } from './failure.ts';
import { guards } from './guards.ts';
import type { Handler, Page, View } from './page.ts';
import { PAGES } from './pages/index.ts';
import { render } from './render.ts';
import { Sessions } from './session.ts';
import { pageAskedFor, rootOf, signInRouter, signInView, takesTokens } from './sign-in.ts';
import type { Site, Visit } from './site.ts';
import failureTemplate from './views/failure.hbs';
import type { Visits } from './visits.ts';

const ASSETS = { 'style.css': style, 'live.js': script, 'icon.svg': icon };
const HEADINGS: Readonly<Record<number, string>> = {
  401: 'Not signed in',
  403: 'Refused',
  404: 'Not found',
  409: 'That cannot be done',
  429: 'Too many requests',
  503: 'Not available just now',
};

async function menuFor(visit: Visit, current: Page) {
  const listed = PAGES.filter((page) => page.isListed?.(visit) ?? true);
  const entries = listed.map(async (page) => {
    const count = await page.count?.(visit).catch(() => undefined);
    return { name: page.name, title: page.title, count, isCurrent: page === current };
  });
  return Promise.all(entries);
}

function failureView(error: unknown, { log }: Site) {
  const { status, message } = failureOf(error, log);
  const title = HEADINGS[status] ?? 'Something went wrong';
  return { template: failureTemplate, model: { title, message }, title, status };
}

export function consoleRouter(site: Site, visits: Visits): Router {
  const sessions = new Sessions(site);

  async function admit(req: Request, res: Response): Promise<Visit> {
    const { auth } = site.config();
    const token = await sessions.tokenOf(req);
    // Opening the console before signing in is no failed authentication, and gets no line in the audit trail.
    const bringsNothing = typeof auth === 'object' && !auth.proxy && !token && !req.headers.authorization;
    if (bringsNothing) throw new Failure(401, 'Sign in first.');
    return visits.begin(req, res, token);
  }

  const serving =
    (page: Page, handler: Handler): RequestHandler<{ id: string }> =>
    async (req, res) => {
      const visit = await admit(req, res);
      const root = rootOf(req);
      const view = await handler(visit, req).catch((error): View => failureView(error, site));
      if ('redirect' in view) return res.redirect(303, root + view.redirect);
      // A download that breaks off is shown as failed by the browser.
      if ('chunks' in view) return pipeline(view.chunks, res.attachment(view.fileName)).catch(() => {});
      const liveUrl = view.isLive ? root + pageAskedFor(req) : undefined;
      const { name: caller, via } = visit.caller;
      const menu = await menuFor(visit, page);
      const frame = { root, menu, caller, server: site.gateway.name, canSignOut: via === 'token' || via === 'jwt' };
      res.status(view.status ?? 200).send(render(view, { ...frame, liveUrl, title: view.title ?? page.title }));
    };

  const answerFailure: ErrorRequestHandler = async (error, req, res, _next) => {
    const failure = failureView(error, site);
    if (failure.status === 401) await sessions.forget(req);
    const view = failure.status === 401 && takesTokens(site) ? signInView(req) : failure;
    res.status(failure.status).send(render(view, { root: rootOf(req), title: view.title }));
  };

  const router = Router().use((_req, _res, next) => next(site.config().console ? undefined : 'router'));
  router.use(guards(site), express.urlencoded({ limit: '32kb' }), signInRouter(site, sessions));
  for (const [name, text] of Object.entries(ASSETS)) router.get(`/${name}`, (_req, res) => res.type(name).send(text));
  router.get('/', (req, res) => res.redirect(`${rootOf(req)}${PAGES[0].name}`));
  for (const page of PAGES) {
    for (const method of ['get', 'post'] as const) {
      for (const [path, handler] of Object.entries(page[method] ?? {})) {
        router[method](`/${page.name}${path}`, serving(page, handler));
      }
    }
  }
  router.use(() => {
    throw new Failure(404, 'The console has no such page.');
  });
  return router.use(answerFailure);
}
