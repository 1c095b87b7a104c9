// `sysgate worker PROFILE`, which systemd starts with that profile's rights.

import { statSync } from 'node:fs';
import type { ToolsetServices } from '../../builtins/toolset.ts';
import type { Tool, ToolContext } from '../../catalog/tool.ts';
import type { Named, Passed, Request, RunRequest, WorkersEnd } from '../../hosts/profile/wire.ts';
import { Run } from '../../hosts/profile/worker/run.ts';
import { WorkerServer } from '../../hosts/profile/worker/server.ts';
import { readCopy } from '../../install/copies.ts';
import { copyOf } from '../../install/layout.ts';
import { rightsDigest } from '../../install/needs.ts';
import { rememberFingerprints } from '../../masking/fingerprints.ts';
import { rememberSecrets } from '../../masking/known.ts';
import { rememberSecretsAmong } from '../../masking/variables.ts';
import { messageOf, UserError } from '../../support/errors.ts';
import { toolsetServices } from '../services.ts';
import { examineWorker } from './examine.ts';
import { currentRequest, type WorkerCatalog, workerCatalog } from './worker-catalog.ts';
import { checkValue, examineCall, explain, runTool, serveResource } from './worker-requests.ts';
import { passableVariables } from './worker-tool.ts';

/** The worker's copy of the config is not the gateway's, which a renewal may mend. */
class Stale extends UserError {}

/** A request that has passed its checks. It starts only after the gateway has been told that it is accepted. */
type Work = (wire: WorkersEnd) => Promise<unknown>;

const answering =
  (find: (signal: AbortSignal) => Promise<unknown>, describe: (error: unknown) => string = messageOf): Work =>
  async (wire) => {
    const gone = new AbortController();
    void wire.closed.then(() => gone.abort());
    await find(gone.signal).then(
      (value) => wire.send({ type: 'done', value }),
      (error) => wire.send({ type: 'failed', message: describe(error) }),
    );
  };

/** Gives the commands that `work` starts what the gateway has passed on, and masks it from now on. */
function withPassed<T>({ variables = {}, secrets = {}, fingerprints }: Passed, work: () => T, run?: Run): T {
  rememberSecrets(Object.values(secrets));
  rememberSecretsAmong(variables);
  if (fingerprints) rememberFingerprints(fingerprints);
  return currentRequest.run({ variables: { ...variables, ...secrets }, run }, work);
}

class Worker {
  readonly server = new WorkerServer((request, wire) => this.#serve(request, wire));
  #services: ToolsetServices | undefined;
  #loaded: { stamp: string; catalog: Promise<WorkerCatalog> } | undefined;

  constructor(private readonly name: string) {}

  async #serve(request: Request, wire: WorkersEnd): Promise<void> {
    let work: Work;
    try {
      work = await this.#prepare(request);
    } catch (error) {
      return void wire.send({ type: error instanceof Stale ? 'stale' : 'failed', message: messageOf(error) });
    }
    // A gateway that has given up on the request reports that nothing was run.
    if (await wire.send({ type: 'accepted' })) await work(wire);
  }

  async #prepare(request: Request): Promise<Work> {
    if (request.op === 'attach') {
      const run = this.server.runs.get(request.id);
      if (!run) throw new UserError(`The worker of the profile "${this.name}" has stopped since.`);
      return (wire) => run.report(wire, request.keptBytes);
    }
    const catalog = await this.#catalog();
    switch (request.op) {
      case 'examine':
        return answering((signal) => examineWorker(catalog, this.#servicesFor(catalog), signal));
      case 'run':
        return this.#prepareRun(request, catalog);
      case 'server': {
        const { entry } = this.#entry(catalog.servers, request);
        const variables = passableVariables([...entry.envVars, ...entry.secrets], request.variables);
        const { runForGateway } = await import('../../upstream/program.ts');
        return (wire) => runForGateway(entry, catalog.confinement.server(entry), variables, wire);
      }
      case 'check': {
        const { tool } = this.#entry(catalog.tools, request);
        return answering(() => checkValue(tool, request.parameter, request.value));
      }
      case 'beforeApproval': {
        const { args, caller } = request;
        const tool = this.#tool(catalog.tools, request);
        const describe = (error: unknown) => explain(error, catalog.sandbox);
        return answering((signal) => withPassed(request, () => examineCall(tool, args, { caller, signal })), describe);
      }
      case 'settle': {
        const { journal } = this.#tool(catalog.tools, request);
        return answering(() => withPassed(request, async () => journal?.settle(request.id)));
      }
      default: {
        const parts = this.#entry(catalog.resources, request);
        const describe = (error: unknown) => explain(error, catalog.sandbox);
        return answering((signal) => serveResource(parts, request, signal), describe);
      }
    }
  }

  #prepareRun(request: RunRequest, { tools, config, sandbox }: WorkerCatalog): Work {
    const tool = this.#tool(tools, request);
    if (this.server.runs.has(request.id)) throw new UserError('This call has been started already.');
    return (wire) => {
      const run = new Run(request, config.limits.maxKeptOutputBytes);
      const work = (context: ToolContext) =>
        withPassed(request, () => runTool(tool, request.args, context), run).catch((error) => explain(error, sandbox));
      this.server.add(request.id, run);
      const reporting = run.report(wire);
      void run.carryOut(work);
      return reporting;
    };
  }

  #tool(tools: WorkerCatalog['tools'], named: Named): Tool {
    const { tool } = this.#entry(tools, named);
    const wanted = named.isUndo ? tool.journal?.undo : tool;
    if (!wanted) throw new UserError(`${named.name} has no undo. Nothing was run.`);
    return wanted;
  }

  #entry<Entry extends { digest: string }>(entries: ReadonlyMap<string, Entry>, { name, digest }: Named): Entry {
    const entry = entries.get(name);
    if (!entry)
      throw new Stale(`The profile "${this.name}" has no ${JSON.stringify(name)} in the config. Nothing was run.`);
    if (entry.digest === digest) return entry;
    throw new Stale(`${name} has changed in the config. Nothing was run. Try again once the gateway has reloaded.`);
  }

  #servicesFor({ config }: Pick<WorkerCatalog, 'config'>): ToolsetServices {
    this.#services ??= toolsetServices(config.limits);
    return this.#services;
  }

  /** Compiled anew whenever the copy has been replaced. */
  #catalog(): Promise<WorkerCatalog> {
    const stats = statSync(copyOf(this.name), { throwIfNoEntry: false });
    if (!stats) throw new Stale(`The profile "${this.name}" has no copy of the config. Nothing was run.`);
    const stamp = `${stats.ino} ${stats.ctimeMs}`;
    if (this.#loaded?.stamp !== stamp) this.#loaded = { stamp, catalog: this.#compile() };
    return this.#loaded.catalog;
  }

  async #compile(): Promise<WorkerCatalog> {
    const config = readCopy(this.name);
    const profile = config.profiles[this.name];
    if (profile && rightsDigest(profile) === process.env.SYSGATE_RIGHTS) {
      return workerCatalog(config, profile, this.#servicesFor({ config }));
    }
    const waiting =
      this.server.runs.size > 0
        ? ' If that is done, its worker is still finishing calls with the old rights: wait for them, or cancel them.'
        : '';
    throw new Stale(
      `The profile "${this.name}" has changed, so nothing was run. Run "sysgate install" to apply it.${waiting}`,
    );
  }
}

export function work(profile: string): void {
  if (process.env.LISTEN_PID !== String(process.pid)) {
    throw new UserError('Only systemd starts a worker. "sysgate install" sets that up.');
  }
  new Worker(profile).server.listen();
}
