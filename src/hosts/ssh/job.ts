import { randomUUID } from 'node:crypto';
import type { Handle, KeptOutput } from '../../catalog/job.ts';
import type { Limits } from '../../config/limits.ts';
import { Capture } from '../../output/capture.ts';
import { isBinary, type ResultFormat } from '../../output/format.ts';
import { commandEnd } from '../../output/result.ts';
import type { Command } from '../../process/command.ts';
import type { Part } from '../part.ts';
import type { Exchange } from './exchange.ts';
import { KeptJob, type SshHandle, unknownEnd } from './kept-job.ts';
import { type Machine, NOT_KNOWN } from './machine.ts';
import { commandRequest } from './request.ts';

export type TaskLimits = Pick<Limits, 'maxKeptOutputBytes' | 'retentionSeconds'>;

export interface Prepared {
  readonly command: Command;
  /** In place of the format's own. */
  readonly fields?: ResultFormat['fields'];
}

export interface SshRequest {
  /** Gives the command. It may first wait for a turn, or ask the host about its files. */
  prepare(signal: AbortSignal): Promise<Prepared>;
  readonly format: ResultFormat;
  keepOutput(): KeptOutput | undefined;
}

/** A command on a host. It is attached to a connection until it detaches, and a KeptJob from then on. */
export class SshJob implements Part {
  readonly result: Part['result'];
  readonly #id = randomUUID();
  readonly #stopping = new AbortController();
  readonly #capture: Capture;
  /** Resolves when it has ended or detached. */
  readonly #attached: Promise<unknown>;
  #format: ResultFormat;
  #keptBytes = 0;
  #isTask = false;
  #sent: { exchange: Exchange; deadline: number; asTask: boolean } | undefined;
  #kept: KeptJob | undefined;

  constructor(
    private readonly machine: Machine,
    private readonly request: SshRequest,
    private readonly limits: TaskLimits,
  ) {
    this.#format = request.format;
    this.#capture = new Capture(request.format, () => this.#counted(request.keepOutput()));
    const running = this.#run();
    this.#attached = running.catch(() => this.#capture.finish());
    this.result = running.then((end) => (end instanceof KeptJob ? end.result : end));
  }

  latest(): string {
    return (this.#kept ?? this.#capture).latest();
  }

  stop(): void {
    this.#stopping.abort();
    this.#kept?.stop();
  }

  async detach(): Promise<Handle | undefined> {
    this.#isTask = true;
    this.#capture.keep();
    if (this.#sent && !(await this.#sent.exchange.keep())) return undefined;
    await this.#attached;
    return this.#kept?.saved;
  }

  handle(maxBytes: number): Handle | undefined {
    const saved = this.#kept?.saved;
    if (!saved) return this.#sent && !this.#sent.asTask ? undefined : this.#handle();
    const fits = JSON.stringify(saved.capture).length <= maxBytes;
    return fits ? saved : { ...saved, capture: undefined, lacksStart: true };
  }

  release(): void {
    this.#kept?.release();
  }

  async #run(): Promise<Awaited<Part['result']> | KeptJob> {
    const { signal } = this.#stopping;
    const { command, fields = this.#format.fields } = await this.request.prepare(signal);
    const format = { ...this.#format, fields };
    this.#format = format;
    const capture = this.#capture;
    const request = commandRequest(command, !capture.sinks.stderr, {
      id: this.#id,
      maxKeptBytes: this.limits.maxKeptOutputBytes,
      retentionSeconds: this.limits.retentionSeconds,
      secrets: format.secrets,
      isText: !isBinary(format.output),
    });
    const options = { ...capture.sinks, signal, isTask: () => this.#isTask };
    const ending = await this.machine
      .exchange(request, options, (exchange) => {
        this.#sent = { exchange, deadline: Date.now() + command.timeoutSeconds * 1000, asTask: this.#isTask };
      })
      .catch((error) => {
        if (error !== signal.reason) throw error;
        return { kind: 'cancelled' } as const;
      });
    if (ending.kind === 'unknown') return unknownEnd(NOT_KNOWN, format, capture);
    if (ending.kind !== 'kept') return commandEnd(format, ending, capture);
    const saved = { ...this.#handle(), capture: capture.save(), keptBytes: this.#keptBytes };
    this.#kept = new KeptJob(this.machine, saved, this.request.keepOutput);
    if (signal.aborted) this.#kept.stop();
    return this.#kept;
  }

  #handle(): SshHandle {
    const { host, runAs } = this.machine.target;
    return {
      kind: 'ssh',
      host: host.name,
      runAs,
      id: this.#id,
      hasStarted: this.#sent?.exchange.isKept === true,
      deadline: this.#sent?.deadline,
      expiry: Date.now() + this.limits.retentionSeconds * 1000,
      maxKeptBytes: this.limits.maxKeptOutputBytes,
      format: { ...this.#format, secrets: [] },
      keptBytes: 0,
    };
  }

  #counted(kept: KeptOutput | undefined): KeptOutput | undefined {
    const write = (chunk: Buffer) => {
      this.#keptBytes += chunk.length;
      kept?.write(chunk);
    };
    return kept && { write, close: () => kept.close(), advice: () => kept.advice() };
  }
}
