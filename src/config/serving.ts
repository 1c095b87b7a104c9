import { isLoopback } from '../support/addresses.ts';
import type { Config, Diagnostic, ListenAddress, Reach } from './types.ts';

export function reachOf(address: ListenAddress): Reach {
  if ('socketPath' in address) return 'unix';
  return isLoopback(address.host) ? 'loopback' : 'network';
}

/** Why serving `config` over HTTP would leave it open without its owner having said so. */
export function whyUnprotected(
  config: Config,
  needsAuth: readonly string[],
  reaches: readonly Reach[],
): string | undefined {
  if (config.auth) return undefined;
  const fixes =
    'Add "auth:" to the config ("sysgate token" prints the lines), or let anyone in with "auth: none", --auth none or SYSGATE_AUTH=none.';
  if (needsAuth.length > 0) {
    return `Serving ${needsAuth.join(', ')} over HTTP needs authentication. ${fixes} --transport stdio needs none.`;
  }
  if (reaches.includes('shared unix') || reaches.includes('abstract')) {
    return `The Unix socket from systemd is open to other accounts, such as a proxy's, and that needs authentication. ${fixes} A socket file with SocketMode=0600 needs none.`;
  }
  if (!reaches.includes('network')) return undefined;
  return `Listening beyond loopback needs authentication. ${fixes} Listening on localhost needs none.`;
}

/**
 * Reports the configured ways to authenticate that cannot work in this process. They may still work in the service,
 * which has its own environment and files.
 */
export function unusableWays({ auth, http }: Config, reaches: readonly Reach[]): Diagnostic[] {
  if (typeof auth !== 'object') return [];
  const faults = auth.tokens.flatMap(({ fault, origin }): Diagnostic[] =>
    fault ? [{ severity: 'warning', message: fault, place: origin.locate(['name']) }] : [],
  );
  const hasSocketFile = reaches.includes('unix') || reaches.includes('shared unix');
  if (auth.proxy && http.trustedProxies.length === 0 && !hasSocketFile) {
    const message = 'auth.proxy believes no peer. Name the proxy in http.trustedProxies, or listen on a Unix socket.';
    faults.push({ severity: 'warning', message });
  }
  return faults;
}
