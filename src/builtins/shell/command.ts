import { accessSync, constants, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { explained, FileRefusal } from '../../linux/files/file-refusal.ts';
import type { Command } from '../../process/command.ts';
import { cleanEnvironment, findProgram } from '../../process/environment.ts';
import { ownAccount } from '../../support/account.ts';
import { UserError } from '../../support/errors.ts';
import { expandHome } from '../../support/paths.ts';

export const DEFAULT_SHELL = '/bin/bash';

/** NixOS has no /bin/bash. */
export const findDefaultShell = (): string | undefined => findProgram(DEFAULT_SHELL) ?? findProgram('bash');

const USER_VARIABLES = ['HOME', 'USER', 'LOGNAME', 'SHELL', 'PATH'];

/** For a gateway that was started without these variables. */
function accountVariables(): Record<string, string> {
  const own = ownAccount();
  return own ? { HOME: own.homedir, USER: own.username, LOGNAME: own.username, SHELL: own.shell ?? DEFAULT_SHELL } : {};
}

export function workingFolder(written: string): string {
  try {
    const folder = resolve(homedir(), expandHome(written));
    if (folder.includes('\0')) throw new FileRefusal('a path cannot hold a NUL character');
    if (!statSync(folder).isDirectory()) throw new FileRefusal('it is not a folder');
    accessSync(folder, constants.X_OK);
    return folder;
  } catch (error) {
    throw explained(error, 'use the working_dir', written);
  }
}

interface ShellRequest {
  readonly command: string;
  readonly working_dir: string;
  readonly timeout: number;
  readonly shell: string;
}

export function shellCommand(
  { command, working_dir, timeout, shell }: ShellRequest,
  envVars: readonly string[],
): Command {
  if (!command.trim()) throw new UserError('"command" is empty. Give a command line, such as "df -h".');
  const env = { ...accountVariables(), ...cleanEnvironment([...USER_VARIABLES, ...envVars]) };
  const cwd = workingFolder(working_dir);
  const name = shell || DEFAULT_SHELL;
  const wanted = name.includes('/') ? resolve(cwd, expandHome(name)) : name;
  const program = name === DEFAULT_SHELL ? findDefaultShell() : findProgram(wanted, env.PATH);
  if (!program) {
    throw new UserError(`The shell ${JSON.stringify(name)} is not installed. Give another, such as "/bin/sh".`);
  }
  // The space keeps a shell from reading the command as its own options. Not every shell knows "--".
  return { argv: [program, '-c', command.replace(/^[-+]/, ' $&')], env, cwd, timeoutSeconds: timeout };
}
