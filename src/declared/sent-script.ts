import { readFileSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import type { ToolConfig } from '../config/types.ts';
import type { Command } from '../process/command.ts';
import { isWithin } from '../support/paths.ts';
import type { EntryScope } from './scope.ts';
import { executableAt, readShellScript } from './template/script-file.ts';

/** It travels as one argument, and the kernel allows no more. */
const MAX_SCRIPT_BYTES = 128 * 1024 - 1;
/** Takes the script, how many words its interpreter has, those words, and the script's arguments. */
const FROM_A_PIPE = 'exec "${@:2:$1}" <(printf %s "$0") "${@:$1+2}"';

/** The words that run a script on a host which does not have its file. Nothing is written there. */
function wordsFor(path: string): string[] | string {
  const source = readFileSync(path, 'utf8');
  const [, program, option] = /^#![ \t]*(\S+)[ \t]*(.*?)[ \t]*\n/.exec(source) ?? [];
  if (!program || source.includes('\0'))
    return `${path} is no script, so it cannot be sent to a host; give the program's path there`;
  if (Buffer.byteLength(source) > MAX_SCRIPT_BYTES)
    return `${path} is over 128 KiB, so it cannot be sent to a host; install it there`;
  const shell = readShellScript(path)?.shell;
  if (shell) return [...shell, '-c', source, path];
  const interpreter = option ? [program, option] : [program];
  return ['bash', '--norc', '--noprofile', '-c', FROM_A_PIPE, source, String(interpreter.length), ...interpreter];
}

/** A script beside the config is sent with each call. Any other path names the host's own program. */
export function scriptSender({ command, origin }: ToolConfig, scope: EntryScope): (command: Command) => Command {
  const [name = ''] = [command].flat();
  const path = (typeof command === 'string' || name.includes('/')) && executableAt(name, origin.directory);
  if (!path || (isAbsolute(name.trim()) && !isWithin(origin.directory, path))) return (same) => same;
  const words = wordsFor(path);
  if (typeof words === 'string') scope.report('error', ['command'], words);
  return (local) => (local.argv[0] === path ? { ...local, argv: [words, local.argv.slice(1)].flat() } : local);
}
