import { setTimeout as sleep } from 'node:timers/promises';
import type { Handle } from '../../catalog/job.ts';
import type { Sink } from '../../process/command.ts';
import { formatBytes } from '../../support/units.ts';
import type { Ending, Execution, Reader } from '../host.ts';
import type { StreamName } from './connection.ts';
import { REPORT_BYTES } from './far-side/launcher.ts';
import type { SshHost } from './host.ts';

/** The least time between two reports grows, so that a task which prints all the time is read once a second. */
const FIRST_PAUSE_MS = 20;
const MAX_PAUSE_MS = 1000;
const FORGET_ATTEMPTS = 5;

/** All that any gateway with the same hosts needs to find a task. Times are milliseconds since 1970. */
export interface SshHandle extends Handle {
  readonly kind: 'ssh';
  readonly host: string;
  readonly runAs?: string;
  /** Names its folder on the host. */
  readonly id: string;
  /** False if the request may never have reached the host. */
  readonly hasStarted: boolean;
  /** It only decides how long an unreachable host is tried: the host keeps its own. */
  readonly deadline?: number;
  /** Until then, a host with no folder for it never started it. */
  readonly expiry: number;
  readonly maxKeptBytes: number;
}

interface Report {
  readonly ending?: Ending;
  readonly hasMore?: boolean;
}

const notKnown = (cause: string): Ending => ({
  kind: 'unknown',
  reason: `${cause}, so its outcome is not known. It was not run again.`,
});

/**
 * A task that its host looks after. The gateway only reads it, from the first byte that the host has kept, so any
 * number of gateways and connections can come and go.
 */
export class Follower implements Execution {
  readonly ending: Promise<Ending>;
  readonly #received = { out: 0, err: 0 };
  #isOutOfReach = false;

  constructor(
    private readonly host: SshHost,
    readonly saved: SshHandle,
    private readonly reader: Reader,
    timeoutSeconds: number,
  ) {
    this.ending = this.#follow(saved.deadline ?? Date.now() + timeoutSeconds * 1000);
  }

  async detach(): Promise<Handle> {
    return this.saved;
  }

  isOutOfReach(): boolean {
    return this.#isOutOfReach;
  }

  release(): void {
    if (!this.#isOutOfReach) this.host.pool.finishFirst(this.#forget());
  }

  /**
   * A stop goes with every report until the task has ended. A host that does not answer is tried until the deadline, by
   * which it has stopped the command itself. If the gateway stops first, nobody records this ending: the task is then
   * the next gateway's.
   */
  async #follow(deadline: number): Promise<Ending> {
    const { pool, target } = this.host;
    const { signal } = this.reader;
    const patienceMs = (target.ssh.silenceSeconds + target.ssh.connectTimeoutSeconds) * 1000;
    let heardAt = Date.now();
    let pauseMs = FIRST_PAUSE_MS;
    for (;;) {
      const isStopping = signal.aborted;
      const report = await this.#read(isStopping).catch(() => undefined);
      if (report?.ending && !pool.closing.aborted) {
        this.#isOutOfReach = false;
        return report.ending;
      }
      this.#isOutOfReach = !report;
      const isHopeless = !report && Date.now() > Math.max(heardAt, deadline) + patienceMs;
      if (isHopeless || pool.closing.aborted) return notKnown('The host cannot be reached any more');
      if (report?.hasMore) continue;

      const newStop = isStopping ? undefined : signal;
      pauseMs = Math.min(pauseMs * 1.5, MAX_PAUSE_MS);
      await sleep(pauseMs, undefined, { signal: newStop }).catch(() => {});
      if (report) {
        await this.host.control.news(this.saved.id, newStop);
        heardAt = Date.now();
      }
      if (newStop?.aborted) pauseMs = FIRST_PAUSE_MS;
    }
  }

  async #read(isStopping: boolean): Promise<Report> {
    const { out, err } = this.#received;
    const words = ['report_task', this.saved.id, `${out}`, `${err}`, isStopping ? 'cancel' : ''];
    const { code, stdout, stderr } = await this.host.control.call(words, { isUrgent: isStopping });
    // As when the host is out of processes. That says nothing of the task, so it is asked again.
    if (code !== 0) throw new Error('The host gave no report.');
    const lineEnd = stdout.indexOf('\n');
    const [state = '', outTotal, errTotal, left] = stdout.toString('latin1', 0, lineEnd).split(' ');
    const taken = [this.#take('out', stdout.subarray(lineEnd + 1)), this.#take('err', stderr)];
    if (taken.some((size) => size >= REPORT_BYTES)) return { hasMore: true };
    if (state === 'running') return {};
    await this.#takeTail('out', Number(outTotal));
    await this.#takeTail('err', Number(errTotal));
    return { ending: this.#endingIn(state, left === 'left') };
  }

  #endingIn(state: string, hasLeftProcesses: boolean): Ending {
    const code = /^exited\.(\d{1,3})$/.exec(state)?.[1];
    if (code) return { kind: 'exited', code: Number(code), ...(hasLeftProcesses && { hasLeftProcesses }) };
    if (state === 'timedOut' || state === 'cancelled') return { kind: state };
    if (state !== 'unstarted') {
      return notKnown('The process that looked after the task on the host was killed, as by a reboot');
    }
    const neverStarted = !this.saved.hasStarted && Date.now() < this.saved.expiry;
    if (neverStarted) return { kind: 'skipped', reason: 'The command never reached the host. Nothing was run.' };
    return notKnown('The host has no record of the task');
  }

  #sinkOf(stream: StreamName): Sink | undefined {
    return stream === 'out' ? this.reader.stdout : this.reader.stderr;
  }

  /** The cap is the host's to keep, but a host is not trusted to. */
  #take(stream: StreamName, chunk: Buffer): number {
    const allowed = chunk.subarray(0, Math.max(0, this.saved.maxKeptBytes + 1024 - this.#received[stream]));
    this.#received[stream] += allowed.length;
    if (allowed.length > 0) this.#sinkOf(stream)?.(allowed);
    return allowed.length;
  }

  /** Where the stream's file stopped short, at the cap or on a full disk, adds a note and the stream's last bytes. */
  async #takeTail(stream: StreamName, total: number): Promise<void> {
    const missing = total - this.#received[stream];
    if (!(missing > 0)) return;
    const tail = (await this.host.control.call(['task_tail', this.saved.id, stream])).stdout.subarray(-missing);
    const dropped = missing - tail.length;
    const note = dropped > 0 ? `\n[... the host did not keep ${formatBytes(dropped)} of output ...]\n` : '';
    this.#received[stream] = total;
    this.#sinkOf(stream)?.(Buffer.concat([Buffer.from(note), tail]));
  }

  /** If every attempt fails, the host sweeps the folder away when it expires. */
  async #forget(): Promise<void> {
    for (let attempt = 1; attempt <= FORGET_ATTEMPTS; attempt++) {
      const reply = await this.host.control.call(['forget_task', this.saved.id]).catch(() => undefined);
      if (reply) return;
      await sleep(attempt * 1000, undefined, { signal: this.host.pool.closing });
    }
  }
}
