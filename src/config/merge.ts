import { dirname } from 'node:path';
import { errorAt, formatPlace, warningAt } from './diagnostics.ts';
import { buildPrompt, buildResource, buildTool } from './entries.ts';
import type { Section } from './includes.ts';
import type { Fail } from './parameters.ts';
import { reservedNameErrors } from './reserved-names.ts';
import type { Config, Diagnostic, Origin, PromptConfig, ResourceConfig, ToolConfig } from './types.ts';

function invisibleSpaceWarning({ command = '', origin }: ToolConfig | ResourceConfig): Diagnostic[] {
  const [space] = /[\u00a0\u2000-\u200b\u202f\u3000\ufeff]/.exec(String(command)) ?? [];
  const message = 'a no-break or invisible space does not separate words; type an ordinary space unless it is meant';
  return space ? [warningAt(origin.locate(['command'], space), message)] : [];
}

/** The sound entries of all sections, each name and URI once. Only folders may share a URI. */
export function mergeEntries(
  sections: readonly Section[],
  reservedNames: ReadonlySet<string>,
  diagnostics: Diagnostic[],
): Pick<Config, 'tools' | 'resources' | 'prompts'> {
  const tools = new Map<string, ToolConfig>();
  const prompts = new Map<string, PromptConfig>();
  const resources = new Map<string, ResourceConfig[]>();

  function build<Written, Entry>(
    { tree, path }: Section,
    key: string,
    list: readonly (Written | undefined)[] | undefined,
    builder: (written: Written, origin: Origin, fail: Fail) => Entry,
  ): Entry[] {
    const directory = dirname(tree.source.file);
    return (list ?? []).flatMap((written, index) => {
      if (!written) return [];
      const locate: Origin['locate'] = (below, ...excerpt) => tree.locate([...path, key, index, ...below], ...excerpt);
      const before = diagnostics.length;
      const entry = builder(written, { directory, locate }, (below, message) => {
        diagnostics.push(errorAt(locate(below), message));
      });
      return diagnostics.length === before ? [entry] : [];
    });
  }

  function addNamed<Entry extends ToolConfig | PromptConfig>(kind: string, known: Map<string, Entry>, entry: Entry) {
    const first = known.get(entry.name)?.origin.locate(['name']);
    if (!first) return void known.set(entry.name, entry);
    const message = `a ${kind} named "${entry.name}" is already at ${formatPlace(first)}; rename or remove one`;
    diagnostics.push(errorAt(entry.origin.locate(['name']), message));
  }

  function addTool(tool: ToolConfig) {
    const errors = reservedNameErrors('tool', [tool], reservedNames);
    if (errors.length === 0) addNamed('tool', tools, tool);
    diagnostics.push(...errors);
  }

  function addResource(resource: ResourceConfig) {
    const earlier = resources.get(resource.uri) ?? [];
    const isOtherFolder = ({ directory }: ResourceConfig) => directory && directory !== resource.directory;
    const merged = resource.directory ? earlier.filter(isOtherFolder) : [];
    const first = earlier.find((entry) => !merged.includes(entry))?.origin.locate(['uri']);
    if (first) {
      const message = `resource "${resource.uri}" replaces the one at ${formatPlace(first)}; remove that one`;
      diagnostics.push(warningAt(resource.origin.locate(['uri']), message));
    }
    resources.set(resource.uri, [...merged, resource]);
  }

  for (const section of sections) {
    const { tree, path, entries } = section;
    if (entries.tools?.length && entries.contextItems?.length) {
      const message = '"contextItems" is the older name of "tools"; move its entries there';
      diagnostics.push(errorAt(tree.locateKey([...path, 'contextItems']), message));
    }
    for (const key of ['tools', 'contextItems'] as const) build(section, key, entries[key], buildTool).forEach(addTool);
    build(section, 'resources', entries.resources, buildResource).forEach(addResource);
    for (const prompt of build(section, 'prompts', entries.prompts, buildPrompt)) addNamed('prompt', prompts, prompt);
  }
  diagnostics.push(...[...tools.values(), ...[...resources.values()].flat()].flatMap(invisibleSpaceWarning));
  return { tools: [...tools.values()], resources: [...resources.values()].flat(), prompts: [...prompts.values()] };
}
