import { readFileSync } from 'node:fs';
import type { Runner } from '../../process/command.ts';
import { cleanEnvironment, findProgram } from '../../process/environment.ts';
import { runAndCollect } from '../../process/run-and-collect.ts';
import { isRoot } from '../../support/account.ts';
import { UserError } from '../../support/errors.ts';
import { installCommand } from '../packages.ts';
import { GATE } from './scripts.ts';
import type { Method, PrivilegedCommand } from './types.ts';

export const PROGRAMS = { askpass: 'sudo', pkexec: 'pkexec', su: 'su' } as const;

export function installFor(method: Method): string {
  if (method === 'pkexec') return installCommand('pkexec', { dnf: 'polkit', pacman: 'polkit' });
  return installCommand(method === 'su' ? 'util-linux' : 'sudo');
}

export const NO_NEW_PRIVILEGES = {
  message:
    'The gateway runs with NoNewPrivileges, under which the kernel lets neither sudo, su nor pkexec gain rights.',
  fix: 'Start the gateway from the desktop session, or set NoNewPrivileges=no in its unit and drop the settings that imply it.',
};

export const cannotGainPrivileges = (): boolean =>
  !isRoot() && /^NoNewPrivs:\s*1/m.test(readFileSync('/proc/self/status', 'utf8'));

/** Whether sudoers has any rule for this user, which `sudo -v` tells without a password. */
export async function isSudoer(runner: Runner, signal: AbortSignal): Promise<boolean> {
  if (!findProgram('sudo')) return false;
  const env = { ...cleanEnvironment(), LC_ALL: 'C' };
  const { outcome, stderr } = await runAndCollect(
    runner,
    { argv: ['sudo', '-n', '-v'], env, timeoutSeconds: 15 },
    signal,
  );
  return outcome.kind === 'exited' && (outcome.code === 0 || /(password|authentication) is required/.test(stderr));
}

export async function chooseMethod(
  runner: Runner,
  { user, preserveEnv }: { user: string | undefined; preserveEnv: boolean },
  signal: AbortSignal,
): Promise<Method> {
  if (preserveEnv) return 'askpass';
  if (user !== undefined) return 'su';
  if (await isSudoer(runner, signal)) return 'askpass';
  return isRoot() ? 'su' : 'pkexec';
}

/** sudo-rs ignores -E and keeps only the variables that are named. PATH is left to sudoers, as it is with -E. */
function preserving(env: Readonly<Record<string, string>>): string[] {
  const names = Object.keys(env).filter((name) => name !== 'PATH');
  return ['-E', `--preserve-env=${names.join(',')}`];
}

/** The command comes last, since polkit's dialog shows only the two ends of a long command line. */
export function argvFor(
  { method, user, command, preserveEnv }: PrivilegedCommand,
  tag: string,
  env: Readonly<Record<string, string>>,
): string[] {
  const program = findProgram(PROGRAMS[method]);
  if (!program) {
    throw new UserError(`${PROGRAMS[method]} is not installed. Use another method, or run: ${installFor(method)}`);
  }
  const bash = findProgram('bash') ?? '/bin/bash';
  const gate = [bash, '-c', GATE, tag, command];
  switch (method) {
    case 'askpass':
      return [
        program,
        '-S',
        '-p',
        `[${tag} prompt]`,
        ...(preserveEnv ? preserving(env) : ['-H']),
        '-u',
        user,
        '--',
        ...gate,
      ];
    case 'pkexec':
      return [program, '--disable-internal-agent', '--user', user, ...gate];
    case 'su':
      return [program, '--shell', bash, '--command', GATE, '--', user, tag, command];
  }
}
