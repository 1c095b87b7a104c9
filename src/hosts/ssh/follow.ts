import { setTimeout as sleep } from 'node:timers/promises';
import type { Sink } from '../../process/command.ts';
import { formatBytes } from '../../support/units.ts';
import { unlessAborted } from '../../support/waiting.ts';
import type { StreamName } from './connection.ts';
import { REPORT_BYTES } from './far-side/launcher.ts';
import type { Machine } from './machine.ts';

const FIRST_PAUSE_MS = 20;
const MAX_PAUSE_MS = 1000;
const MAX_RETRY_PAUSE_MS = 5000;

/** `lost`: its keeper was killed, as by a reboot. `unstarted`: the host has no record of it. */
type TaskEnding =
  | { readonly kind: 'exited'; readonly code: number }
  | { readonly kind: 'timedOut' | 'cancelled' | 'lost' | 'unstarted' | 'outOfReach' };

interface Followed {
  readonly id: string;
  /** In milliseconds since 1970. It only decides how long an unreachable host is tried: the host keeps its own. */
  readonly deadline?: number;
  readonly timeoutSeconds: number;
  readonly maxKeptBytes: number;
  readonly sinks: Partial<Record<StreamName, Sink>>;
  /** Cancels the task. */
  readonly signal: AbortSignal;
}

/**
 * Reads a task's output from its first byte until the task ends. It asks again and again rather than holding a
 * connection, so a lost link costs only the time to open another, and many tasks can share one.
 */
export class Follower {
  readonly #received = { out: 0, err: 0 };

  constructor(
    private readonly machine: Machine,
    private readonly task: Followed,
  ) {}

  /** If the gateway stops first, this gives up. Nobody records that: the task is then the next gateway's. */
  async ending(): Promise<TaskEnding> {
    const { pool, target } = this.machine;
    const { signal, timeoutSeconds } = this.task;
    const patienceMs = (target.ssh.silenceSeconds + target.ssh.connectTimeoutSeconds) * 1000;
    let { deadline } = this.task;
    let heardAt = Date.now();
    let pauseMs = FIRST_PAUSE_MS;
    for (;;) {
      const wasCancelled = signal.aborted;
      const report = await this.#read().catch(() => undefined);
      if (pool.closing.aborted) return { kind: 'outOfReach' };
      if (report?.ending) return report.ending;
      if (report) {
        heardAt = Date.now();
        deadline ??= heardAt + timeoutSeconds * 1000;
      } else if (Date.now() > Math.max(heardAt, wasCancelled ? 0 : (deadline ?? 0)) + patienceMs) {
        return { kind: 'outOfReach' };
      }
      if (report?.hasMore) continue;
      pauseMs = Math.min(pauseMs * 1.5, report ? MAX_PAUSE_MS : MAX_RETRY_PAUSE_MS);
      const pause = unlessAborted(
        sleep(pauseMs, undefined, { signal: pool.closing }),
        wasCancelled ? pool.closing : signal,
      );
      await pause.catch(() => {
        pauseMs = FIRST_PAUSE_MS;
      });
    }
  }

  #call(...words: (string | number)[]) {
    return this.machine.call(words.map(String), this.machine.pool.closing);
  }

  async #read(): Promise<{ ending?: TaskEnding; hasMore?: boolean }> {
    const { id, signal } = this.task;
    const { out, err } = this.#received;
    const { code, stdout, stderr } = await this.#call('report_task', id, out, err, signal.aborted ? 'cancel' : '');
    // As when the host is out of processes. That says nothing of the task, so it is asked again.
    if (code !== 0) throw new Error('The host gave no report.');
    const lineEnd = stdout.indexOf('\n');
    const [state = '', outTotal, errTotal] = stdout.toString('latin1', 0, lineEnd).split(' ');
    const news = { out: stdout.subarray(lineEnd + 1), err: stderr };
    const taken = [this.#take('out', news.out), this.#take('err', news.err)];
    if (taken.some((size) => size >= REPORT_BYTES)) return { hasMore: true };
    if (state === 'running') return {};
    const ending = endingIn(state);
    await this.#takeTail('out', Number(outTotal));
    await this.#takeTail('err', Number(errTotal));
    return { ending };
  }

  /** The cap is the host's to keep, but a host is not trusted to. */
  #take(stream: StreamName, chunk: Buffer): number {
    const allowed = chunk.subarray(0, Math.max(0, this.task.maxKeptBytes + 1024 - this.#received[stream]));
    this.#received[stream] += allowed.length;
    if (allowed.length > 0) this.task.sinks[stream]?.(allowed);
    return allowed.length;
  }

  /** Where the stream's file stopped short, at the cap or on a full disk, adds a note and the stream's last bytes. */
  async #takeTail(stream: StreamName, total: number): Promise<void> {
    const missing = total - this.#received[stream];
    if (!(missing > 0)) return;
    const tail = (await this.#call('task_tail', this.task.id, stream)).stdout.subarray(-missing);
    const dropped = missing - tail.length;
    const note = dropped > 0 ? `\n[... the host did not keep ${formatBytes(dropped)} of output ...]\n` : '';
    this.#received[stream] = total;
    this.task.sinks[stream]?.(Buffer.concat([Buffer.from(note), tail]));
  }
}

function endingIn(state: string): TaskEnding {
  const code = /^exited\.(\d{1,3})$/.exec(state)?.[1];
  if (code) return { kind: 'exited', code: Number(code) };
  return { kind: state === 'timedOut' || state === 'cancelled' || state === 'unstarted' ? state : 'lost' };
}
