import { statSync } from 'node:fs';
import { type Access, narrowedAccess, showsCallers } from '../config/current-access.ts';
import { ConfigError, formatPlace } from '../config/diagnostics.ts';
import { leadsInto } from '../config/paths.ts';
import { keepFixedSettings } from '../config/restart.ts';
import { Sources } from '../config/sources.ts';
import type { Config, ConfigHealth, Diagnostic, LoadedConfig } from '../config/types.ts';
import { findWriter } from '../linux/files/writers.ts';
import { messageOf, UserError } from '../support/errors.ts';
import type { Log } from '../support/log.ts';
import type { BuiltCatalog } from './catalog.ts';
import { filesCutShort, unfinishedTool } from './cut-files.ts';
import { logWarnings, oneLineEach, requireSound } from './diagnostics.ts';
import { watchRevocations } from './revocation.ts';
import { type Suspension, suspended, suspensionOf } from './suspension.ts';

const POLL_MS = 500;
/** A poll that takes long, as with a wide glob, is followed by a rest this many times longer. */
const REST_PER_POLL = 20;
const MAX_REST_MS = 10_000;
/** Requests this close together make one reload. */
const GATHER_MS = 200;

interface Loaded {
  readonly config: Config;
  readonly catalog: BuiltCatalog;
  readonly sources: Sources;
  readonly warnings?: readonly string[];
  readonly suspension?: Suspension;
  /** Revoked access has been taken from it ahead of a reload. */
  readonly isNarrowed?: boolean;
}

interface Options {
  readonly log: Log;
  load(sources: Sources): LoadedConfig;
  compile(config: Config): Promise<{ catalog: BuiltCatalog; diagnostics: readonly Diagnostic[] }>;
}

type Cause = 'request' | 'change';

const entryCount = ({ tools, resources, prompts, mcpServers = [] }: Config) =>
  tools.length + resources.length + prompts.length + mcpServers.length;

const meaning = ({ config, sources }: Loaded) => JSON.stringify([config, sources.scriptStamps]);

/** Why a sound config should still not replace the running one. */
function objection(old: Loaded, next: Loaded, cause: Cause): string | undefined {
  const emptied = next.sources.emptiedSince(old.sources);
  if (emptied) return `${emptied} is now empty or missing. If that is meant, take it out of the config.`;
  if (cause === 'request') return undefined;
  if (entryCount(next.config) === 0 && entryCount(old.config) > 0) {
    return 'The config now declares nothing, as if half written. If that is meant, send SIGHUP.';
  }
  const { tmpDir } = old.config;
  const exposed = tmpDir && [...old.sources.files, ...next.sources.files].find((file) => leadsInto(tmpDir, file));
  return exposed && `${exposed} is in the scratch space, where a model can write. Move it out, or send SIGHUP.`;
}

function placeOf(error: unknown, file: string): string {
  const diagnostics = error instanceof ConfigError ? error.diagnostics : [];
  const place = diagnostics.find((diagnostic) => diagnostic.severity === 'error' && diagnostic.place)?.place;
  return place ? formatPlace(place) : file;
}

/** The config in force, and the one queue through which it is replaced. */
export class LiveConfig {
  #current: Loaded;
  /** The files that the latest load read, even if it failed. So a bad edit is reported once, and its fix is noticed. */
  #watched: Sources;
  #queue: Promise<unknown> = Promise.resolve();
  #failedReload: ConfigHealth['failedReload'];
  /** A file that was not loaded because a program was still writing it. Closing it changes nothing that a poll sees. */
  #openFile: string | undefined;
  #requested = false;
  #stopped = false;
  #vet: ((next: Loaded) => void) | undefined;
  readonly #listeners = new Set<(config: Config, catalog: BuiltCatalog) => void>();

  constructor(
    first: Loaded,
    private readonly options: Options,
  ) {
    this.#current = first;
    this.#watched = first.sources;
  }

  get config(): Config {
    return this.#current.config;
  }

  get catalog(): BuiltCatalog {
    return this.#current.catalog;
  }

  /** The catalog as clients get it now. */
  get served(): BuiltCatalog {
    const { catalog, suspension } = this.#current;
    const latest = { ...catalog, ...catalog.latestEntries?.() };
    return suspension ? suspended(latest, suspension) : latest;
  }

  /** Present while the files on disk do not load. Nothing may be approved then. */
  get suspension(): Suspension | undefined {
    return this.#current.suspension;
  }

  get health(): ConfigHealth {
    return { warnings: this.#current.warnings ?? [], failedReload: this.#failedReload };
  }

  /** Listeners run in the same turn as the swap, so that no request sees half of it. */
  onReload(listener: (config: Config, catalog: BuiltCatalog) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** `vet` sees each config just before it would take over, and throws to keep it out. */
  vetReloads(vet: (next: Loaded) => void): void {
    this.#vet = vet;
  }

  /** Reloads soon, whether or not a file has changed. */
  requestReload(): void {
    if (this.#requested) return;
    this.#requested = true;
    const start = () => {
      this.#requested = false;
      return this.#reload('request');
    };
    setTimeout(() => this.#enqueue(start), GATHER_MS).unref();
  }

  /** Reloads when the files have changed and then held still. Unlike inotify, polling sees through links and mounts. */
  watch(): void {
    let previous: string | undefined;
    const poll = async () => {
      const started = performance.now();
      const now = await this.#watched.look().catch(() => this.#watched.asLoaded);
      const rest = Math.min(MAX_REST_MS, Math.max(POLL_MS, (performance.now() - started) * REST_PER_POLL));
      const isClosedNow = this.#openFile !== undefined && !(await findWriter(this.#openFile));
      if (isClosedNow || (now !== this.#watched.asLoaded && now === previous)) await this.#reload('change');
      previous = now;
      schedule(rest);
    };
    const schedule = (delay: number) => setTimeout(() => this.#enqueue(poll), delay).unref();
    schedule(POLL_MS);
    void watchRevocations(
      {
        config: () => this.config,
        isStopped: () => this.#stopped,
        reload: () => this.#enqueue(() => this.#reloadIfChanged()),
        narrow: (access) => this.#narrow(access),
      },
      this.options.log,
    );
  }

  stop(): void {
    this.#stopped = true;
  }

  #enqueue(step: () => Promise<void>): Promise<unknown> {
    this.#queue = this.#queue.then(() => (this.#stopped ? undefined : step()));
    return this.#queue;
  }

  #swap(next: Loaded): void {
    this.#current = next;
    const { served } = this;
    for (const listener of this.#listeners) listener(next.config, served);
  }

  #narrow(access: Access): void {
    const { config, catalog } = this.#current;
    const narrowed = { config: { ...config, ...access }, catalog: { ...catalog, roles: access.roles } };
    this.#swap({ ...this.#current, ...narrowed, isNarrowed: true });
    this.options.log.warn({ config: config.file }, 'Took away the access that the files no longer grant');
  }

  async #reloadIfChanged(): Promise<void> {
    const now = await this.#watched.look().catch(() => undefined);
    if (now !== this.#watched.asLoaded) await this.#reload('change');
  }

  async #reload(cause: Cause): Promise<void> {
    const { log, load } = this.options;
    const { file } = this.config;
    let loaded: LoadedConfig | undefined;
    try {
      if (cause === 'request' && statSync(file, { throwIfNoEntry: false })?.isFile() === false) {
        return log.error({}, `Not reloaded: ${file} is not a regular file, so it cannot be read again.`);
      }
      const sources = new Sources();
      this.#watched = sources;
      this.#openFile = undefined;
      loaded = load(sources);
      const next = await this.#prepare(loaded, sources, cause);
      if (!next || this.#stopped) return;
      this.#vet?.(next);
      this.#swap(next);
      this.#failedReload = undefined;
      log.info({ config: next.config.file, cause }, 'Reloaded');
    } catch (error) {
      this.#failedReload = { time: new Date(), message: messageOf(error) };
      const fields = error instanceof UserError ? {} : { err: error };
      this.#suspend(placeOf(error, file), loaded);
      log.error(fields, `Not reloaded; until this is mended, only read-only tools are served. ${messageOf(error)}`);
    }
  }

  #suspend(place: string, loaded: LoadedConfig | undefined): void {
    const access = narrowedAccess(this.config, new Sources());
    if (access) this.#narrow(access);
    const { config, sources } = this.#current;
    const legible = loaded?.config ?? loaded?.guess?.();
    // Text that is not YAML, and in which no entry can be found, says nothing about the entries.
    const showsEntries = loaded?.config !== undefined || (legible !== undefined && entryCount(legible) > 0);
    const suspension = suspensionOf(config, {
      place,
      legible: showsEntries ? legible : undefined,
      showsCallers: showsCallers(config, legible),
      hasInventoryChanged: sources.haveOtherInputsChanged(),
    });
    this.#swap({ ...this.#current, suspension });
  }

  /** The next config and catalog, or nothing where there is no call for a swap. */
  async #prepare(loaded: LoadedConfig, sources: Sources, cause: Cause): Promise<Loaded | undefined> {
    const { log, compile } = this.options;
    const old = this.#current;
    if (!loaded.config) return void requireSound(loaded.diagnostics);
    const { config, needRestart } = keepFixedSettings(old.config, loaded.config);
    const compiled = await compile(config);
    // A file was written to meanwhile. The next poll takes it up.
    if ((await sources.look()) !== sources.asLoaded) return undefined;

    const diagnostics = [...loaded.diagnostics, ...compiled.diagnostics];
    requireSound(diagnostics);
    const restarts = needRestart.map((setting) => `${setting} needs a restart, and keeps its old value`);
    const warnings = [...oneLineEach(diagnostics), ...restarts];
    const next = { config, catalog: compiled.catalog, sources, warnings };
    const reason = objection(old, next, cause);
    if (reason) throw new UserError(reason);
    requireSound(filesCutShort(old.sources, sources));
    const unfinished = cause === 'change' ? await unfinishedTool(old, next) : undefined;
    this.#openFile = unfinished?.openFile;
    if (unfinished) requireSound([unfinished.error]);
    logWarnings(diagnostics, log);
    for (const [index, message] of restarts.entries()) log.warn({ setting: needRestart[index] }, message);
    const isStandIn = this.suspension !== undefined || this.#current.isNarrowed;
    if (cause === 'request' || isStandIn || meaning(next) !== meaning(this.#current)) return next;
    this.#current = { ...this.#current, sources, warnings };
    log.info({ config: config.file }, 'Read the config again; nothing to swap');
    return undefined;
  }
}
