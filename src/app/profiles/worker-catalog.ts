import { AsyncLocalStorage } from 'node:async_hooks';
import { tmpdir } from 'node:os';
import type { ResourceReader } from '../../builtins/scratch/copy.ts';
import type { ToolsetServices } from '../../builtins/toolset.ts';
import type { Tool } from '../../catalog/tool.ts';
import { isFullRoot, READING_PROFILE } from '../../config/profiles.ts';
import type { Config, Diagnostic, ProfileConfig, ServerConfig } from '../../config/types.ts';
import type { Confinement, ResourceParts } from '../../declared/confinement.ts';
import { declaredCatalog } from '../../declared/entries.ts';
import { bubblewrapFault, withReadOnlyFiles } from '../../hosts/profile/bubblewrap.ts';
import type { Run } from '../../hosts/profile/worker/run.ts';
import { wrappedHost } from '../../hosts/profile/wrapped-host.ts';
import { writingOnlyTo } from '../../linux/landlock.ts';
import { type Sandbox, sandboxOf } from '../../output/sandbox/sandbox.ts';
import { behind, type Command } from '../../process/command.ts';
import { findProgram } from '../../process/environment.ts';
import { digestOf } from '../../support/digest.ts';
import { scratchTools } from '../catalog.ts';
import { enabledToolsets } from '../toolsets.ts';
import { envVarsOf, profileOf } from './entries.ts';
import { scriptOf } from './judge.ts';
import { resourceName } from './worker-resource.ts';
import { passableVariables } from './worker-tool.ts';

/** What a worker serves: its own profile's entries, each with the digest of its settings. */
export interface WorkerCatalog {
  readonly config: Config;
  readonly profile: ProfileConfig;
  readonly sandbox: Sandbox;
  readonly confinement: Confinement;
  readonly tools: ReadonlyMap<string, { readonly digest: string; readonly tool: Tool }>;
  readonly resources: ReadonlyMap<string, ResourceParts & { readonly digest: string }>;
  readonly servers: ReadonlyMap<string, { readonly digest: string; readonly entry: ServerConfig }>;
  readonly diagnostics: readonly Diagnostic[];
}

/** The request under way: its variables, and its call for the tools that ask the gateway for resources. */
export const currentRequest = new AsyncLocalStorage<{ variables: Record<string, string>; run?: Run }>();

function askGateway<Answer>(uri?: string): Promise<Answer> {
  const run = currentRequest.getStore()?.run;
  if (!run) throw new Error('Only a call can ask the gateway.');
  return run.ask({ type: 'question', uri });
}

const resourcesOfGateway: ResourceReader = {
  readResource: (uri) => askGateway(uri),
  async *eachResource() {
    for (const uri of await askGateway<string[]>()) yield { uri };
  },
};

/** The unit's MemoryMax needs a memory controller, which a container may lack. This holds each process without one. */
function withMemoryLimit(command: Command, { memoryMax }: ProfileConfig): Command {
  if (memoryMax === undefined) return command;
  return behind([findProgram('prlimit') ?? 'prlimit', `--data=${memoryMax}`, '--'], command);
}

/** A worker's mounts are fixed, so a preview loses the right to write by way of Landlock. */
function underLandlock(command: Command): Command {
  const perl = findProgram('perl');
  return perl ? behind(writingOnlyTo(perl, ['/dev', '/tmp', tmpdir()]), command) : command;
}

/** Landlock also hides which files other processes hold, which a repair's preview tells. Root can mount instead. */
async function previewConfinement({ tools }: Config, profile: ProfileConfig): Promise<(command: Command) => Command> {
  const canMount = isFullRoot(profile) && tools.some(({ preview }) => preview) && !(await bubblewrapFault());
  return canMount ? withReadOnlyFiles : underLandlock;
}

export async function workerCatalog(
  config: Config,
  profile: ProfileConfig,
  services: ToolsetServices,
): Promise<WorkerCatalog> {
  const sandbox = sandboxOf(profile, 'worker');
  const forReading = await previewConfinement(config, profile);
  const tools = new Map<string, { digest: string; tool: Tool }>();
  const resources = new Map<string, ResourceParts & { digest: string }>();
  const confinement: Confinement = {
    readsElsewhere: profile.name !== READING_PROFILE,
    host(entry, local) {
      // The worker's own value of a variable outranks the gateway's.
      const wrap = (given: Command, readsOnly = false) => {
        const command = readsOnly ? forReading(given) : given;
        const names = [...envVarsOf(entry, config), ...(entry.secrets ?? [])];
        const passed = passableVariables(names, currentRequest.getStore()?.variables ?? {});
        return withMemoryLimit({ ...command, env: { TMPDIR: tmpdir(), ...passed, ...command.env } }, profile);
      };
      return wrappedHost(local, { sandbox, written: scriptOf(entry), wrap });
    },
    tool(entry, tool) {
      // The shell toolset is in two workers' copies, and each serves only its own tool of it.
      if (profileOf(entry, config.profiles) === profile) tools.set(tool.name, { digest: digestOf(entry), tool });
      return tool;
    },
    resource(entry, parts) {
      resources.set(resourceName(entry), { ...parts, digest: digestOf(entry) });
      return parts;
    },
    server: () => ({
      wrap: (command) => withMemoryLimit({ ...command, env: { TMPDIR: tmpdir(), ...command.env } }, profile),
    }),
  };
  const { diagnostics } = await declaredCatalog(config, services.hosts, confinement);
  await enabledToolsets(config, services, diagnostics, confinement);
  if (profile.name === 'default') await scratchTools(config, () => resourcesOfGateway, confinement);
  const servers = new Map(config.mcpServers?.map((entry) => [entry.name, { entry, digest: digestOf(entry) }]));
  return { config, profile, sandbox, confinement, tools, resources, servers, diagnostics };
}
