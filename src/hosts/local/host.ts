import { stat } from 'node:fs/promises';
import type { Caller } from '../../catalog/context.ts';
import type { Handle, TaskName } from '../../catalog/job.ts';
import { resolveWithin } from '../../linux/files/confine.ts';
import type { Command, Runner } from '../../process/command.ts';
import type { LocalRunner } from '../../process/local-runner.ts';
import { UserError } from '../../support/errors.ts';
import type { Execution, Host, PathFacts, Reader, StartOptions } from '../host.ts';
import { LocalExecution } from './execution.ts';
import { KeeperLink, type KeeperPlace } from './keeper-link.ts';

/** This machine, with the gateway's own rights. */
export class LocalHost implements Host {
  readonly #keeper: KeeperLink | undefined;

  /** Without a place for a keeper, no job detaches. */
  constructor(
    readonly runner: LocalRunner,
    keeper?: KeeperPlace,
  ) {
    this.#keeper = keeper && new KeeperLink(keeper);
  }

  start(command: Command, options: StartOptions): Execution {
    return new LocalExecution(command, options, this.runner, this.#keeper);
  }

  attach(_handle: Handle, { id }: TaskName, { signal }: Reader): Execution {
    if (!this.#keeper) throw new UserError('This gateway has no state folder.');
    return this.#keeper.follow(id, signal);
  }

  runnerFor({ name }: Caller): Runner {
    return { run: (command, options) => this.runner.run(command, { ...options, caller: name }) };
  }

  async inspect(path: string): Promise<PathFacts | undefined> {
    const realPath = await resolveWithin('/', path);
    if (!realPath) return undefined;
    const stats = await stat(realPath).catch(() => undefined);
    return { realPath, kind: stats && (stats.isDirectory() ? 'directory' : 'file') };
  }

  /** Ends every command but those that have detached. */
  async close(): Promise<void> {
    this.#keeper?.close();
    await this.runner.close();
  }
}
