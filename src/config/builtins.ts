import { dirname, isAbsolute } from 'node:path';
import { didYouMean } from '../support/nearest.ts';
import { errorAt } from './diagnostics.ts';
import type { ConfigFile } from './file.ts';
import { absolutePath } from './paths.ts';
import type {
  BuiltinsConfig,
  CommonToolsetOptions,
  ConfigFlags,
  Diagnostic,
  FilesOptions,
  Origin,
  ToolsetName,
  ToolsetOptions,
} from './types.ts';
import type { Written, WrittenRoot } from './written.ts';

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

function filesOptions(written: Written<'builtins'>['files'], origin: Origin, diagnostics: Diagnostic[]): FilesOptions {
  const given: readonly WrittenRoot[] = written?.roots ?? DEFAULT_OPTIONS.files.roots;
  const roots = given.flatMap((item, index) => {
    // An item that broke the schema is undefined.
    const root = typeof item === 'string' ? { path: item } : item;
    if (!root?.path) return [];
    if (written?.hosts && !isAbsolute(root.path)) {
      const message = 'the files toolset runs on other hosts; give it "roots", and write each from "/"';
      diagnostics.push(errorAt(origin.locate(written.roots ? ['roots', index] : ['hosts']), message));
    }
    return { ...root, path: absolutePath(origin.directory, root.path) };
  });
  const followedRoots = roots.filter((root) => Object.keys(root).length > 1);
  return { roots: roots.map(({ path }) => path), ...(followedRoots.length > 0 && { followedRoots }) };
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
    const toolset: CommonToolsetOptions = written[name] ?? {};
    const { tools, confirm, whereAvailable, profile, hosts, rollout, ...own } = toolset;
    const origin: Origin = { directory, locate: (below) => tree.locate(['spec', 'builtins', name, ...below]) };
    const options =
      name === 'files' ? filesOptions(written.files, origin, diagnostics) : { ...DEFAULT_OPTIONS[name], ...own };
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
