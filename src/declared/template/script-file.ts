import { closeSync, openSync, readFileSync, readSync } from 'node:fs';
import { resolve } from 'node:path';
import { findProgram } from '../../process/environment.ts';

const SHELL_SHEBANG = /^#![ \t]*(?:\S*\/env[ \t]+(?:-S[ \t]+)?)?((?:\S*\/)?(?:ba|da)?sh)((?:[ \t]+\S+)*)[ \t]*\n/;

/** The executable file that `command` names, if it names one. A script of several lines does not. */
export const executableAt = (command: string, directory: string): string | undefined =>
  command.trim().includes('\n') ? undefined : findProgram(resolve(directory, command.trim()));

interface ShellScript {
  /** The interpreter and its options, from the `#!` line. */
  readonly shell: readonly string[];
  readonly source: string;
}

/** The file's text, if it is a readable script for sh or bash. */
export function readShellScript(path: string): ShellScript | undefined {
  let file: number;
  try {
    file = openSync(path, 'r');
  } catch {
    return undefined;
  }
  try {
    const head = Buffer.alloc(256);
    readSync(file, head, 0, head.length, 0);
    const [, program, options = ''] = SHELL_SHEBANG.exec(head.toString()) ?? [];
    if (!program) return undefined;
    const flags = options.split(/\s+/).filter((flag) => !/^-{0,2}$/.test(flag));
    const quiet = program.endsWith('bash') ? ['--norc'] : [];
    return { shell: [program, ...quiet, ...flags], source: readFileSync(file, 'utf8') };
  } finally {
    closeSync(file);
  }
}

/** The text of a file that needs no `#!` line, as a shell is told to read it. */
export function readSourcedFile(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return undefined;
  }
}
