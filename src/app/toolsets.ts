import type { Toolset, ToolsetParts, ToolsetServices } from '../builtins/toolset.ts';
import { mayChange, type Tool } from '../catalog/tool.ts';
import { TOOLSET_NAMES } from '../config/builtins.ts';
import { errorAt, warningAt } from '../config/diagnostics.ts';
import { PROFILED_TOOLSETS, readingEntry } from '../config/profiles.ts';
import type { Config, Diagnostic, ToolsetConfig, ToolsetName, ToolsetOptions } from '../config/types.ts';
import { type Confinement, UNCONFINED } from '../declared/confinement.ts';
import { didYouMean } from '../support/nearest.ts';
import { localCaller } from './local-caller.ts';

// A toolset that is off is never imported.
const IMPORTS: { [Name in ToolsetName]: () => Promise<{ toolset: Toolset<ToolsetOptions[Name]> }> } = {
  systemd: () => import('../builtins/systemd/index.ts'),
  shell: () => import('../builtins/shell/index.ts'),
  files: () => import('../builtins/files/index.ts'),
  dialogs: () => import('../builtins/dialogs/index.ts'),
  sudo: () => import('../builtins/sudo/index.ts'),
  desktop: () => import('../builtins/desktop/index.ts'),
};

/** What takes a toolset's place when it has `hosts`. */
const ON_HOSTS: Partial<typeof IMPORTS> = {
  systemd: () => import('../builtins/systemd/on-hosts.ts'),
  shell: () => import('../builtins/shell/on-hosts.ts'),
};

/** A toolset with its settings, unless it is off. */
export async function openToolset<Name extends ToolsetName>(
  name: Name,
  config: Config,
  services: ToolsetServices,
  confinement = UNCONFINED,
) {
  const entry: ToolsetConfig<Name> | undefined = (config.builtins as { [N in ToolsetName]?: ToolsetConfig<N> })[name];
  if (!entry) return undefined;
  const load: (typeof IMPORTS)[Name] = (entry.hosts && ON_HOSTS[name]) || IMPORTS[name];
  const { toolset } = await load();
  if (entry.whereAvailable && toolset.isAvailable?.() === false) return undefined;
  const confined = PROFILED_TOOLSETS.some((other) => other === name) ? confinement : UNCONFINED;
  const host = confined.host(entry, services.hosts.local);
  const runner = host === services.hosts.local ? services.runner : host.runnerFor(localCaller());
  const context = {
    ...services,
    host,
    runner,
    options: entry.options,
    config,
    readsElsewhere: confined.readsElsewhere,
  };
  return {
    name,
    entry,
    create: () => toolset.create(context),
    confine: (tool: Tool) => confined.tool((tool.name === 'shell_read' && readingEntry(config)) || entry, tool),
    unservable: (await toolset.unservable?.(context)) ?? {},
    diagnose: (signal: AbortSignal) => toolset.diagnose(context, signal),
  };
}

/** Under `confirm`, it stands for every call that may change something. */
const CHANGES = 'changes';

/** A mistyped name under `confirm` would leave a tool unguarded, so it is an error. */
function unknownNames(toolset: string, entry: ToolsetConfig<ToolsetName>, tools: readonly Tool[]): Diagnostic[] {
  // Its hosts are wrong, which has been reported.
  if (entry.hosts && tools.length === 0) return [];
  const known = tools.map(({ name }) => name);
  return (['tools', 'confirm'] as const).flatMap((key) => {
    const names = entry[key];
    return (typeof names === 'object' ? names : []).flatMap((name, index) => {
      const words = key === 'confirm' ? [...known, CHANGES] : known;
      if (name === undefined || words.includes(name)) return [];
      const hint = didYouMean(name, words) || ` With these options it has ${known.join(', ')}.`;
      return errorAt(entry.origin.locate([key, index]), `the ${toolset} toolset has no tool "${name}".${hint}`);
    });
  });
}

function guarded(tool: Tool, { confirm = false }: ToolsetConfig<ToolsetName>): Tool {
  const named = [confirm].flat();
  if (confirm === true || named.includes(tool.name)) return { ...tool, confirm: true };
  if (!named.includes(CHANGES) || !mayChange(tool)) return tool;
  return { ...tool, confirm: true, confirmWhen: (args) => mayChange(tool, args) };
}

const exposed = (tools: readonly Tool[], entry: ToolsetConfig<ToolsetName>): Tool[] =>
  tools.filter(({ name }) => entry.tools?.includes(name) ?? true).map((tool) => guarded(tool, entry));

/** What the toolsets that are on add to the catalog. */
export async function enabledToolsets(
  config: Config,
  services: ToolsetServices,
  diagnostics: Diagnostic[],
  confinement: Confinement,
): Promise<(ToolsetParts & { name: ToolsetName; needsAuth: boolean })[]> {
  const toolsets = await Promise.all(TOOLSET_NAMES.map((name) => openToolset(name, config, services, confinement)));
  return toolsets
    .filter((toolset) => toolset !== undefined)
    .map(({ name, entry, create, confine, unservable }) => {
      const parts = create();
      diagnostics.push(...unknownNames(name, entry, parts.tools));
      for (const [tool, cause] of Object.entries(unservable)) {
        diagnostics.push(warningAt(entry.origin.locate([]), `${tool} is left out: ${cause}`));
      }
      const servable = parts.tools.filter((tool) => !Object.hasOwn(unservable, tool.name));
      const tools = exposed(servable, entry).map(confine);
      const needsAuth = name !== 'systemd' || tools.some(({ annotations }) => !annotations?.readOnlyHint);
      return { ...parts, name, tools, needsAuth };
    });
}
