// A pack is a file of tools that ships with sysgate, in the format of an included file.

import { dirname } from 'node:path';
import { didYouMean } from '../support/nearest.ts';
import { packagedPath } from '../support/package.ts';
import { errorAt, warningAt } from './diagnostics.ts';
import { type ConfigFile, readConfigFile } from './file.ts';
import { collectSections } from './includes.ts';
import { mergeEntries } from './merge.ts';
import { absolutePaths } from './paths.ts';
import type { Sources } from './sources.ts';
import type { Diagnostic, Origin, ToolConfig } from './types.ts';
import type { WrittenPack } from './written.ts';

export const PACK_NAMES = ['troubleshoot', 'repair', 'packages', 'nginx', 'postgres'];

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
  const folders = under && absolutePaths(entry.directory, under);
  const parameters = tool.parameters.map((parameter) =>
    folders && parameter.under ? { ...parameter, under: folders } : parameter,
  );
  // So that no hint names a file which would be refused.
  const env = folders ? { ...tool.env, SYSGATE_UNDER: [folders].flat().join('\n') } : tool.env;
  return { ...tool, ...passedOn, isFromPack: true, parameters, env, origin: { ...tool.origin, locate } };
}

/** A tool that is served both on this machine and on hosts needs a second name. Its hints use the same suffix. */
function renamed(tool: ToolConfig): ToolConfig {
  const suffix = tool.hosts ? 'OnHosts' : 'Here';
  return { ...tool, name: tool.name + suffix, env: { ...tool.env, SYSGATE_TOOL_SUFFIX: suffix } };
}

/** What an entry adds to the tools that are served already. */
function addedBy(offered: readonly ToolConfig[], served: ReadonlyMap<string, ToolConfig>): ToolConfig[] {
  const isNew = ({ name }: ToolConfig) => !served.has(name);
  if (offered.some(isNew)) return offered.filter(isNew);
  const runsElsewhere = ({ name, hosts }: ToolConfig) => {
    const earlier = served.get(name);
    return earlier?.isFromPack && Boolean(earlier.hosts) !== Boolean(hosts);
  };
  return offered.filter(runsElsewhere).map(renamed).filter(isNew);
}

/** The config's own tools, then those of its packs. Of two tools with one name, the earlier stands. */
export function withPacks(
  own: readonly ToolConfig[],
  { tree, data }: ConfigFile,
  sources: Sources,
  diagnostics: Diagnostic[],
): ToolConfig[] {
  const tools = new Map(own.map((tool) => [tool.name, tool]));
  const read = new Map<string, readonly ToolConfig[]>();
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
    if (!read.has(pack.name)) read.set(pack.name, readPack(pack.name, sources, diagnostics));
    const chosen = chosenTools(read.get(pack.name) ?? [], pack, entry, diagnostics);
    const offered = chosen.map((tool) => adapted(tool, pack, entry));
    const added = addedBy(offered, tools);
    for (const tool of added) tools.set(tool.name, tool);
    if (offered.length > 0 && added.length === 0) {
      const message = `this entry adds nothing, since each of its tools is served already; put all of the ${pack.name} pack's hosts in one entry, or give the entries different "tools"`;
      diagnostics.push(warningAt(entry.locate([]), message));
    }
  });
  return [...tools.values()];
}
