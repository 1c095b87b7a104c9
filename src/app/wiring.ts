import { mkdirSync } from 'node:fs';
import { AuditTrail } from '../audit/trail.ts';
import { createApprovals } from '../calls/approvals/approvals.ts';
import { clientChannel } from '../calls/approvals/client-channel.ts';
import { waitingChannel } from '../calls/approvals/waiting-channel.ts';
import { endOfTask } from '../calls/call-record.ts';
import { Gateway } from '../calls/gateway.ts';
import { TaskRegistry } from '../calls/tasks/registry.ts';
import type { Catalog } from '../catalog/catalog.ts';
import type { SessionStore } from '../catalog/sessions.ts';
import { loadConfig } from '../config/load.ts';
import { Sources } from '../config/sources.ts';
import type { Config, ConfigFlags, Diagnostic } from '../config/types.ts';
import type { Hosts } from '../hosts/hosts.ts';
import { recordFor } from '../install/record.ts';
import type { LauncherPool } from '../process/launcher-pool.ts';
import { messageOf, UserError } from '../support/errors.ts';
import type { Log } from '../support/log.ts';
import { type BuiltCatalog, buildCatalog } from './catalog.ts';
import { hasErrors, logWarnings, oneLineEach, requireSound, soundlyLoaded } from './diagnostics.ts';
import { jobFinder } from './find-job.ts';
import { LiveConfig } from './live-config.ts';
import { PendingApprovals } from './pending-approvals.ts';
import { RunningServers } from './running-servers.ts';
import { closeServices, toolsetServices } from './services.ts';
import { Settling } from './settling.ts';
import { inMemory, openStorage, type Storage } from './stores.ts';

/** The parts of a gateway, joined. */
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
  readonly sessions: SessionStore;
  readonly settling: Settling;
  readonly servers: RunningServers;
  /** Ends the commands that are still running, but for those of tasks that have detached. */
  close(): Promise<void>;
}

interface OpenOptions {
  /** For root's command line, once it has become the installed service's user. */
  readonly actsAsService?: boolean;
  /** The path of the bundled keeper program, if it is not beside this one. */
  readonly keeper?: string;
  /** Where commands get their launchers, if not from a new pool. */
  readonly launchers?: LauncherPool;
  readonly env?: NodeJS.ProcessEnv;
  readonly isToBeInstalled?: boolean;
  readonly hasMetrics?: boolean;
}

const ignore = () => undefined;
const NO_LOG: Log = { debug: ignore, info: ignore, warn: ignore, error: ignore };

interface Loaded {
  readonly config: Config;
  readonly diagnostics: readonly Diagnostic[];
  readonly sources: Sources;
}

/** Joins the parts around stores that are open. Nothing starts and nothing is written. */
async function assemble(
  { config, diagnostics, sources }: Loaded,
  storage: Storage,
  flags: ConfigFlags,
  log: Log,
  { keeper, launchers, env, isToBeInstalled, hasMetrics, actsAsService }: OpenOptions = {},
): Promise<{ parts: OpenGateway; diagnostics: Diagnostic[] }> {
  const { file, limits, maxAsyncTasks, promoteAfterSeconds } = config;
  const { stores, history, sessions, folder, replicas } = storage;
  const services = toolsetServices(limits, folder && { folder, program: keeper }, launchers);
  const audit: AuditTrail = new AuditTrail({
    log,
    history,
    label: config.audit?.file && !replicas ? 'audit file' : 'history',
    outputBytes: config.audit?.outputBytes,
    metrics: hasMetrics ? new (await import('../audit/metrics.ts')).Metrics(() => registry.all()) : undefined,
    onEvent: (event) => settling.notice(event),
  });
  const registry = new TaskRegistry({
    ...{ stores, maxAsyncTasks, limits, log },
    jobs: jobFinder(services, stores.output, (): Config => live.config),
    report: (task) => audit.record(endOfTask(task)),
  });
  // A server's new list is no new revision, which would void the open questions of every other tool.
  const servers = new RunningServers({ log, onNewLists: () => gateway.replace(live.served, revision) });
  const compile = (next: Config) =>
    buildCatalog(next, { ...services, registry, servers, gateway: () => gateway, isToBeInstalled });
  const built = await compile(config);

  const load = (read: Sources) => loadConfig({ ...flags, config: file }, env, read);
  const warnings = oneLineEach([...diagnostics, ...built.diagnostics]);
  const live = new LiveConfig({ config, catalog: built.catalog, sources, warnings }, { log, load, compile });
  const whyNotNow = () => live.suspension?.reason;
  const pending = new PendingApprovals({
    whyNotNow,
    log,
    config: () => live.config,
    shared: stores.approvals,
    own: storage.privateApprovals,
    actsAsService,
    gateway: () => gateway,
  });
  const waiting = (['web', 'cli'] as const).map((name) => waitingChannel(name, () => pending.place()));
  const channels = () => [clientChannel, ...waiting, ...(live.catalog.approvalChannels ?? [])];
  const approvals = createApprovals({ settings: () => live.config.approvals, channels, whyNotNow });
  let revision = replicas?.revisionOf(config) ?? 0;
  const gateway: Gateway = new Gateway(built.catalog, {
    log,
    limits,
    tasks: registry,
    approvals,
    audit,
    promoteAfterSeconds,
    promoteWithProgress: config.promoteWithProgress,
    ignoreArguments: config.ignoreArguments,
    shared: replicas?.shared,
    revision,
  });
  live.onReload((next, catalog) => {
    const fleet = services.hosts.fleetOf(next);
    if (fleet) fleet.roles = next.roles;
    revision = replicas?.revisionOf(next) ?? revision + 1;
    gateway.replace(catalog, revision);
    servers.replace(live.catalog.servers);
  });

  const settling = new Settling({ gateway, log, savedDays: limits.savedDays, hasReplicas: replicas !== undefined });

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
    sessions,
    settling,
    servers,
    async close() {
      settling.close();
      live.stop();
      audit.interruptOpenCalls();
      await registry.close();
      await servers.close();
      await stores.close();
      await closeServices(services);
      history?.flush?.();
    },
  };
  return { parts, diagnostics: [...diagnostics, ...built.diagnostics] };
}

export async function checkConfig(
  flags: ConfigFlags,
  options?: OpenOptions,
): Promise<{ config?: Config; catalog?: Catalog; diagnostics: Diagnostic[] }> {
  const sources = new Sources();
  const { config, diagnostics: ofLoad } = loadConfig(flags, options?.env, sources);
  if (!config) return { diagnostics: [...ofLoad] };
  const loaded = { config, diagnostics: ofLoad, sources };
  const { parts, diagnostics } = await assemble(loaded, inMemory(), flags, NO_LOG, options);
  return { config, catalog: parts.catalog, diagnostics };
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

async function start({ config, catalog, live, registry, settling, servers }: OpenGateway, log: Log): Promise<void> {
  const isInstalled = recordFor(config.file) !== undefined;
  // Under an install, the scratch space belongs to a worker.
  if (config.tmpDir && !isInstalled) createScratchSpace(config.tmpDir);
  if (isInstalled) (await import('./profiles/profiles.ts')).keepCopiesFresh(live, log);
  await registry.start();
  settling.begin();
  servers.replace(catalog.servers);
}

/** Throws a UserError that holds every diagnostic if the config has errors. */
export async function openGateway(flags: ConfigFlags, log: Log, options?: OpenOptions): Promise<OpenGateway> {
  const sources = new Sources();
  const { config, diagnostics: ofLoad } = loadConfig(flags, options?.env, sources);
  const loaded = { config: config ?? soundlyLoaded<Config>(config, ofLoad), diagnostics: ofLoad, sources };
  // A config with errors opens nothing. It is still compiled, so that all of its errors are told at once.
  const storage = hasErrors(ofLoad) ? inMemory() : await openStorage(loaded.config, log, options?.env);
  const hasMetrics = loaded.config.transport !== 'stdio';
  try {
    const { parts, diagnostics } = await assemble(loaded, storage, flags, log, { ...options, hasMetrics });
    requireSound(diagnostics);
    logWarnings(diagnostics, log);
    await start(parts, log);
    return parts;
  } catch (error) {
    await storage.stores.close();
    throw error;
  }
}
