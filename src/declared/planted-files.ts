// A caller can write any file in the scratch space, and some programs run what they find in the folder where they
// start. This finds the commands whose `workingDir` is there and that would, so that `check` can warn.
import { basename, isAbsolute } from 'node:path';
import { type ToolResult, textOf, withNotes } from '../catalog/content.ts';
import type { Tool } from '../catalog/tool.ts';
import type { Config, ResourceConfig, ToolConfig } from '../config/types.ts';
import { simpleCommands } from '../linux/files/own/command-words.ts';
import { isWithin } from '../support/paths.ts';
import type { EntryScope } from './scope.ts';

interface Loader {
  readonly program: RegExp;
  /** An example of what it would load. */
  readonly file: string;
  /** Matches the arguments with which it loads nothing from there. */
  readonly safeWith?: RegExp;
  readonly fix?: string;
}

const LOADERS: readonly Loader[] = [
  // A script's own folder is searched in place of the current one.
  { program: /^python[\d.]*$/, file: 'json.py', safeWith: /^(-[^cm ]+ )*(-\w*[IP]|--?[vV]|[^- ])/, fix: 'add -I' },
  { program: /^node(js)?$/, file: 'node_modules/a.js', safeWith: /^(?!-[epr] |--(eval|print|require|import))./ },
  { program: /^(npm|npx|yarn|pnpm)$/, file: 'package.json', safeWith: /--prefix[ =]\// },
  { program: /^git$/, file: '.git/config', safeWith: /(^| )(-C |--git-dir[ =])\/|^--version/, fix: 'add -C /a/folder' },
  { program: /^make$/, file: 'Makefile', safeWith: /(^| )-C ?\//, fix: 'add -C /a/folder' },
  { program: /^(pytest|tox)$/, file: 'conftest.py' },
  { program: /^(bundle|rake)$/, file: 'Gemfile or Rakefile' },
  { program: /^(lua[\d.]*|luajit)$/, file: 'a.lua' },
  { program: /^(R|Rscript)$/, file: '.Rprofile', safeWith: /--(vanilla|no-init-file)/, fix: 'add --vanilla' },
  { program: /^java$/, file: 'Main.class', safeWith: /(^| )(-jar|-cp|-classpath|--?version)\b/ },
  { program: /^(cargo|mvn|gradle|terraform|tofu|vagrant|composer)$/, file: 'project file' },
  { program: /^ansible(-\w+)?$/, file: 'ansible.cfg' },
  { program: /^(docker-)?compose$/, file: 'compose.yaml', safeWith: /(^| )(-f|--file|--project-directory)[ =]\// },
];

/** Programs that run the command in their arguments, in the same folder. */
const WRAPPER =
  /^(sudo|doas|env|exec|command|time|timeout|nice|ionice|nohup|xargs|flock|runuser|stdbuf|docker|podman)$/;
const BEFORE_PROGRAM = /^(\w+=.*|if|then|else|elif|do|while|until|!|\{)$/s;

function loaderIn(words: readonly string[]): { loader: Loader; word: string } | undefined {
  const start = words.findIndex((word) => !BEFORE_PROGRAM.test(word));
  const first = basename(words[start] ?? '');
  // A container has folders of its own, so behind docker only "compose" counts.
  const end = /^(docker|podman)$/.test(first) ? start + 2 : WRAPPER.test(first) ? words.length : start + 1;
  for (const [offset, word] of words.slice(start, end).entries()) {
    const loader = LOADERS.find(({ program }) => program.test(basename(word)));
    if (loader) return loader.safeWith?.test(words.slice(start + offset + 1).join(' ')) ? undefined : { loader, word };
  }
  return undefined;
}

function withScratchNote(result: ToolResult, tmpDir: string): ToolResult {
  const missesRelativePath = /(^|[\s'"\u2018])[^\s/'"\u2018]\S*: No such file|No such file or directory: '[^/]/m;
  if (!result.isError || !missesRelativePath.test(textOf(result).slice(-1024))) return result;
  const note = `commands start in a private folder. To start this one in the scratch space, set "workingDir: ${tmpDir}" on the tool.`;
  return withNotes(result, [note]);
}

/** A command that misses a file may have been written to start in the scratch space. */
export function explainingMissedFiles(tool: Tool, { workingDir, hosts }: ToolConfig, { tmpDir }: Config): Tool {
  if (!tmpDir || workingDir || hosts) return tool;
  return { ...tool, run: async (args, context) => withScratchNote(await tool.run(args, context), tmpDir) };
}

export function warnOfPlantedFiles(
  entry: Pick<ToolConfig | ResourceConfig, 'command'> & Partial<Pick<ToolConfig, 'workingDir' | 'hosts'>>,
  scope: EntryScope,
): void {
  const { tmpDir } = scope.config;
  if (!tmpDir || entry.hosts || !entry.workingDir || !isWithin(tmpDir, entry.workingDir)) return;
  for (const words of simpleCommands(entry.command ?? [])) {
    const folder = words[0] === 'cd' ? words.at(-1) : undefined;
    if (folder && (folder.startsWith('~') || (isAbsolute(folder) && !isWithin(tmpDir, folder)))) return;
    const found = loaderIn(words);
    if (!found) continue;
    const { file, fix } = found.loader;
    const risk = `${found.word} starts in the scratch space, and would run code that a caller left there (${file})`;
    scope.report(
      'warning',
      ['command'],
      `${risk}; ${fix ? `${fix}, or ` : ''}set "workingDir" to another folder`,
      found.word,
    );
    return;
  }
}
