import { dirname } from 'node:path';
import { didYouMean } from '../support/nearest.ts';
import { errorAt } from './diagnostics.ts';
import type { ConfigFile } from './file.ts';
import { absolutePath } from './paths.ts';
import type {
  BuiltinsConfig,
  CommonToolsetOptions,
  ConfigFlags,
  Diagnostic,
  Origin,
  ToolsetName,
  ToolsetOptions,
} from './types.ts';

const DEFAULT_OPTIONS: ToolsetOptions = {
  systemd: { control: false },
  shell: { envVars: [], maxTimeoutSeconds: 3600 },
  files: { roots: ['~'] },
  dialogs: { backend: 'auto' },
  sudo: { approveWithoutPassword: true },
  desktop: { exec: false },
};

export const TOOLSET_NAMES = Object.keys(DEFAULT_OPTIONS) as ToolsetName[];

function namedOutsideFile(flags: ConfigFlags, env: NodeJS.ProcessEnv, diagnostics: Diagnostic[]): string[] {
  const [label, list = ''] =
    flags.enable === undefined ? ['SYSGATE_ENABLE', env.SYSGATE_ENABLE] : ['--enable', flags.enable];
  const names = list.split(/[\s,]+/).filter(Boolean);
  for (const name of names.filter((name) => !Object.hasOwn(DEFAULT_OPTIONS, name))) {
    const hint = didYouMean(name, TOOLSET_NAMES) || ` The toolsets are ${TOOLSET_NAMES.join(', ')}.`;
    diagnostics.push(errorAt(undefined, `${label} names ${JSON.stringify(name)}, which is no toolset.${hint}`));
  }
  return names;
}

/** The toolsets that the file or `--enable` names, with their defaults filled in. */
export function resolveBuiltins(
  { tree, data }: Pick<ConfigFile, 'tree' | 'data'>,
  flags: ConfigFlags,
  env: NodeJS.ProcessEnv,
  diagnostics: Diagnostic[],
): BuiltinsConfig {
  const written = data.spec?.builtins ?? {};
  const enabled = namedOutsideFile(flags, env, diagnostics);
  const directory = dirname(tree.source.file);
  const entries = TOOLSET_NAMES.filter((name) => written[name] || enabled.includes(name)).map((name) => {
    const toolset: CommonToolsetOptions & Partial<ToolsetOptions[ToolsetName]> = written[name] ?? {};
    const { tools, confirm, whereAvailable, profile, hosts, rollout, ...own } = toolset;
    const origin: Origin = { directory, locate: (below) => tree.locate(['spec', 'builtins', name, ...below]) };
    const options = { ...DEFAULT_OPTIONS[name], ...own };
    // An item that broke the schema is undefined.
    if ('roots' in options) options.roots = options.roots?.filter(Boolean).map((root) => absolutePath(directory, root));
    return [
      name,
      {
        origin,
        options,
        tools,
        confirm,
        hosts,
        rollout,
        profile,
        whereAvailable: whereAvailable && !enabled.includes(name),
      },
    ];
  });
  return Object.fromEntries(entries);
}
