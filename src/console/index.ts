import { Router } from 'express';
import { apiRouter } from './api.ts';
import { consoleRouter } from './router.ts';
import type { Site } from './site.ts';
import { Visits } from './visits.ts';

/** Serves /api/ and /console/. */
export function supervisionRouter(site: Site): Router {
  const visits = new Visits(site);
  return Router().use('/api', apiRouter(site, visits)).use('/console', consoleRouter(site, visits));
}
