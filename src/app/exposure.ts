import type { Catalog } from '../catalog/catalog.ts';
import { errorAt } from '../config/diagnostics.ts';
import { reachOf, unusableWays, whyUnprotected } from '../config/serving.ts';
import type { Config, Diagnostic, Reach } from '../config/types.ts';
import { UserError } from '../support/errors.ts';
import type { Log } from '../support/log.ts';
import { logWarnings, requireSound } from './diagnostics.ts';
import type { LiveConfig } from './live-config.ts';

/** What would stop an HTTP server from starting, as far as can be told from outside it. */
export function exposureDiagnostics(
  config: Config,
  { needsAuth = [] }: Catalog,
  found: readonly Diagnostic[],
): Diagnostic[] {
  if (config.transport === 'stdio') return [];
  const reaches = [reachOf(config.listen)];
  // A faulty "auth" reads as none at all.
  const refusal = found.some(({ severity }) => severity === 'error')
    ? undefined
    : whyUnprotected(config, needsAuth, reaches);
  return refusal ? [errorAt(undefined, refusal)] : unusableWays(config, reaches);
}

/** Throws if the config must not be served on these sockets, and holds each reload to the same rule. */
export function guardExposure(live: LiveConfig, reaches: readonly Reach[], log: Log): void {
  function requireClosed({ config, catalog }: { config: Config; catalog: Catalog }): void {
    const refusal = whyUnprotected(config, catalog.needsAuth ?? [], reaches);
    if (refusal) throw new UserError(refusal);
    if (config.auth === 'none' && reaches.includes('network')) {
      log.warn({}, 'Listening beyond loopback with no authentication: anyone who can reach this port is let in.');
    }
  }

  requireClosed(live);
  requireSound(unusableWays(live.config, reaches).map((fault) => ({ ...fault, severity: 'error' })));
  live.vetReloads((next) => {
    if (typeof live.config.auth === 'object' && !next.config.auth) {
      throw new UserError('"auth" is gone, which would let anyone in. If that is meant, write "auth: none".');
    }
    if (live.config.roles && !next.config.roles) {
      throw new UserError('"roles" is gone, which would let every caller use everything. If that is meant, restart.');
    }
    requireClosed(next);
    // Only a warning: refusing the reload would keep the old config, and so a token whose file was removed.
    logWarnings(unusableWays(next.config, reaches), log);
  });
}
