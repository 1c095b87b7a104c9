import { UserError } from '../../support/errors.ts';
import { type Environment, openBus } from './bus.ts';
import { LATE, within } from './deadline.ts';
import { AddMatch, ATSPI, DAEMON, REGISTRY, RegisterEvent } from './protocol.ts';

const REGISTER_MS = 8000;
const RETRY_MS = 500;
const INTERFACES = ['Object', 'Window'];
/** Not bounds or caret moves, which come in floods. */
const EVENTS = [
  'object:state-changed',
  'object:children-changed',
  'object:property-change',
  'object:text-changed',
  'object:selection-changed',
  'window:',
];

type Listener = (bus: string) => void;

/** Events have a connection of their own, open while someone listens. The registry forgets them when it closes. */
export class Events {
  readonly #listeners = new Set<Listener>();
  #subscription: { ready: Promise<void>; end: AbortController } | undefined;

  constructor(private readonly env: Environment) {}

  async listen(listener: Listener, signal: AbortSignal): Promise<() => void> {
    const own: Listener = (bus) => listener(bus);
    const stop = () => {
      if (this.#listeners.delete(own) && this.#listeners.size === 0) this.close();
    };
    this.#listeners.add(own);
    try {
      const outcome = await within(REGISTER_MS, signal, () => {
        const end = new AbortController();
        this.#subscription ??= { end, ready: this.#subscribe(end.signal) };
        return this.#subscription.ready;
      });
      if (outcome === LATE) throw new UserError('The accessibility registry does not answer. Try again.');
      return stop;
    } catch (error) {
      stop();
      throw error;
    }
  }

  close(): void {
    this.#listeners.clear();
    this.#subscription?.end.abort();
    this.#subscription = undefined;
  }

  async #subscribe(end: AbortSignal): Promise<void> {
    const link = await openBus(this.env, end);
    link.onSignal = ({ sender, interface: name }) => {
      if (sender && name?.startsWith(`${ATSPI}Event.`)) for (const listener of this.#listeners) listener(sender);
    };
    void link.closed.then(() => this.#retry(end));
    await Promise.all([
      ...INTERFACES.map((name) => link.call(DAEMON, AddMatch, `type='signal',interface='${ATSPI}Event.${name}'`)),
      ...EVENTS.map((event) => link.call(REGISTRY, RegisterEvent, event)),
    ]);
  }

  #retry(end: AbortSignal): void {
    if (!end.aborted) setTimeout(() => this.#subscribe(end).catch(() => this.#retry(end)), RETRY_MS).unref();
  }
}
