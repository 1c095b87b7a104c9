import type { AuditTrail } from '../audit/trail.ts';
import type { Gateway } from '../calls/gateway.ts';
import type { TaskRegistry } from '../calls/tasks/registry.ts';
import type { Config } from '../config/types.ts';
import type { Hosts } from '../hosts/hosts.ts';
import type { BuiltCatalog } from './catalog.ts';
import type { LiveConfig } from './live-config.ts';
import type { PendingApprovals } from './pending-approvals.ts';
import type { RunningServers } from './running-servers.ts';
import type { Settling } from './settling.ts';

/** The parts of a gateway, as `wiring.ts` joins them. */
export interface OpenGateway {
  /** `config` and `catalog` are getters, which follow reloads. */
  readonly config: Config;
  readonly catalog: BuiltCatalog;
  readonly gateway: Gateway;
  readonly registry: TaskRegistry;
  readonly hosts: Hosts;
  readonly audit: AuditTrail;
  readonly live: LiveConfig;
  readonly pending: PendingApprovals;
  readonly settling: Settling;
  readonly servers: RunningServers;
  /** Ends the commands that are still running, but for those of tasks that have detached. */
  close(): Promise<void>;
}
