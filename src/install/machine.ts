import { existsSync } from 'node:fs';
import { isSystemdRunning } from '../linux/systemd/manager.ts';
import { LocalRunner } from '../process/local-runner.ts';
import { runAndCollect, succeeded } from '../process/run-and-collect.ts';
import { isRoot } from '../support/account.ts';
import { UserError } from '../support/errors.ts';

/** Longer than systemd waits for a unit to start or stop. */
const TIMEOUT_SECONDS = 200;
/** An older one passes over the settings that it does not know, and would run the units with less of a sandbox. */
const MIN_SYSTEMD = 247;

/** The programs through which an install reads and changes this machine. */
export class Machine {
  readonly #runner = new LocalRunner({ maxConcurrentCommands: 4, maxQueuedCommands: 1000 });

  /** The program's output. Throws if it fails. */
  async run(...argv: string[]): Promise<string> {
    const result = await this.#collect(argv);
    if (succeeded(result)) return result.stdout;
    throw new UserError(`"${argv.join(' ')}" failed:\n${(result.stderr || result.stdout).trim()}`);
  }

  /** The program's output, or nothing if it fails. */
  async ask(...argv: string[]): Promise<string | undefined> {
    const result = await this.#collect(argv);
    return succeeded(result) ? result.stdout : undefined;
  }

  /** Nothing if there is no such user. */
  async homeOf(user: string): Promise<string | undefined> {
    return (await this.ask('getent', 'passwd', user))?.split(':')[5];
  }

  async hasGroup(group: string): Promise<boolean> {
    return (await this.ask('getent', 'group', group)) !== undefined;
  }

  async canLimitProcesses(): Promise<boolean> {
    if (existsSync('/sys/fs/cgroup/pids')) return true;
    return /\bpids\b/.test((await this.ask('cat', '/sys/fs/cgroup/cgroup.controllers')) ?? '');
  }

  close(): Promise<void> {
    return this.#runner.close();
  }

  #collect(argv: readonly string[]) {
    return runAndCollect(this.#runner, { argv, timeoutSeconds: TIMEOUT_SECONDS }, new AbortController().signal);
  }
}

export function requireRootAndSystemd(command: string): void {
  if (!isSystemdRunning()) {
    throw new UserError(`"sysgate ${command}" needs systemd, which does not run here. "sysgate serve" needs none.`);
  }
  if (!isRoot()) throw new UserError(`"sysgate ${command}" needs root. Run "sudo sysgate ${command}".`);
}

export async function requireRecentSystemd(machine: Pick<Machine, 'run'>): Promise<void> {
  const version = Number(/\d+/.exec(await machine.run('systemctl', '--version'))?.[0]);
  if (version >= MIN_SYSTEMD) return;
  throw new UserError(
    `The service needs systemd ${MIN_SYSTEMD} or later, and this machine has ${version}. Upgrade it, or run "sysgate serve" without the units.`,
  );
}
