import { UserError } from './errors.ts';
import { holdings } from './fair-share.ts';

/** Whom a job waits for, and how they give it up. A call's context is one. */
export interface Requester {
  readonly signal: AbortSignal;
  readonly caller?: { readonly name: string };
}

interface Waiter {
  readonly caller: string;
  admit(): void;
  refuse(): void;
}

/**
 * Lets a bounded number of jobs run and a bounded number wait. One caller may use all of both. Among several, the next
 * turn goes to whoever has the fewest, and a full queue makes room at the cost of whoever has the most places in it.
 */
export class Limiter {
  #total = 0;
  readonly #running = new Map<string, number>();
  /** Oldest first. */
  readonly #waiting = new Set<Waiter>();

  /**
   * With `lendsTurns`, a caller who has no turn need not wait behind one who takes several: it gets one more than the
   * limit allows. So up to twice `maxRunning` may run.
   */
  constructor(
    private readonly maxRunning: number,
    private readonly maxWaiting: number,
    private readonly refusal: string,
    private readonly options: { readonly lendsTurns?: boolean } = {},
  ) {}

  /** Where a turn is free, `job` has been called by the time that this returns. */
  async run<T>(signal: AbortSignal, job: () => Promise<T>, caller = ''): Promise<T> {
    signal.throwIfAborted();
    if (this.#mayStart(caller)) this.#count(caller, 1);
    else await this.#wait(signal, caller);
    try {
      return await job();
    } finally {
      this.#count(caller, -1);
      this.#admitNext(caller);
    }
  }

  #turnsOf(caller: string): number {
    return this.#running.get(caller) ?? 0;
  }

  #count(caller: string, change: 1 | -1): void {
    const turns = this.#turnsOf(caller) + change;
    if (turns > 0) this.#running.set(caller, turns);
    else this.#running.delete(caller);
    this.#total += change;
  }

  #mayStart(caller: string): boolean {
    if (this.#total < this.maxRunning) return true;
    if (!this.options.lendsTurns || this.#running.has(caller) || this.#total >= 2 * this.maxRunning) return false;
    const someoneHoldsSeveral = this.#running.size < this.#total;
    return someoneHoldsSeveral || [...this.#waiting].some((waiter) => this.#running.has(waiter.caller));
  }

  /** Among callers with as many turns, the one whose job has just ended goes last. So they alternate at a single turn. */
  #admitNext(justServed: string): void {
    const rank = ({ caller }: Waiter) => this.#turnsOf(caller) + (caller === justServed ? 0.5 : 0);
    let next: Waiter | undefined;
    for (const waiter of this.#waiting) {
      if (!next || rank(waiter) < rank(next)) next = waiter;
    }
    if (next && this.#mayStart(next.caller)) next.admit();
  }

  /** Refuses the newest waiter of whoever has the most, if that is clearly more than `caller` has. */
  #makeRoomFor(caller: string): void {
    const places = holdings(this.#waiting, (waiter) => waiter.caller);
    const most = Math.max(0, ...places.values());
    if (most < (places.get(caller) ?? 0) + 2) throw new UserError(this.refusal);
    [...this.#waiting].findLast((waiter) => places.get(waiter.caller) === most)?.refuse();
  }

  #wait(signal: AbortSignal, caller: string): Promise<void> {
    if (this.#waiting.size >= this.maxWaiting) this.#makeRoomFor(caller);
    return new Promise((resolve, reject) => {
      const leave = () => {
        this.#waiting.delete(waiter);
        signal.removeEventListener('abort', abort);
      };
      const fail = (reason: unknown) => {
        leave();
        reject(reason);
      };
      const abort = () => fail(signal.reason);
      const waiter: Waiter = {
        caller,
        admit: () => {
          leave();
          this.#count(caller, 1);
          resolve();
        },
        refuse: () => fail(new UserError(this.refusal)),
      };
      this.#waiting.add(waiter);
      signal.addEventListener('abort', abort);
    });
  }
}
