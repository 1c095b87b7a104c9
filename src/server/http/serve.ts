import { createServer } from 'node:http';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Gateway } from '../../catalog/gateway.ts';
import type { Config } from '../../config/types.ts';
import type { Log } from '../../support/log.ts';
import { createModernHandler } from '../mcp/modern.ts';
import { createApp } from './app.ts';
import { CallsUnderWay } from './calls-under-way.ts';
import { listen } from './listen.ts';
import { Sessions } from './sessions.ts';

const STOP_GRACE_MS = 3000;
/** Longer than the minute for which proxies keep a connection, so that they never reuse one as it closes. */
const IDLE_CONNECTION_MS = 65_000;
const CONNECTIONS_PER_SESSION = 4;
const MIN_CONNECTIONS = 1024;

export interface HttpService {
  readonly url: string;
  /** Stops listening, gives calls under way a short grace, and aborts the rest. */
  close(): Promise<void>;
}

export async function serveHttp(options: { gateway: Gateway; config: Config; log: Log }): Promise<HttpService> {
  const { gateway, config, log } = options;
  const { limits } = config;
  const sessions = new Sessions(limits, log);
  const calls = new CallsUnderWay();
  const modern = createModernHandler({ gateway, log, limits });
  const stopping = new AbortController();
  const app = createApp({ ...options, sessions, calls, modern }, stopping.signal);

  const { servers, url, isLocal } = await listen(config.listen, () => {
    const server = createServer({ keepAliveTimeout: IDLE_CONNECTION_MS }, app);
    server.maxConnections = Math.max(MIN_CONNECTIONS, limits.maxSessions * CONNECTIONS_PER_SESSION);
    return server;
  });
  for (const server of servers) {
    server.on('error', (err) => log.error({ err }, 'Cannot accept a connection'));
    server.on('drop', () => log.warn({}, 'Too many connections: one was dropped. Raise limits.maxSessions.'));
  }
  if (!isLocal) {
    log.warn(
      {},
      'Listening beyond loopback with no authentication: anyone who can reach this port can call every tool. ' +
        'Set listenAddr to localhost, behind a proxy that authenticates.',
    );
  }

  return {
    url,
    async close() {
      stopping.abort();
      for (const server of servers) server.close();
      await calls.finished(STOP_GRACE_MS);
      await Promise.all([sessions.endAll(), modern.close()]);
      // Lets the streams that just ended write their last chunk.
      await nextTurn();
      for (const server of servers) server.closeAllConnections();
    },
  };
}
