import { existsSync } from 'node:fs';
import type { Runner } from '../../process/command.ts';
import { cleanEnvironment } from '../../process/environment.ts';
import { failureOf } from '../../process/outcome.ts';
import { type Collected, runAndCollect, succeeded } from '../../process/run-and-collect.ts';
import { ownAccount } from '../../support/account.ts';
import { UserError } from '../../support/errors.ts';
import type { Requester } from '../../support/limiter.ts';
import type { UnitLimit } from './limit.ts';

const READ_TIMEOUT_SECONDS = 30;
const MAX_OUTPUT_BYTES = 32 * 1024 * 1024;

export const NO_SYSTEMD = 'systemd is not running on this machine, so there are no units to inspect or control.';

/** One call's way to the system's service manager, or to the user's. */
export interface Manager extends Requester {
  readonly runner: Runner;
  readonly scope: 'system' | 'user';
  readonly limit?: UnitLimit;
  /** Present where `runner` reaches another machine: whom it runs commands as there. */
  readonly remote?: { readonly uid: number; readonly user: string; readonly home: string };
}

export const isSystemdRunning = (): boolean => existsSync('/run/systemd/system');

export const userName = ({ remote }: Pick<Manager, 'remote'> = {}): string =>
  remote?.user ?? ownAccount()?.username ?? String(process.getuid?.());

export function failure(program: string, { outcome, stderr }: Collected): UserError {
  const reason = failureOf(outcome, { timeoutSeconds: READ_TIMEOUT_SECONDS });
  return new UserError(`${program}: ${(outcome.kind === 'exited' && stderr.trim()) || reason}`);
}

export async function systemctl(
  { runner, scope, signal, remote }: Manager,
  args: readonly string[],
  timeoutSeconds = READ_TIMEOUT_SECONDS,
): Promise<Collected> {
  if (!remote && !isSystemdRunning()) throw new UserError(NO_SYSTEMD);
  const env = {
    // MCP hosts leave this variable out.
    XDG_RUNTIME_DIR: `/run/user/${remote?.uid ?? process.getuid?.()}`,
    ...(remote
      ? { ...cleanEnvironment(), HOME: remote.home }
      : cleanEnvironment(['HOME', 'XDG_RUNTIME_DIR', 'XDG_CONFIG_HOME'])),
    TZ: 'UTC',
  };
  const argv = ['systemctl', `--${scope}`, '--no-pager', '--no-ask-password', ...args];
  const result = await runAndCollect(runner, { argv, env, timeoutSeconds }, signal);
  signal.throwIfAborted();
  if (/has not been booted with systemd|^systemctl: command not found/m.test(result.stderr))
    throw new UserError(NO_SYSTEMD);
  if (succeeded(result) || !/^Failed to connect to .*bus/m.test(result.stderr)) return result;
  throw new UserError(
    scope === 'user'
      ? `The user ${userName({ remote })} has no systemd manager running. For the machine's services, use scope "system". Otherwise log in as that user, or run: sudo loginctl enable-linger ${userName({ remote })}`
      : `systemd cannot be reached over the system bus. Check that dbus is installed and running. ${result.stderr.trim()}`,
  );
}

/** What systemctl prints, or an error if it fails. */
export async function query(manager: Manager, args: readonly string[]): Promise<string> {
  const result = await systemctl(manager, args);
  if (!succeeded(result)) throw failure('systemctl', result);
  return result.stdout;
}

export async function journalctl({ runner, signal }: Manager, args: readonly string[]): Promise<Collected> {
  const argv = ['journalctl', '--no-pager', '--quiet', ...args];
  const request = { argv, timeoutSeconds: READ_TIMEOUT_SECONDS, maxBytes: MAX_OUTPUT_BYTES };
  const result = await runAndCollect(runner, request, signal);
  signal.throwIfAborted();
  return result;
}
