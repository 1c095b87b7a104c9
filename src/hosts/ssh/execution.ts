import type { Handle } from '../../catalog/job.ts';
import type { Limits } from '../../config/limits.ts';
import { isBinary } from '../../output/format.ts';
import type { Command } from '../../process/command.ts';
import type { Detaching, Ending, Execution, StartOptions } from '../host.ts';
import type { Exchange } from './exchange.ts';
import { Follower, type SshHandle } from './follow.ts';
import type { SshHost } from './host.ts';
import { commandRequest } from './request.ts';
import { NOT_KNOWN } from './unreachable.ts';

export type TaskLimits = Pick<Limits, 'maxKeptOutputBytes' | 'retentionSeconds'>;

const MAY_LACK_OUTPUT = Buffer.from('\n[... the link was lost here, and some output may be missing ...]\n');

/** The handle of a command that has yet to be sent. */
export function unsentHandle({ target }: SshHost, id: string, limits: TaskLimits): SshHandle {
  return {
    kind: 'ssh',
    host: target.host.name,
    runAs: target.runAs,
    id,
    hasStarted: false,
    expiry: Date.now() + limits.retentionSeconds * 1000,
    maxKeptBytes: limits.maxKeptOutputBytes,
  };
}

/** A command on another host. It has a connection to itself until it detaches, and is followed from then on. */
export class SshExecution implements Execution {
  readonly ending: Promise<Ending>;
  /** Resolves when it has ended or detached. */
  readonly #leftConnection: Promise<unknown>;
  #sent: { exchange: Exchange; deadline: number } | undefined;
  #detaching: Detaching | undefined;
  #follower: Follower | undefined;

  constructor(
    private readonly host: SshHost,
    private readonly command: Command,
    private readonly options: StartOptions,
    private readonly limits: TaskLimits,
  ) {
    const running = this.#run();
    this.#leftConnection = running.catch(() => {});
    this.ending = running.then((end) => (end instanceof Follower ? end.ending : end));
  }

  async detach(detaching: Detaching): Promise<Handle | undefined> {
    this.#detaching = detaching;
    const exchange = this.#sent?.exchange;
    if (exchange && !exchange.startsAsTask && !(await exchange.keep())) return undefined;
    await this.#leftConnection;
    return this.#follower?.saved;
  }

  handle(): Handle | undefined {
    if (this.#follower) return this.#follower.saved;
    const wasSentAsPlainCall = this.#sent?.exchange.startsAsTask === false;
    return wasSentAsPlainCall ? undefined : this.#handle();
  }

  isOutOfReach(): boolean {
    return this.#follower?.isOutOfReach() === true;
  }

  release(): void {
    this.#follower?.release();
  }

  async #run(): Promise<Ending | Follower> {
    const { host, command, options, limits } = this;
    const { timeoutSeconds } = command;
    const request = commandRequest(command, !options.stderr, {
      id: options.id,
      maxKeptBytes: limits.maxKeptOutputBytes,
      retentionSeconds: limits.retentionSeconds,
      secrets: options.format.secrets,
      isText: !isBinary(options.format.output),
    });
    const ending = await host
      .exchange(request, options, (exchange) => {
        this.#sent = { exchange, deadline: Date.now() + timeoutSeconds * 1000 };
      })
      .catch((error) => {
        if (error !== options.signal.reason) throw error;
        return { kind: 'cancelled' } as const;
      });
    if (ending.kind === 'unknown') return { kind: 'unknown', reason: NOT_KNOWN };
    if (ending.kind !== 'kept') return ending;
    if (ending.mayLackOutput) options.stdout(MAY_LACK_OUTPUT);
    this.#detaching?.markOffset();
    this.#follower = new Follower(host, this.#handle(), options, timeoutSeconds);
    return this.#follower;
  }

  #handle(): SshHandle {
    const { exchange, deadline } = this.#sent ?? {};
    const hasStarted = exchange !== undefined && (exchange.isKept || !exchange.startsAsTask);
    return { ...unsentHandle(this.host, this.options.id, this.limits), hasStarted, deadline };
  }
}
