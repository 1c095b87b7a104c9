import { setTimeout as sleep } from 'node:timers/promises';
import { errorResult } from '../../catalog/content.ts';
import type { Handle, KeptOutput } from '../../catalog/job.ts';
import { Capture, type SavedCapture } from '../../output/capture.ts';
import { isBinary, type ResultFormat } from '../../output/format.ts';
import { commandEnd } from '../../output/result.ts';
import { trimNewlines } from '../../support/bounded-output.ts';
import type { Part, PartEnd } from '../part.ts';
import { Follower } from './follow.ts';
import type { Machine } from './machine.ts';

const FORGET_ATTEMPTS = 5;

/** All that any gateway with the same hosts needs to finish a task. Times are milliseconds since 1970. */
export interface SshHandle extends Handle {
  readonly kind: 'ssh';
  readonly host: string;
  readonly runAs?: string;
  /** Names its folder on the host. */
  readonly id: string;
  /** Whether the host had confirmed it when the handle was made. */
  readonly hasStarted: boolean;
  readonly deadline?: number;
  /** Until then, a host with no folder for it never started it. */
  readonly expiry: number;
  readonly maxKeptBytes: number;
  /** Without its secrets, which the host masks. */
  readonly format: ResultFormat;
  /** The output from before it detached, and how much of the call's kept output that was. */
  readonly capture?: SavedCapture;
  readonly keptBytes: number;
  /** That output was too long for the handle. */
  readonly lacksStart?: boolean;
}

const NOT_KNOWN_BECAUSE = {
  lost: 'The process that looked after the task on the host was killed, as by a reboot',
  unstarted: "The task's folder on the host has been removed",
  outOfReach: 'The host cannot be reached any more',
};

/** Says that the outcome is not known, before whatever output there was. */
export function unknownEnd(message: string, { output }: ResultFormat, capture: Capture): PartEnd {
  capture.finish();
  const streams = [isBinary(output) ? undefined : capture.stdout, capture.stderr];
  const texts = streams.map((stream) => trimNewlines(capture.text(stream)));
  return { outcome: 'unknown', result: errorResult([message, ...texts].filter(Boolean).join('\n')) };
}

/** A task that its host looks after. The gateway only reads it, so any number of gateways can come and go. */
export class KeptJob implements Part {
  readonly result: Part['result'];
  readonly #capture: Capture;
  readonly #stopping = new AbortController();
  #isOutOfReach = false;

  constructor(
    private readonly machine: Machine,
    readonly saved: SshHandle,
    keepOutput: (after: number) => KeptOutput | undefined,
  ) {
    // Whatever an earlier gateway kept beyond the handle is read again.
    this.#capture = new Capture(saved.format, () => keepOutput(saved.keptBytes), saved.capture);
    this.#capture.keep();
    if (saved.lacksStart) this.#capture.sinks.stdout(Buffer.from('[... the first output went with its gateway ...]\n'));
    this.result = this.#follow();
  }

  latest(): string {
    return this.#capture.latest();
  }

  stop(): void {
    this.#stopping.abort();
  }

  async detach(): Promise<Handle> {
    return this.saved;
  }

  release(): void {
    if (!this.#isOutOfReach) this.machine.pool.finishFirst(this.#forget());
  }

  /** If every attempt fails, the host sweeps the folder away when it expires. */
  async #forget(): Promise<void> {
    const signal = this.machine.pool.closing;
    for (let attempt = 1; attempt <= FORGET_ATTEMPTS; attempt++) {
      const reply = await this.machine.call(['forget_task', this.saved.id], signal).catch(() => undefined);
      if (reply) return;
      await sleep(attempt * 1000, undefined, { signal });
    }
  }

  async #follow(): Part['result'] {
    const { id, deadline, maxKeptBytes, format, hasStarted, expiry } = this.saved;
    const capture = this.#capture;
    const ending = await new Follower(this.machine, {
      ...{ id, deadline, maxKeptBytes },
      timeoutSeconds: format.timeoutSeconds,
      sinks: { out: capture.sinks.stdout, err: capture.sinks.stderr },
      signal: this.#stopping.signal,
    }).ending();
    const { kind } = ending;
    this.#isOutOfReach = kind === 'outOfReach';
    if (kind === 'exited') return commandEnd(format, ending, capture);
    if (kind === 'timedOut' || kind === 'cancelled') return commandEnd(format, { kind }, capture);
    if (kind === 'unstarted' && !hasStarted && Date.now() < expiry) {
      capture.finish();
      return { outcome: 'skipped', result: errorResult('The command never reached the host. Nothing was run.') };
    }
    return unknownEnd(
      `${NOT_KNOWN_BECAUSE[kind]}, so its outcome is not known. It was not run again.`,
      format,
      capture,
    );
  }
}
