import { UserError } from '../../support/errors.ts';
import type { Accessibility } from '../atspi/types.ts';
import { orRefusal } from './absent.ts';

/** Tells when applications report changes. Without an accessibility bus it hears nothing, and waits run their time. */
export class Activity {
  #heard = false;
  #wake: (() => void) | undefined;
  #unsubscribe: (() => void) | undefined;

  /** `buses` narrows it to some applications. */
  static async watch(accessibility: Accessibility, signal: AbortSignal, buses?: ReadonlySet<string>) {
    const activity = new Activity(signal);
    const listener = (bus: string) => {
      if (buses?.size && !buses.has(bus)) return;
      activity.#heard = true;
      activity.#wake?.();
    };
    const subscription = await orRefusal(accessibility.onEvent(listener, signal));
    if (!(subscription instanceof UserError)) activity.#unsubscribe = subscription;
    return activity;
  }

  private constructor(private readonly signal: AbortSignal) {}

  /** Whether there was an event since the last call, or is one within `ms`. */
  async next(ms: number): Promise<boolean> {
    if (!this.#heard && !this.signal.aborted) {
      await new Promise<void>((resolve) => {
        const wake = () => {
          clearTimeout(timer);
          this.signal.removeEventListener('abort', wake);
          resolve();
        };
        const timer = setTimeout(wake, ms);
        this.signal.addEventListener('abort', wake);
        this.#wake = wake;
      });
    }
    this.signal.throwIfAborted();
    const heard = this.#heard;
    this.#heard = false;
    return heard;
  }

  /** Waits up to `firstMs` for events to begin, then until they pause, or have gone on for `capMs`. */
  async settle(firstMs: number, quietMs: number, capMs: number): Promise<void> {
    if (!(await this.next(firstMs))) return;
    const end = performance.now() + capMs;
    while (performance.now() < end && (await this.next(quietMs)));
  }

  stop(): void {
    this.#unsubscribe?.();
  }
}
