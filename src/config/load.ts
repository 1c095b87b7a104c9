import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { packagedPath } from '../support/package.ts';
import { resolveAccess } from './access.ts';
import { inOrder } from './diagnostics.ts';
import { type ConfigFile, readConfigFile, readDespiteErrors } from './file.ts';
import { misplacedEntries, resolveFleet } from './hosts.ts';
import { collectSections } from './includes.ts';
import { laterTrouble } from './later-trouble.ts';
import { resolveServers } from './mcp-servers.ts';
import { mergeEntries } from './merge.ts';
import { withPacks } from './packs.ts';
import { absolutePath } from './paths.ts';
import { unknownProfiles } from './profiles.ts';
import { reservedToolNames } from './reserved-names.ts';
import { resolveSecrets, unknownSecrets } from './secrets.ts';
import { resolveSettings } from './settings.ts';
import { withSourceFiles } from './source-files.ts';
import { Sources } from './sources.ts';
import { resolveStore } from './store.ts';
import { checkSupervision } from './supervision.ts';
import type { Config, ConfigFlags, Diagnostic, LoadedConfig } from './types.ts';

const DEFAULT_FILES = ['sysgate.yaml', 'simple-mcp.yaml'];

function chooseFile(flags: ConfigFlags, env: NodeJS.ProcessEnv): string {
  const named = flags.config ?? (env.SYSGATE_CONFIG || DEFAULT_FILES.find((file) => existsSync(file)));
  return named === undefined ? packagedPath('config/default.yaml') : absolutePath('.', named);
}

function deepFreeze<Value>(value: Value): Value {
  if (typeof value === 'object' && value !== null) Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}

/**
 * Finds, reads and checks the config. Faults come back as diagnostics, as many as one run can find.
 * `sources` learns which files were read.
 */
export function loadConfig(
  flags: ConfigFlags,
  env: NodeJS.ProcessEnv = process.env,
  sources = new Sources(),
): LoadedConfig {
  const diagnostics: Diagnostic[] = [];
  const file = chooseFile(flags, env);
  sources.addFile(file);
  const mayBeInclude = flags.mayBeInclude && !DEFAULT_FILES.includes(basename(file));
  const main = readConfigFile(file, mayBeInclude ? 'either' : 'main', diagnostics);
  const resolve = (read: ConfigFile) => resolveConfig(read, { ...flags, mayBeInclude }, env, sources, diagnostics);
  if (main) return { config: resolve(main), diagnostics: inOrder(diagnostics) };
  if (!existsSync(file)) return { diagnostics };
  function guess(): Config | undefined {
    const legible = readDespiteErrors(file);
    return legible && resolve(legible);
  }
  return { diagnostics: inOrder(diagnostics), guess };
}

function resolveConfig(
  main: ConfigFile,
  flags: ConfigFlags,
  env: NodeJS.ProcessEnv,
  sources: Sources,
  diagnostics: Diagnostic[],
): Config {
  const settings = resolveSettings(main, flags, env, diagnostics);
  const access = resolveAccess(main, { flags, env, sources }, diagnostics);
  const sections = collectSections(main, sources, diagnostics);
  for (const { tree } of sections) sources.trees.set(tree.source.file, tree);
  const own = mergeEntries(sections, reservedToolNames(settings), diagnostics);
  const tools = withPacks(own.tools, main, sources, diagnostics).map((tool) =>
    withSourceFiles(tool, sources, diagnostics),
  );
  const entries = { ...own, tools };
  for (const entry of [...entries.tools, ...entries.resources]) sources.addScript(entry);
  // Without identities all clients are one caller, who is not limited unless the file says so.
  const isUnlimited = typeof access.auth !== 'object' && main.data.spec?.limits?.callsPerMinute === undefined;
  const limits = isUnlimited ? { ...settings.limits, callsPerMinute: 0 } : settings.limits;
  const fleet = resolveFleet(main, sources, diagnostics);
  const store = resolveStore(main, env, sources, diagnostics);
  const config = {
    ...settings,
    ...access,
    ...(fleet && { fleet }),
    ...(store && { store }),
    ...entries,
    ...(main.data.spec?.secrets && { secrets: resolveSecrets(main, env, sources, diagnostics) }),
    ...(main.data.spec?.mcpServers && { mcpServers: resolveServers(main, diagnostics) }),
    limits,
    inputs: sources.inputs,
  };
  diagnostics.push(...laterTrouble(config));
  // What follows compares entries with the settings, which an include does not have.
  if (flags.mayBeInclude && !main.data.spec) return deepFreeze({ ...config, isInclude: true });
  diagnostics.push(...unknownProfiles(config), ...unknownSecrets(config), ...misplacedEntries(config));
  checkSupervision(main, config, diagnostics);
  return deepFreeze(config);
}
