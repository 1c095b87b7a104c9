// A pack is a file of tools that ships with sysgate, in the format of an included file.

import { dirname } from 'node:path';
import { didYouMean } from '../support/nearest.ts';
import { packagedPath } from '../support/package.ts';
import { errorAt } from './diagnostics.ts';
import { type ConfigFile, readConfigFile } from './file.ts';
import { collectSections } from './includes.ts';
import { mergeEntries } from './merge.ts';
import { absolutePaths } from './paths.ts';
import type { Sources } from './sources.ts';
import type { Diagnostic, Origin, ToolConfig } from './types.ts';
import type { WrittenPack } from './written.ts';

export const PACK_NAMES = ['troubleshoot', 'packages', 'nginx', 'postgres'];

function readPack(name: string, sources: Sources, diagnostics: Diagnostic[]): readonly ToolConfig[] {
  const path = packagedPath(`config/packs/${name}.yaml`);
  sources.addFile(path);
  const file = readConfigFile(path, 'included', diagnostics);
  return file ? mergeEntries(collectSections(file, sources, diagnostics), new Set(), diagnostics).tools : [];
}

function chosenTools(
  all: readonly ToolConfig[],
  { name, tools: wanted }: WrittenPack,
  entry: Origin,
  diagnostics: Diagnostic[],
): readonly ToolConfig[] {
  const known = all.map((tool) => tool.name);
  wanted?.forEach((tool, index) => {
    if (known.includes(tool)) return;
    const hint = didYouMean(tool, known) || ` It has ${known.join(', ')}.`;
    diagnostics.push(errorAt(entry.locate(['tools', index]), `the ${name} pack has no tool "${tool}".${hint}`));
  });
  return all.filter((tool) => wanted?.includes(tool.name) ?? true);
}

/** The tool with what its pack's entry adds. A fault in one of those keys is shown where the user wrote it. */
function adapted(tool: ToolConfig, { name: _, tools: __, under, ...passedOn }: WrittenPack, entry: Origin): ToolConfig {
  const locate: Origin['locate'] = (path, excerpt) =>
    (String(path[0]) in passedOn ? entry : tool.origin).locate(path, excerpt);
  const parameters = tool.parameters.map((parameter) =>
    under && parameter.under ? { ...parameter, under: absolutePaths(entry.directory, under) } : parameter,
  );
  return { ...tool, ...passedOn, isFromPack: true, parameters, origin: { ...tool.origin, locate } };
}

/** The config's own tools, then those of its packs. Of two tools with one name, the earlier stands. */
export function withPacks(
  own: readonly ToolConfig[],
  { tree, data }: ConfigFile,
  sources: Sources,
  diagnostics: Diagnostic[],
): ToolConfig[] {
  const tools = new Map(own.map((tool) => [tool.name, tool]));
  data.spec?.packs?.forEach((written, index) => {
    if (written === undefined) return;
    const pack = typeof written === 'string' ? { name: written } : written;
    const entry: Origin = {
      directory: dirname(tree.source.file),
      locate: (below) => tree.locate(['spec', 'packs', index, ...below]),
    };
    if (!PACK_NAMES.includes(pack.name)) {
      const hint = didYouMean(pack.name, PACK_NAMES) || ` The packs are ${PACK_NAMES.join(', ')}.`;
      diagnostics.push(errorAt(entry.locate(['name']), `there is no pack "${pack.name}".${hint}`));
      return;
    }
    for (const tool of chosenTools(readPack(pack.name, sources, diagnostics), pack, entry, diagnostics)) {
      if (!tools.has(tool.name)) tools.set(tool.name, adapted(tool, pack, entry));
    }
  });
  return [...tools.values()];
}
