import { createHash } from 'node:crypto';
import { messageOf } from '../support/errors.ts';
import { timerMs } from '../support/units.ts';

type Read = (signal: AbortSignal) => Promise<unknown>;

interface Poll {
  readonly listeners: Set<() => void>;
  readonly stop: AbortController;
  readonly started: Promise<void>;
}

async function fingerprint(read: Read, signal: AbortSignal): Promise<string> {
  const reading = await read(signal).catch(messageOf);
  return createHash('sha256').update(JSON.stringify(reading)).digest('base64');
}

function startPoll(seconds: number, read: Read): Poll {
  const listeners = new Set<() => void>();
  const stop = new AbortController();
  let last: string | undefined;
  let timer: NodeJS.Timeout | undefined;
  const check = async () => {
    const current = await fingerprint(read, stop.signal);
    if (stop.signal.aborted) return;
    if (last !== undefined && current !== last) for (const listener of listeners) listener();
    last = current;
    timer = setTimeout(check, timerMs(seconds)).unref();
  };
  stop.signal.addEventListener('abort', () => clearTimeout(timer));
  return { listeners, stop, started: check() };
}

/** Rereads each subscribed resource on a timer, once for all of its subscribers. */
export class ResourcePoller {
  readonly #polls = new Map<string, Poll>();

  /** Resolves after the first reading, so that every later change is seen. */
  async watch(uri: string, seconds: number, read: Read, onChange: () => void): Promise<() => void> {
    const poll = this.#polls.get(uri) ?? startPoll(seconds, read);
    this.#polls.set(uri, poll);
    const listener = () => onChange();
    poll.listeners.add(listener);
    await poll.started;
    return () => {
      if (!poll.listeners.delete(listener) || poll.listeners.size > 0) return;
      poll.stop.abort();
      this.#polls.delete(uri);
    };
  }
}
