import type { Catalog } from '../catalog/catalog.ts';
import type { Config, Diagnostic, Origin } from '../config/types.ts';
import type { Hosts } from '../hosts/hosts.ts';
import { declaredPrompt } from './prompt.ts';
import { declaredResource } from './resources/resource.ts';
import { EntryScope } from './scope.ts';
import { declaredTool } from './tool.ts';

/** The catalog that a config declares, and what is wrong with its entries. */
export async function declaredCatalog(
  config: Config,
  hosts: Hosts,
): Promise<{ catalog: Catalog; diagnostics: Diagnostic[] }> {
  const diagnostics: Diagnostic[] = [];
  const scope = (origin: Origin, label: string) => new EntryScope(config, hosts, origin, label, diagnostics);

  const tools = await Promise.all(
    config.tools.map((entry) => declaredTool(entry, scope(entry.origin, `tool "${entry.name}"`))),
  );
  const resources = config.resources.map((entry) =>
    declaredResource(entry, scope(entry.origin, `resource "${entry.uri}"`)),
  );
  const catalog = {
    name: config.name,
    instructions: config.instructions,
    tools: tools.filter((tool) => tool !== undefined),
    resources: resources.map(({ resource }) => resource).filter((resource) => resource !== undefined),
    sources: resources.map(({ source }) => source).filter((source) => source !== undefined),
    prompts: config.prompts.map((entry) => declaredPrompt(entry, scope(entry.origin, `prompt "${entry.name}"`))),
  };
  return { catalog, diagnostics };
}
