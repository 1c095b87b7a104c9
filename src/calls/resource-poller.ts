import { createHash } from 'node:crypto';
import { messageOf } from '../support/errors.ts';
import { Limiter } from '../support/limiter.ts';
import { timerMs } from '../support/units.ts';

/** Few, so that subscriptions never fill the queue in which calls wait. */
const READINGS_AT_ONCE = 4;

interface Subscriber {
  readonly caller: string;
  /** Whether a change would reach anybody now. A client may leave without ending its session. */
  isListening(): boolean;
  onChange(): void;
}

type Read = (signal: AbortSignal) => Promise<unknown>;

interface Poll {
  readonly subscribers: Set<Subscriber>;
  readonly stop: AbortController;
  readonly started: Promise<void>;
}

/** Rereads each subscribed resource on a timer, once for all of its subscribers, and only while one of them listens. */
export class ResourcePoller {
  readonly #polls = new Map<string, Poll>();
  readonly #turns = new Limiter(READINGS_AT_ONCE, Number.POSITIVE_INFINITY, '', { lendsTurns: true });

  /** Resolves after the first reading, so that every later change is seen. */
  async watch(uri: string, seconds: number, read: Read, subscriber: Subscriber): Promise<() => void> {
    const poll = this.#polls.get(uri) ?? this.#start(seconds, read, subscriber);
    this.#polls.set(uri, poll);
    poll.subscribers.add(subscriber);
    await poll.started;
    return () => {
      if (!poll.subscribers.delete(subscriber) || poll.subscribers.size > 0) return;
      poll.stop.abort();
      this.#polls.delete(uri);
    };
  }

  #start(seconds: number, read: Read, first: Subscriber): Poll {
    const subscribers = new Set<Subscriber>();
    const stop = new AbortController();
    let last: string | undefined;
    let timer: NodeJS.Timeout | undefined;
    const check = async () => {
      const listener = last === undefined ? first : [...subscribers].find((subscriber) => subscriber.isListening());
      const current = listener ? await this.#fingerprint(read, listener, stop.signal) : last;
      if (stop.signal.aborted) return;
      if (last !== undefined && current !== last) for (const subscriber of subscribers) subscriber.onChange();
      last = current;
      timer = setTimeout(check, timerMs(seconds)).unref();
    };
    stop.signal.addEventListener('abort', () => clearTimeout(timer));
    return { subscribers, stop, started: check() };
  }

  async #fingerprint(read: Read, { caller }: Subscriber, signal: AbortSignal): Promise<string> {
    const reading = await this.#turns.run(signal, () => read(signal), caller).catch(messageOf);
    return createHash('sha256')
      .update(JSON.stringify(reading) ?? '')
      .digest('base64');
  }
}
