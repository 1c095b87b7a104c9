import type { Catalog } from '../catalog/catalog.ts';
import { errorAt } from '../config/diagnostics.ts';
import { reachOf, unusableWays, whyUnprotected } from '../config/serving.ts';
import type { Config, Diagnostic, Reach } from '../config/types.ts';
import { UserError } from '../support/errors.ts';
import type { Log } from '../support/log.ts';
import { hasErrors, logWarnings, requireSound } from './diagnostics.ts';
import type { LiveConfig } from './live-config.ts';

/** What stops an HTTP server on these sockets from starting in this process. */
export function startErrors(
  config: Config,
  { needsAuth = [] }: Pick<Catalog, 'needsAuth'>,
  reaches: readonly Reach[],
): Diagnostic[] {
  const refusal = whyUnprotected(config, needsAuth, reaches);
  if (refusal) return [errorAt(undefined, refusal)];
  return unusableWays(config, reaches).map((fault) => ({ ...fault, severity: 'error' }));
}

/** The same from outside the server, which may have variables and files that this process lacks. */
export function exposureDiagnostics(
  config: Config,
  { needsAuth = [] }: Catalog,
  found: readonly Diagnostic[],
  isInstalled: boolean,
): Diagnostic[] {
  if (config.transport === 'stdio') return [];
  // The installed service listens on its socket unit, whatever `listenAddr` says.
  const reaches = [isInstalled ? 'shared unix' : reachOf(config.listen)];
  // A faulty "auth" reads as none at all.
  const refusal = hasErrors(found) ? undefined : whyUnprotected(config, needsAuth, reaches);
  return refusal ? [errorAt(undefined, refusal)] : unusableWays(config, reaches);
}

/** Throws if the config must not be served on these sockets, and holds each reload to the same rule. */
export function guardExposure(live: LiveConfig, reaches: readonly Reach[], log: Log): void {
  function warnIfOpen({ auth }: Config): void {
    if (auth !== 'none' || !reaches.includes('network')) return;
    log.warn({}, 'Listening beyond loopback with no authentication: anyone who can reach this port is let in.');
  }

  requireSound(startErrors(live.config, live.catalog, reaches));
  warnIfOpen(live.config);
  live.vetReloads((next) => {
    if (typeof live.config.auth === 'object' && !next.config.auth) {
      throw new UserError(
        '"auth" is gone, and with it every token and role. To let anyone in, write "auth: none"; to let in only this account and root, restart.',
      );
    }
    if (live.config.roles && !next.config.roles) {
      throw new UserError('"roles" is gone, which would let every caller use everything. If that is meant, restart.');
    }
    const refusal = whyUnprotected(next.config, next.catalog.needsAuth ?? [], reaches);
    if (refusal) throw new UserError(refusal);
    warnIfOpen(next.config);
    // Only a warning, since removing a token's file is a way to revoke it.
    logWarnings(unusableWays(next.config, reaches), log);
  });
}
