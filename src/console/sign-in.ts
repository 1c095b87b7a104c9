import { type Request, Router } from 'express';
import { failureOf } from './failure.ts';
import { render } from './render.ts';
import { signIn, signOut } from './session.ts';
import type { Site } from './site.ts';
import template from './views/sign-in.hbs';
import { textField } from './visits.ts';

/** A page of the console, such as "approvals/3f9c2a71b0de", and so never another site. */
const OWN_PAGE = /^[a-z]+(\/[\w-]+)?(\?[^\\]*)?$/;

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

/** Stands in for the page that was asked for, and leads on to it. An answer that was posted has to be given again. */
export function signInView(req: Request, problem?: string) {
  const asked = req.url.slice(1);
  const next = req.method === 'GET' ? asked : (req.body?.next ?? asked.replace(/\/[a-z]+$/, ''));
  return { template, model: { next, problem }, title: 'Sign in' };
}

export function signInRouter(site: Site): Router {
  const router = Router();
  router.get('/sign-in', (req, res) => res.redirect(rootOf(req)));
  router.post('/sign-in', async (req, res) => {
    const token = textField(req.body, 'token')?.trim() ?? '';
    const next = textField(req.body, 'next') ?? '';
    try {
      await signIn(site, req, res, token.replace(/^Bearer +/i, ''));
      res.redirect(303, rootOf(req) + (OWN_PAGE.test(next) ? next : ''));
    } catch (error) {
      const { status, message } = failureOf(error, site.log);
      const view = signInView(req, message);
      res.status(status).send(render(view, { root: rootOf(req), title: view.title }));
    }
  });
  router.post('/sign-out', async (req, res) => {
    await signOut(site, req, res);
    res.redirect(303, rootOf(req));
  });
  return router;
}
