import { resourceTools } from '../builtins/resources/tools.ts';
import { withToolSearch } from '../builtins/search/tools.ts';
import type { Catalog } from '../catalog/catalog.ts';
import type { Gateway } from '../catalog/gateway.ts';
import type { Tool } from '../catalog/tool.ts';
import { errorAt } from '../config/diagnostics.ts';
import type { Config, Diagnostic } from '../config/types.ts';
import { declaredCatalog } from '../declared/entries.ts';
import type { Runner } from '../process/command.ts';
import { readOutputTool } from '../tasks/read-output.ts';
import type { TaskRegistry } from '../tasks/registry.ts';
import { taskResources } from '../tasks/resources.ts';
import { taskTools } from '../tasks/tools.ts';

/** The parts that last as long as the process, whatever is reloaded. */
export interface Services {
  readonly runner: Runner;
  readonly registry: TaskRegistry;
  readonly gateway: () => Gateway;
}

/** A toolset that is off gives no tools, and imports nothing. */
type Toolset = (config: Config, services: Services) => Tool[] | Promise<Tool[]>;

const TOOLSETS: readonly Toolset[] = [
  (_, { gateway }) => resourceTools(gateway),
  ({ limits }, { registry }) => [...taskTools(registry), readOutputTool(registry, limits)],
  async ({ tmpDir: root, limits }, { gateway }) =>
    root ? (await import('../builtins/scratch/tools.ts')).scratchTools({ root, limits, gateway }) : [],
];

/** All that a config serves: its own entries, then the built-in ones. */
export async function buildCatalog(
  config: Config,
  services: Services,
): Promise<{ catalog: Catalog; diagnostics: Diagnostic[] }> {
  const { catalog, diagnostics } = await declaredCatalog(config, services.runner);
  const builtins = (await Promise.all(TOOLSETS.map((toolset) => toolset(config, services)))).flat();
  // The loader reserves names by the file's settings, which after a reload may not be those in force.
  const clashes = config.tools
    .filter((tool) => builtins.some(({ name }) => name === tool.name))
    .map(({ name, origin }) =>
      errorAt(origin.locate(['name']), `"${name}" is the name of a built-in tool; rename yours`),
    );
  const tools = withToolSearch([...catalog.tools, ...builtins], config.deferLoading, services.gateway);
  return {
    catalog: { ...catalog, tools, sources: [...catalog.sources, taskResources(services.registry)] },
    diagnostics: [...diagnostics, ...clashes],
  };
}
