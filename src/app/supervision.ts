import type { Caller } from '../catalog/context.ts';
import type { Site } from '../console/site.ts';
import type { Fleet } from '../hosts/fleet.ts';
import type { Authentication } from '../server/auth/authentication.ts';
import type { Handler } from '../server/http/services.ts';
import { Refusal } from '../server/http-error.ts';
import type { Log } from '../support/log.ts';
import type { OpenGateway } from './wiring.ts';

function hostsFor(fleet: () => Fleet | undefined): Site['hosts'] {
  const visibleTo = (caller?: Caller) => (caller ? fleet()?.visibleTo(caller) : fleet()?.hosts) ?? [];
  return {
    names: (caller) => visibleTo(caller).map(({ name }) => name),
    afresh: async (caller) => fleet()?.checks.afresh(visibleTo(caller)) ?? [],
    latest: (caller) => fleet()?.checks.latest(visibleTo(caller)) ?? [],
    forTool: (tool, caller) => fleet()?.hostsFor(tool, caller),
  };
}

/** Serves /console and /api. Their code is loaded with the first request. */
export function supervision(
  { gateway, hosts, live, registry, pending, servers, sessions }: OpenGateway,
  authentication: Authentication,
  log: Log,
): Handler {
  let router: Promise<Handler> | undefined;
  const load = async () =>
    (await import('../console/index.ts')).supervisionRouter({
      ...{ gateway, log },
      approvals: pending.queue,
      // As stored, and so without a secret result.
      tasks: { list: () => registry.all(), get: (id) => registry.stores.tasks.get(id) },
      sessions,
      config: () => live.config,
      health: () => live.health,
      servers: () => servers.statuses,
      output: registry.stores.output,
      hosts: hostsFor(() => hosts.fleetOf(live.config)),
      async admit(req, res, token) {
        const grant = await authentication.admit(req, res, token);
        const { suspension } = live;
        if (suspension && !suspension.admits(grant.caller)) throw new Refusal(503, suspension.reason);
        return grant;
      },
    });

  return async (req, res, next) => {
    router ??= load();
    await (await router)(req, res, next);
  };
}
