// One call on many hosts: a job made of one job for each. A rollout gives them their turns in batches.

import { errorResult, textOf, textResult } from '../catalog/content.ts';
import type { Handle, HostOutcome, Job, JobEnd, KeptOutput, TaskName } from '../catalog/job.ts';
import type { RolloutConfig } from '../config/types.ts';
import { boundText } from '../support/bounded-output.ts';
import { shortened } from '../support/quoting.ts';
import { counted } from '../support/units.ts';
import { inTime, unlessAborted } from '../support/waiting.ts';
import { fanOutEnd, type Reporting } from './fan-out-end.ts';
import { tally } from './fold.ts';
import { endOf, failedEnd, type Part, type PartEnd } from './part.ts';
import { quoted } from './quote.ts';

/** Of output, in all, in a task's record. */
const MAX_HANDLE_BYTES = 1024 * 1024;
const LATEST_HOSTS = 5;
const MAX_LATEST_LENGTH = 200;
const NOT_TOUCHED: PartEnd = { outcome: 'skipped', result: errorResult('Nothing was run.') };

interface Member {
  readonly name: string;
  /** Its work must not begin until `turn` resolves, which it may never do. */
  create(turn: Promise<void>): Part;
}

interface FanOutOptions extends Reporting {
  /** How long `detach` waits for hosts that are still connecting. */
  readonly connectMs: number;
  readonly maxKeptBytes: number;
  /** Starts the call's kept output afresh. */
  keepOutput(): KeptOutput | undefined;
}

export interface FanOutHandle extends Handle, Reporting {
  readonly kind: 'hosts';
  /** Each host's job, or how it ended. */
  readonly members: readonly { readonly name: string; readonly job?: Handle; readonly end?: PartEnd }[];
}

interface Slot {
  readonly name: string;
  readonly part: Part;
  readonly begin: () => void;
  hasBegun: boolean;
  /** Its host looks after it. */
  isKept?: boolean;
  end?: PartEnd;
}

const hasFailed = ({ end }: Slot) => end !== undefined && end.outcome !== 'ok' && end.outcome !== 'skipped';

export class FanOut implements Job {
  readonly result: Promise<JobEnd>;
  readonly #slots: Slot[];
  readonly #stopping = new AbortController();
  #mayGoOn = async () => true;

  /** A task that is followed again starts nothing, so all of its hosts are read at once. */
  constructor(
    members: readonly Member[],
    private readonly options: FanOutOptions,
    private isTask = false,
  ) {
    this.#slots = members.map(({ name, create }) => {
      let begin = () => {};
      const turn = new Promise<void>((resolve) => {
        begin = resolve;
      });
      const part = create(turn);
      part.result.catch(() => {});
      return { name, part, begin, hasBegun: false };
    });
    this.result = this.#run(isTask ? undefined : options.rollout);
  }

  latest(): string {
    const [only, second] = this.#slots;
    const states = this.hosts();
    const silent = states.filter(({ isOutOfReach }) => isOutOfReach).map(({ name }) => name);
    const names = shortened(silent.join(', '), MAX_LATEST_LENGTH);
    const note = silent.length > 0 ? `Out of reach, and being tried again: ${names}` : '';
    if (!second) return [only?.part.latest(), note].filter(Boolean).join('\n');
    const running = this.#slots.filter(({ hasBegun, end }) => hasBegun && !end).slice(0, LATEST_HOSTS);
    const lastLine = ({ part }: Slot) => shortened(part.latest().split('\n').at(-1) ?? '', MAX_LATEST_LENGTH);
    const entries = running.flatMap((slot) => [`running: ${slot.name}`, quoted(lastLine(slot)).toString()]);
    return [...entries, note, tally(states)].filter(Boolean).join('\n');
  }

  hosts(): HostOutcome[] {
    return this.#slots.map(({ name, part, hasBegun, end }) => {
      if (end) return { name, outcome: end.outcome, exitCode: end.exitCode };
      if (!hasBegun) return { name, outcome: 'waiting' };
      const outcome = this.#isStopped ? 'stopping' : 'started';
      return part.isOutOfReach?.() ? { name, outcome, isOutOfReach: true } : { name, outcome };
    });
  }

  needsGateway(): boolean {
    return this.#slots.some(({ end, isKept }) => !end && !isKept);
  }

  askBeforeEachBatch(mayGoOn: () => Promise<boolean>): void {
    this.#mayGoOn = mayGoOn;
  }

  stop(): void {
    this.#stopping.abort();
    for (const { part } of this.#slots) part.stop();
  }

  async detach(task: TaskName): Promise<Handle | undefined> {
    this.isTask = true;
    const detaching = this.#slots.map(async (slot) => {
      const keeping = slot.part.detach(task).then((handle) => {
        slot.isKept = handle !== undefined;
      });
      if (slot.hasBegun) await keeping;
    });
    await inTime(this.options.connectMs, Promise.all(detaching));
    // So that a job which has just ended is saved as that.
    await new Promise((resolve) => setImmediate(resolve));
    const maxBytes = Math.floor(MAX_HANDLE_BYTES / this.#slots.length);
    const members = this.#slots.map((slot) => savedMember(slot, maxBytes));
    if (!members.some(({ job }) => job)) return undefined;
    const { rollout } = this.options;
    return { kind: 'hosts', maxBytes: this.options.maxBytes, rollout, members } satisfies FanOutHandle;
  }

  release(): void {
    for (const { part } of this.#slots) part.release?.();
  }

  get #isStopped(): boolean {
    return this.#stopping.signal.aborted;
  }

  /** The answer may take as long as an outage of the database, so a stop does not wait for it. */
  async #mayStartNextBatch(): Promise<boolean> {
    const mayGoOn = await unlessAborted(this.#mayGoOn(), this.#stopping.signal).catch(() => false);
    return mayGoOn && !this.#isStopped;
  }

  async #run(rollout: RolloutConfig | undefined): Promise<JobEnd> {
    const slots = this.#slots;
    const batch = rollout ? (rollout.batch ?? 1) : slots.length;
    for (let first = 0; first < slots.length && !this.#isStopped && !this.#hasFailedEnough; first += batch) {
      if (first > 0 && !(await this.#mayStartNextBatch())) break;
      await Promise.all(slots.slice(first, first + batch).map((slot) => this.#see(slot)));
    }
    for (const slot of slots.filter(({ hasBegun }) => !hasBegun)) {
      slot.part.stop();
      slot.end = NOT_TOUCHED;
    }
    const endings = slots.map(({ name, end = NOT_TOUCHED }) => ({ name, ...end }));
    const stopReason = endings.some(({ outcome }) => outcome === 'skipped') ? this.#stopReason : undefined;
    const { isTask } = this;
    return fanOutEnd(endings, { ...this.options, isTask, stopReason, hasFailedEnough: this.#hasFailedEnough });
  }

  get #hasFailedEnough(): boolean {
    const { rollout } = this.options;
    if (!rollout || this.#isStopped) return false;
    return this.#slots.filter(hasFailed).length >= (rollout.stopAfterFailures ?? 1);
  }

  get #stopReason(): string {
    if (this.#isStopped) return 'It was cancelled.';
    if (this.#hasFailedEnough) return `${counted(this.#slots.filter(hasFailed).length, 'host')} failed.`;
    return 'The gateway that ran it stopped, or lost the task, before every host had its turn.';
  }

  async #see(slot: Slot): Promise<void> {
    slot.hasBegun = true;
    slot.begin();
    const end = await slot.part.result.then(endOf, failedEnd);
    slot.end =
      this.#isStopped && end.outcome === 'error' && end.exitCode === undefined ? { ...end, outcome: 'cancelled' } : end;
  }
}

function savedMember({ name, part, end }: Slot, maxBytes: number): FanOutHandle['members'][number] {
  if (!end) return { name, job: part.handle?.(maxBytes) };
  return { name, end: { ...end, result: textResult(boundText(textOf(end.result), maxBytes)) } };
}
