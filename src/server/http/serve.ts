import { chmodSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { RequestHandler } from 'express';
import type { Gateway } from '../../calls/gateway.ts';
import type { Config, Reach } from '../../config/types.ts';
import type { Log } from '../../support/log.ts';
import { RateLimit } from '../../support/rate-limit.ts';
import { Authentication } from '../auth/authentication.ts';
import { Authenticator } from '../auth/authenticator.ts';
import { createModernHandler } from '../mcp/modern.ts';
import { createApp, messageClassesFor } from './app.ts';
import { BodyBudget } from './body-budget.ts';
import { CallsUnderWay } from './calls-under-way.ts';
import { Connections } from './connections.ts';
import { listen } from './listen.ts';
import { Sessions } from './sessions.ts';

const STOP_GRACE_MS = 3000;
/** Longer than the minute for which proxies keep a connection, so that they never reuse one as it closes. */
const IDLE_CONNECTION_MS = 65_000;
const CONNECTIONS_PER_SESSION = 4;
const MIN_CONNECTIONS = 1024;

interface HttpService {
  readonly url: string;
  /** Stops listening, gives calls under way a short grace, and aborts the rest. */
  close(): Promise<void>;
}

interface HttpOptions {
  readonly gateway: Gateway;
  readonly log: Log;
  readonly live: { readonly config: Config; onReload(listener: (config: Config) => void): () => void };
  /** Throws if the config must not be served on such sockets. No request is answered before it returns. */
  vet(reaches: readonly Reach[]): void;
  /** Makes the handler for /console and /api, which lets its visitors in with the same authentication. */
  supervise?(authentication: Authentication): RequestHandler;
}

/** Opens the socket to its group, which is how a proxy gets in, but only while the config has `auth`. */
function shareWhileAuthIsSet(path: string, servers: readonly Server[], live: HttpOptions['live'], log: Log) {
  let isShared = false;
  function follow({ auth }: Config): void {
    if (isShared === (auth !== undefined)) return;
    isShared = !isShared;
    try {
      chmodSync(path, isShared ? 0o660 : 0o600);
    } catch (err) {
      log.error({ err }, "Cannot change the socket's permissions");
    }
    // Those who are connected came in under the old permissions.
    if (!isShared) for (const server of servers) server.closeAllConnections();
  }
  follow(live.config);
  if (!isShared)
    log.info({}, 'With no "auth", the socket is closed to other accounts. "auth: none" opens it to its group');
  return live.onReload(follow);
}

export async function serveHttp({ gateway, log, live, vet, supervise }: HttpOptions): Promise<HttpService> {
  const { config } = live;
  const { limits } = config;
  const maxConnections = Math.max(MIN_CONNECTIONS, limits.maxSessions * CONNECTIONS_PER_SESSION);
  const sessions = new Sessions(limits, log, gateway.audit);
  const calls = new CallsUnderWay();
  const modern = createModernHandler({ gateway, log, limits });
  const authenticator = new Authenticator(config, log);
  const warnings = new RateLimit(1);
  const connections = new Connections(maxConnections, () => {
    if (warnings.take('') === 0) log.warn({}, 'Too many connections: some are dropped. Raise limits.maxSessions.');
  });
  const bodies = new BodyBudget(limits.maxBodyBytes);
  const authentication = new Authentication(config, {
    authenticator,
    gateway,
    sessions,
    connections,
    maxRequestsPerCaller: maxConnections / 2,
  });
  const stopFollowing = live.onReload((next) => authentication.reconfigure(next));
  const stopping = new AbortController();
  const supervision = supervise?.(authentication);
  const app = createApp(
    { gateway, config, log, sessions, bodies, calls, modern, authentication, supervision },
    stopping.signal,
  );

  const serverOptions = { keepAliveTimeout: IDLE_CONNECTION_MS, ...messageClassesFor(app) };
  const { sockets, url, socketPath } = await listen(config.listen, () => createServer(serverOptions));
  const servers = sockets.map(({ server }) => server);
  try {
    vet(sockets.map(({ reach }) => reach));
  } catch (error) {
    for (const server of servers) server.close();
    throw error;
  }
  for (const { server, reach } of sockets) {
    server.on('connection', (socket) => connections.accept(socket));
    if (reach === 'unix' || reach === 'shared unix') server.on('connection', (socket) => authenticator.trust(socket));
    server.on('request', app);
    server.on('error', (err) => log.error({ err }, 'Cannot accept a connection'));
  }
  const stopSharing = socketPath && shareWhileAuthIsSet(socketPath, servers, live, log);

  return {
    url,
    async close() {
      stopping.abort();
      stopFollowing();
      if (stopSharing) stopSharing();
      for (const server of servers) server.close();
      await calls.finished(STOP_GRACE_MS);
      await Promise.all([sessions.endWhere(() => true, 'stopping'), modern.close()]);
      // Lets the streams that just ended write their last chunk.
      await nextTurn();
      for (const server of servers) server.closeAllConnections();
    },
  };
}
