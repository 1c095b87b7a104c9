import { type Request, Router } from 'express';
import { failureOf } from './failure.ts';
import { render } from './render.ts';
import type { Sessions } from './session.ts';
import type { Site } from './site.ts';
import template from './views/sign-in.hbs';
import { textField } from './visits.ts';

/** A page of the console, such as "approvals/3f9c2a71b0de", and so never another site. */
const OWN_PAGE = /^[a-z]+(\/[\w-]+){0,2}(\?[^\\]*)?$/;

/** The relative way from the requested page to /console/. */
export function rootOf({ originalUrl }: Request): string {
  const [path = ''] = originalUrl.split('?');
  const depth = path.split('/').length - 3;
  return depth < 0 ? 'console/' : './'.concat('../'.repeat(depth));
}

export function takesTokens(site: Site): boolean {
  const { auth } = site.config();
  return typeof auth === 'object' && (auth.tokens.length > 0 || auth.jwt !== undefined);
}

/** Relative to /console/. For a POST, such as to "approvals/ID/deny", it is the page that the form is about. */
export function pageAskedFor({ method, url }: Request): string {
  return method === 'POST' ? url.slice(1).replace(/\/[a-z]+\/?(\?.*)?$/, '') : url.slice(1);
}

/** Stands in for the page that was asked for, and leads on to it. An answer that was posted has to be given again. */
export function signInView(req: Request, problem?: string) {
  const { next, reason } = req.body ?? {};
  const isUnsent = req.method === 'POST' && req.path !== '/sign-in';
  const model = isUnsent
    ? { next: `${pageAskedFor(req)}?unsent=1`, isUnsent, reason }
    : { next: next ?? pageAskedFor(req) };
  return { template, model: { ...model, problem }, title: 'Sign in' };
}

export function signInRouter(site: Site, sessions: Sessions): Router {
  const router = Router();
  router.get('/sign-in', (req, res) => res.redirect(rootOf(req)));
  router.post('/sign-in', async (req, res) => {
    const token = textField(req.body, 'token')?.trim() ?? '';
    const next = textField(req.body, 'next') ?? '';
    try {
      await sessions.signIn(req, res, token.replace(/^Bearer +/i, ''));
      res.redirect(303, rootOf(req) + (OWN_PAGE.test(next) ? next : ''));
    } catch (error) {
      const { status, message } = failureOf(error, site.log);
      const view = signInView(req, message);
      res.status(status).send(render(view, { root: rootOf(req), title: view.title }));
    }
  });
  router.post('/sign-out', async (req, res) => {
    await sessions.signOut(req, res);
    res.redirect(303, rootOf(req));
  });
  return router;
}
