import { mkdirSync } from 'node:fs';
import { AuditTrail } from '../audit/trail.ts';
import { createApprovals } from '../calls/approvals/approvals.ts';
import { clientChannel } from '../calls/approvals/client-channel.ts';
import { waitingChannel } from '../calls/approvals/waiting-channel.ts';
import { endOfTask } from '../calls/call-record.ts';
import { Gateway } from '../calls/gateway.ts';
import { TaskRegistry } from '../calls/tasks/registry.ts';
import type { Catalog } from '../catalog/catalog.ts';
import { loadConfig } from '../config/load.ts';
import { Sources } from '../config/sources.ts';
import type { Config, ConfigFlags, Diagnostic } from '../config/types.ts';
import { recordFor } from '../install/record.ts';
import { memoryStores } from '../state/memory/index.ts';
import { messageOf, UserError } from '../support/errors.ts';
import type { Log } from '../support/log.ts';
import { buildCatalog } from './catalog.ts';
import { logWarnings, oneLineEach, soundlyLoaded } from './diagnostics.ts';
import { LiveConfig } from './live-config.ts';
import type { OpenGateway } from './open-gateway.ts';
import { PendingApprovals } from './pending-approvals.ts';
import { closeServices, toolsetServices } from './services.ts';
import { openStateFolder } from './stores.ts';

interface OpenOptions {
  /** The path of the bundled keeper program, if it is not beside this one. */
  readonly keeper?: string;
  readonly env?: NodeJS.ProcessEnv;
  readonly isToBeInstalled?: boolean;
}

const ignore = () => undefined;
const NO_LOG: Log = { debug: ignore, info: ignore, warn: ignore, error: ignore };

/** Joins the parts. Nothing starts and nothing is written. */
async function assemble(
  flags: ConfigFlags,
  log: Log,
  { keeper, env, isToBeInstalled }: OpenOptions = {},
): Promise<{ parts?: OpenGateway; diagnostics: Diagnostic[] }> {
  const sources = new Sources();
  const { config, diagnostics } = loadConfig(flags, env, sources);
  if (!config) return { diagnostics: [...diagnostics] };
  const { file, limits, maxAsyncTasks, promoteAfterSeconds } = config;
  const services = toolsetServices(limits, keeper);
  const registry = new TaskRegistry({ maxAsyncTasks, limits, log });
  const compile = (next: Config) =>
    buildCatalog(next, { ...services, registry, gateway: () => gateway, isToBeInstalled });
  const built = await compile(config);

  const load = (read: Sources) => loadConfig({ ...flags, config: file }, env, read);
  const warnings = oneLineEach([...diagnostics, ...built.diagnostics]);
  const live = new LiveConfig({ config, catalog: built.catalog, sources, warnings }, { log, load, compile });
  const pending = new PendingApprovals({
    log,
    config: () => live.config,
    stores: () => registry.stores,
    gateway: () => gateway,
  });
  const waiting = (['web', 'cli'] as const).map((name) => waitingChannel(name, () => pending.place()));
  const channels = () => [clientChannel, ...waiting, ...(live.catalog.approvalChannels ?? [])];
  const approvals = createApprovals({ settings: () => live.config.approvals, channels });
  const audit = new AuditTrail();
  const gateway: Gateway = new Gateway(built.catalog, {
    log,
    limits,
    tasks: registry,
    approvals,
    audit,
    promoteAfterSeconds,
    promoteWithProgress: config.promoteWithProgress,
    ignoreArguments: config.ignoreArguments,
  });
  live.onReload((_, catalog) => gateway.replace(catalog));

  const parts = {
    get config() {
      return live.config;
    },
    get catalog() {
      return live.catalog;
    },
    gateway,
    registry,
    hosts: services.hosts,
    audit,
    live,
    pending,
    async close() {
      live.stop();
      await registry.close();
      await closeServices(services);
    },
  };
  return { parts, diagnostics: [...diagnostics, ...built.diagnostics] };
}

export async function checkConfig(
  flags: ConfigFlags,
  options?: OpenOptions,
): Promise<{ config?: Config; catalog?: Catalog; diagnostics: Diagnostic[] }> {
  const { parts, diagnostics } = await assemble(flags, NO_LOG, options);
  return { config: parts?.config, catalog: parts?.catalog, diagnostics };
}

function createScratchSpace(tmpDir: string): void {
  try {
    mkdirSync(tmpDir, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new UserError(
      `Cannot create the scratch space (${messageOf(error)}). Set tmpDir to a folder that this user can write.`,
    );
  }
}

/** Throws a UserError that holds every diagnostic if the config has errors. */
export async function openGateway(flags: ConfigFlags, log: Log, options?: OpenOptions): Promise<OpenGateway> {
  const { parts: assembled, diagnostics } = await assemble(flags, log, options);
  const parts = soundlyLoaded(assembled, diagnostics);
  logWarnings(diagnostics, log);
  // Under an install, the scratch space belongs to a worker.
  if (parts.config.tmpDir && !recordFor(parts.config.file)) createScratchSpace(parts.config.tmpDir);
  const { config, registry, hosts, audit } = parts;
  if (config.audit?.file) audit.openFile(config.audit.file, log, config.audit.outputBytes);
  if (config.transport !== 'stdio') await audit.startMetrics(() => registry.all());
  const replica =
    config.store &&
    (await (await import('./replica.ts')).joinReplicas(parts, config.store.postgres, log, options?.env));
  const stateFolder = replica?.local ?? openStateFolder(config, log);
  if (stateFolder) hosts.local.keepJobsIn(stateFolder);
  if (recordFor(config.file)) (await import('./profiles/profiles.ts')).keepCopiesFresh(parts, log);
  hosts.addKind('hosts', async (handle, task) => (await import('./fleet.ts')).attachToFleet(parts, handle, task));
  await registry.open(replica ?? stateFolder ?? memoryStores(), {
    attach: (handle, task) => hosts.attach(handle, task),
    report: (task) => audit.record(endOfTask(task)),
  });
  return parts;
}
