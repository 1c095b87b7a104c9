import { resourceTools } from '../builtins/resources/tools.ts';
import type { ResourceReader } from '../builtins/scratch/copy.ts';
import { withToolSearch } from '../builtins/search/tools.ts';
import type { ApprovalChannel } from '../calls/approvals/channel.ts';
import { readOutputTool } from '../calls/tasks/read-output.ts';
import { taskResources } from '../calls/tasks/resources.ts';
import { taskTools } from '../calls/tasks/tools.ts';
import type { Catalog } from '../catalog/catalog.ts';
import type { Caller } from '../catalog/context.ts';
import type { Tool } from '../catalog/tool.ts';
import { reservedNameErrors } from '../config/reserved-names.ts';
import type { Config, Diagnostic } from '../config/types.ts';
import { type Confinement, UNCONFINED } from '../declared/confinement.ts';
import { declaredCatalog } from '../declared/entries.ts';
import { checkSecrets } from '../declared/secrets.ts';
import { SERVICE_CONFIG } from '../install/layout.ts';
import { rememberSecretsAmong } from '../masking/variables.ts';
import { cleanEnvironment } from '../process/environment.ts';
import { isActive } from '../state/task.ts';
import { isRoot } from '../support/account.ts';
import { confine } from './confinement.ts';
import { withOwnChanges } from './recent-changes.ts';
import type { PlannedServer } from './running-servers.ts';
import type { Services } from './services.ts';
import { enabledToolsets } from './toolsets.ts';

export interface BuiltCatalog extends Catalog {
  /** The ways to reach a person that its toolsets bring. */
  readonly approvalChannels?: readonly ApprovalChannel[];
  readonly servers?: readonly PlannedServer[];
  /** Its entries as they are by now, since those of `servers` change while the config stays. */
  latestEntries?(): Pick<Catalog, 'tools' | 'prompts' | 'sources'>;
}

/** The scratch tools name no profile. Under an install they run in the default profile's worker. */
export async function scratchTools(
  config: Config,
  gateway: () => ResourceReader,
  confinement: Confinement,
): Promise<Tool[]> {
  const { tmpDir: root } = config;
  if (!root) return [];
  const tools = (await import('../builtins/scratch/tools.ts')).scratchTools({ root, config, gateway });
  return tools.map((tool) => confinement.tool({ workingDir: root }, tool));
}

/** The built-in tools that belong to no toolset. */
export async function coreTools(
  config: Config,
  { registry, gateway }: Services,
  confinement = UNCONFINED,
): Promise<Tool[]> {
  const { limits } = config;
  const scratch = await scratchTools(config, gateway, confinement);
  // The output of an ordinary call has no task.
  const isRunning = (id: string, caller: Caller) => registry.get(id, caller).then(isActive, () => false);
  const readOutput = readOutputTool(registry.stores.output, limits, isRunning);
  return [
    ...resourceTools(gateway).map((tool): Tool => ({ ...tool, comesWith: 'resources' })),
    ...[...taskTools(registry), readOutput].map((tool): Tool => ({ ...tool, comesWith: 'any role' })),
    ...scratch,
  ];
}

const namesOf = (entries: readonly { name: string }[]) => new Set(entries.map(({ name }) => name));

/** A config that has a tool of one of these names keeps its own. */
async function changeToolsBeside(tools: readonly Tool[], { gateway }: Services): Promise<Tool[]> {
  if (!tools.some(({ journal }) => journal)) return [];
  const { changeTools } = await import('../calls/changes/tools.ts');
  return changeTools(tools, gateway).filter(({ name }) => !namesOf(tools).has(name));
}

/** A server's entry never takes a name from one of ours. */
function withOthers<Entry extends { name: string }>(own: readonly Entry[], others: readonly Entry[]): Entry[] {
  const taken = namesOf(own);
  return [...own, ...others.filter(({ name }) => !taken.has(name))];
}

/** All that a config serves: its own entries, then the built-in ones, then those of other servers. */
export async function buildCatalog(
  config: Config,
  services: Services,
): Promise<{ catalog: BuiltCatalog; diagnostics: Diagnostic[] }> {
  // As under `check --as-service` in CI, where the server's secrets are not.
  const isForAnotherMachine = services.isToBeInstalled && config.file !== SERVICE_CONFIG;
  const ofSecrets = isForAnotherMachine ? [] : checkSecrets(config, config.file === SERVICE_CONFIG && isRoot());
  if (config.builtins.shell) rememberSecretsAmong(cleanEnvironment(config.builtins.shell.options.envVars));
  const ofProfiles: Diagnostic[] = [];
  const confinement = await confine(config, services, ofProfiles);
  const ofHosts: Diagnostic[] = [];
  const hostTools = config.fleet
    ? await (await import('./fleet.ts')).serveFleet(config, config.fleet, services, ofHosts)
    : [];
  const { catalog, diagnostics } = await declaredCatalog(config, services.hosts, confinement);
  const toolsets = await enabledToolsets(config, services, diagnostics, confinement);
  const builtins = [
    ...toolsets.flatMap(({ tools }) => tools),
    ...hostTools,
    ...(await coreTools(config, services, confinement)),
  ];
  const forChanges = await changeToolsBeside([...catalog.tools, ...builtins], services);
  // Whoever can call the notifier can forge a notice.
  const guardNotifier = (tool: Tool) =>
    tool.name === config.approvals.notify ? { ...tool, needsGrantByName: true } : tool;
  const declared = catalog.tools.map((tool) => withOwnChanges(guardNotifier(tool), config, services.gateway));
  const prompts = toolsets.flatMap((toolset) => toolset.prompts ?? []);
  const servers = config.mcpServers?.length
    ? (await import('./mcp-servers.ts')).planServers(config, confinement, services.servers)
    : [];
  function latestEntries() {
    const ofServers = servers.map(({ entries }) => entries());
    const tools = withOthers(
      [...declared, ...builtins, ...forChanges],
      ofServers.flatMap((entries) => entries.tools),
    );
    return {
      tools: withToolSearch(tools, config.deferLoading, services.gateway, config.limits.maxOutputBytes),
      prompts: withOthers(
        [...catalog.prompts, ...prompts],
        ofServers.flatMap((entries) => entries.prompts),
      ),
      sources: [
        ...ofServers.flatMap((entries) => entries.sources),
        ...catalog.sources,
        taskResources(services.registry),
      ],
    };
  }
  return {
    catalog: {
      ...catalog,
      ...latestEntries(),
      ...(servers.length > 0 && { servers, latestEntries, whenListed: () => services.servers?.listing }),
      roles: config.roles,
      selectHosts: (patterns) => services.hosts.fleetOf(config)?.namesOf(patterns) ?? [],
      needsAuth: toolsets.filter(({ needsAuth }) => needsAuth).map(({ name }) => name),
      approvalChannels: toolsets.flatMap(({ approvalChannel }) => approvalChannel ?? []),
    },
    diagnostics: [
      ...diagnostics,
      ...ofSecrets,
      ...ofProfiles,
      ...ofHosts,
      // The loader cannot know a toolset's names, nor which settings are in force after a reload.
      ...reservedNameErrors('tool', config.tools, namesOf(builtins)),
      ...reservedNameErrors('prompt', config.prompts, namesOf(prompts)),
    ],
  };
}
