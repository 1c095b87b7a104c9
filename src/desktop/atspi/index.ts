import { UserError } from '../../support/errors.ts';
import { ancestorsOf } from './ancestry.ts';
import { listApplications } from './applications.ts';
import { type Bus, type Environment, keptBus } from './bus.ts';
import { selectOption } from './choices.ts';
import { LATE, within } from './deadline.ts';
import { insertText, isCaretAtEnd, moveCaretToEnd, selectText, setText } from './edit.ts';
import { Events } from './events.ts';
import { withPlainText } from './hypertext.ts';
import { doAction, grabFocus, setValue } from './operate.ts';
import { scrollIntoView } from './scroll.ts';
import { readScrollback } from './scrollback.ts';
import { renewed } from './tables.ts';
import { readText } from './text.ts';
import { Walk } from './tree.ts';
import type { Accessibility, Address } from './types.ts';
import { type Visit, visiting } from './visit.ts';

const CONNECT_MS = 15_000;
const CALL_MS = 5000;

async function readOne(visit: Visit, address: Address) {
  const walk = new Walk({ maxDepth: 0, maxNodes: 1 });
  await walk.run(visit, address);
  return walk.root && withPlainText(walk.root);
}

/** Connects on first use. */
export function openAccessibility(env: Environment): Accessibility {
  const lifetime = new AbortController();
  const kept = keptBus(env, lifetime.signal);
  const events = new Events(env);

  async function connect(signal: AbortSignal): Promise<Bus> {
    const bus = await within(CONNECT_MS, signal, kept);
    if (bus === LATE) throw new UserError('The accessibility bus does not answer. Try again.');
    return bus;
  }

  async function on<T, Values extends unknown[]>(
    address: Address,
    signal: AbortSignal,
    work: (visit: Visit, address: Address, ...values: Values) => Promise<T>,
    ...values: Values
  ): Promise<T> {
    const bus = await connect(signal);
    const result = await visiting(bus, address.bus, CALL_MS, signal, async (visit) =>
      work(visit, await renewed(visit, address), ...values),
    );
    if (result !== LATE) return result;
    throw new UserError(
      `The application did not answer within ${CALL_MS / 1000} s: it is busy or frozen. ` +
        'It may still do what was asked, so look at it before trying again.',
    );
  }

  return {
    applications: async (signal) => listApplications(await connect(signal), signal),
    async tree(root, limits, signal) {
      const walk = new Walk(limits);
      const bus = await connect(signal);
      const outcome = await visiting(bus, root.bus, limits.deadlineMs, signal, (visit) => walk.run(visit, root));
      // A copy when late, since replies that are on their way would still add to it.
      const read = outcome === LATE ? structuredClone(walk.root) : walk.root;
      const cut = outcome === LATE ? 'time' : walk.cut;
      const vanished = walk.vanished.length > 0 ? walk.vanished : undefined;
      return { root: read && !limits.asDocument ? withPlainText(read) : read, cut, vanished };
    },
    read: (address, signal) => on(address, signal, readOne),
    ancestors: (address, signal) => on(address, signal, ancestorsOf),
    doAction: (address, name, signal) => on(address, signal, doAction, name),
    grabFocus: (address, signal) => on(address, signal, grabFocus),
    scrollIntoView: (address, signal) => on(address, signal, scrollIntoView),
    readText: (address, signal) => on(address, signal, readText),
    textLength: (address, signal) => on(address, signal, (visit, at) => visit.number(at, 'Text', 'CharacterCount')),
    readScrollback: (terminal, signal) => on(terminal, signal, readScrollback),
    isCaretAtEnd: (address, signal) => on(address, signal, isCaretAtEnd),
    moveCaretToEnd: (address, signal) => on(address, signal, moveCaretToEnd),
    setText: (address, text, signal) => on(address, signal, setText, text),
    insertText: (address, text, signal) => on(address, signal, insertText, text),
    selectText: (address, start, end, signal) => on(address, signal, selectText, start, end),
    selectOption: (holder, option, signal) => on(holder, signal, selectOption, option),
    setValue: (address, value, signal) => on(address, signal, setValue, value),
    onEvent: (listener, signal) => events.listen(listener, signal),
    async close() {
      events.close();
      lifetime.abort();
    },
  };
}
