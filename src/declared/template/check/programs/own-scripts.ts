// An admin's own shell scripts are often wrappers, such as `exec ssh web "$@"`, so a value is followed into them.
// What is found there is doubted: the file may change, and a tool with `hosts` runs another machine's copy.

import { statSync } from 'node:fs';
import { readShellScript, readSourcedFile } from '../../script-file.ts';
import { runInChild, runWhatIsLeft } from '../bash/scripts.ts';
import { exported, read } from '../bash/variables.ts';
import { doubted } from '../changes.ts';
import type { Shell } from '../shell.ts';
import { isClosed } from '../trust.ts';
import { allTraces, EMPTY, fixed, isFixed, type Word } from '../word.ts';

const MAX_SCRIPT_BYTES = 64 * 1024;
const LOCAL_FOLDERS = ['/usr/local/sbin', '/usr/local/bin'];
/** What the distribution ships is judged by its name, whether or not it is a script. */
const SYSTEM_FILE = /^(\/usr)?\/(s?bin|lib|share)\/|^\/(nix|run\/current-system|proc|sys|dev(?!\/shm\/))\//;

function isSmallFile(path: string): boolean {
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= MAX_SCRIPT_BYTES;
  } catch {
    return false;
  }
}

const isOwnFile = (path: string) => path.startsWith('/') && !SYSTEM_FILE.test(path) && isSmallFile(path);

function pathsOf(shell: Shell, name: string): string[] {
  if (name.includes('/')) return [name];
  const folders = read(shell, 'PATH').flatMap((list) => list.flatMap(({ text }) => text.split(':')));
  return [...folders, ...LOCAL_FOLDERS].map((folder) => `${folder}/${name}`);
}

/** Walks a script with functions and traps of its own, which must not replace those of the command. */
function follow(shell: Shell, path: string, source: string, args: readonly Word[]): void {
  const { functions, traps, aliases, sourced } = shell;
  Object.assign(shell, { functions: new Map(), traps: new Map(), aliases: new Set(), sourced: new Set() });
  shell.findings.within(path, () =>
    shell.subshell(() => {
      runInChild(shell, fixed(source), [fixed(path), ...args.map(doubted)]);
      runWhatIsLeft(shell);
      return EMPTY;
    }),
  );
  Object.assign(shell, { functions, traps, aliases, sourced });
}

const givesText = (shell: Shell, args: readonly Word[]) =>
  allTraces([...args, shell.input, ...exported(shell, () => true)]).some(
    ({ placeholder }) => !isClosed(placeholder.parameter),
  );

/** Follows the values into the file that a shell is told to run, as in `bash /opt/job.sh`. */
export function followOwnFile(shell: Shell, { text: path }: Word, args: readonly Word[]): void {
  const source = givesText(shell, args) && isOwnFile(path) ? readSourcedFile(path) : undefined;
  if (source) follow(shell, path, source, args);
}

/** Follows the values into the script that a command names, or into the function of that name in a sourced file. */
export function followOwnProgram(shell: Shell, name: Word, args: readonly Word[]): void {
  if (!isFixed(name) || !givesText(shell, args)) return;
  for (const path of [...shell.sourced].filter(isOwnFile)) {
    const source = readSourcedFile(path) ?? '';
    const definitions = [...source.matchAll(/function\s+([\w:.-]+)|([\w:.-]+)\s*\(\s*\)/g)];
    const isDefined = definitions.some(([, first, second]) => (first ?? second) === name.text);
    if (isDefined) follow(shell, path, `${source}\n${name.text} "$@"`, args);
  }
  const path = pathsOf(shell, name.text).find(isOwnFile);
  const script = path && readShellScript(path);
  if (script) follow(shell, path, script.source, args);
}
