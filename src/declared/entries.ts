import type { Catalog } from '../catalog/catalog.ts';
import type { Config, Diagnostic, Origin } from '../config/types.ts';
import type { Hosts } from '../hosts/hosts.ts';
import type { Confined, Confinement } from './confinement.ts';
import { withConfirmWhen } from './confirm-when.ts';
import { explainingMissedFiles, warnOfPlantedFiles } from './planted-files.ts';
import { declaredPrompt } from './prompt.ts';
import { declaredResource } from './resources/resource.ts';
import { EntryScope } from './scope.ts';
import { declaredTool } from './tool.ts';

/** The catalog that a config declares, and what is wrong with its entries. */
export async function declaredCatalog(
  config: Config,
  hosts: Hosts,
  confinement: Confinement,
): Promise<{ catalog: Catalog; diagnostics: Diagnostic[] }> {
  const diagnostics: Diagnostic[] = [];
  const scope = (entry: Confined & { origin: Origin }, label: string) =>
    new EntryScope(config, hosts, confinement.host(entry, hosts.local), entry.origin, label, diagnostics);

  const tools = await Promise.all(
    config.tools.map(async (entry) => {
      const tool = await declaredTool(entry, scope(entry, `tool "${entry.name}"`));
      if (!tool) return undefined;
      return withConfirmWhen(
        confinement.tool(entry, explainingMissedFiles(tool, entry, config)),
        entry,
        hosts.fleetOf(config),
      );
    }),
  );
  const resources = config.resources.map((entry) =>
    confinement.resource(entry, declaredResource(entry, scope(entry, `resource "${entry.uri}"`))),
  );
  for (const entry of config.tools) warnOfPlantedFiles(entry, scope(entry, `tool "${entry.name}"`));
  for (const entry of config.resources) warnOfPlantedFiles(entry, scope(entry, `resource "${entry.uri}"`));
  const catalog = {
    name: config.name,
    instructions: config.instructions,
    tools: tools.filter((tool) => tool !== undefined),
    resources: resources.map(({ resource }) => resource).filter((resource) => resource !== undefined),
    sources: resources.map(({ source }) => source).filter((source) => source !== undefined),
    prompts: config.prompts.map((entry) => declaredPrompt(entry, scope(entry, `prompt "${entry.name}"`))),
  };
  return { catalog, diagnostics };
}
