import type { RequestHandler } from 'express';
import type { Gateway } from '../../calls/gateway.ts';
import type { Config } from '../../config/types.ts';
import type { Log } from '../../support/log.ts';
import type { Authentication } from '../auth/authentication.ts';
import type { createModernHandler } from '../mcp/modern.ts';
import type { BodyBudget } from './body-budget.ts';
import type { CallsUnderWay } from './calls-under-way.ts';
import type { Sessions } from './sessions.ts';

/** For a part that serves routes of its own. */
export type Handler = RequestHandler;

/** What the endpoints of one HTTP server share. */
export interface Services {
  readonly gateway: Gateway;
  /** As at the start. `authentication` has the settings that a reload changes. */
  readonly config: Config;
  readonly authentication: Authentication;
  readonly log: Log;
  readonly sessions: Sessions;
  /** Serves /console and /api. */
  readonly supervision?: RequestHandler;
  readonly bodies: BodyBudget;
  readonly calls: CallsUnderWay;
  readonly modern: ReturnType<typeof createModernHandler>;
}
