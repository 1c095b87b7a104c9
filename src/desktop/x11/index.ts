import { UserError } from '../../support/errors.ts';
import { Limiter } from '../../support/limiter.ts';
import { unlessAborted } from '../../support/waiting.ts';
import type { InputTurn, Screen } from '../screen.ts';
import { ClipboardOwner, readClipboard } from './clipboard.ts';
import { openConnection } from './connect.ts';
import type { Connection } from './connection.ts';
import { Devices, NO_INPUT } from './devices.ts';
import { typeKeysyms } from './keyboard.ts';
import { keysymOfKey, keysymsOfText } from './keysyms.ts';
import { listMonitors } from './monitors.ts';
import { NO_OUTLINES, Outlines } from './outlines.ts';
import { click, drag, movePointer, scroll } from './pointer.ts';
import { canCapture, NO_CAPTURE, screenshot } from './screenshot.ts';
import { closeWindow, configureWindow, focusWindow, listPopups, listWindows } from './windows.ts';

const NO_MANAGER = 'No EWMH window manager is running, so windows cannot be listed, focused, moved or closed.';

/** What lasts only as long as one connection. */
interface Link {
  readonly x: Connection;
  readonly clipboard: ClipboardOwner;
  readonly outlines: Outlines;
}

async function limitationsOf(x: Connection): Promise<string[]> {
  const [manager, xtest, xkb, shape] = await Promise.all([
    x.numbers(x.root, '_NET_SUPPORTING_WM_CHECK'),
    x.extension('xtest'),
    x.extension('xkb'),
    x.extension('shape'),
  ]);
  return [
    manager.length === 0 && NO_MANAGER,
    !(xtest && xkb) && NO_INPUT,
    !shape && NO_OUTLINES,
    !canCapture(x) && NO_CAPTURE,
  ].filter((limitation) => limitation !== false);
}

/** An X display over one kept connection, opened on first use and again after it is lost. It runs no programs. */
export function x11Screen(env: Readonly<Record<string, string>>): Screen {
  const closing = new AbortController();
  const inputs = new Limiter(1, Number.POSITIVE_INFINITY, '');
  let current: Link | undefined;
  let opening: Promise<Link> | undefined;

  async function link(): Promise<Link> {
    closing.signal.throwIfAborted();
    if (current?.x.isOpen) return current;
    opening ??= openConnection(env)
      .then((x) => {
        current = { x, clipboard: new ClipboardOwner(x), outlines: new Outlines(x) };
        return current;
      })
      .finally(() => {
        opening = undefined;
      });
    return opening;
  }

  async function use<T>(signal: AbortSignal, work: (link: Link) => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    return unlessAborted(work(await unlessAborted(link(), signal)), signal);
  }

  /** One at a time. An abort does not return early, so that all is released before the caller goes on. */
  function input(turn: InputTurn, work: (devices: Devices) => Promise<void>): Promise<void> {
    const check = () => {
      closing.signal.throwIfAborted();
      turn.check();
    };
    return inputs.run(turn.signal, async () => Devices.use((await link()).x, { signal: turn.signal, check }, work));
  }

  return {
    kind: 'x11',
    knowsStacking: true,
    limitations: (signal) => use(signal, ({ x }) => limitationsOf(x)),
    monitors: (signal) => use(signal, ({ x }) => listMonitors(x)),
    windows: (signal) => use(signal, ({ x }) => listWindows(x)),
    popups: (signal) => use(signal, ({ x }) => listPopups(x)),
    focusWindow: (id, signal) => use(signal, ({ x }) => focusWindow(x, id, signal)),
    configureWindow: (id, area, signal) => use(signal, ({ x }) => configureWindow(x, id, area, signal)),
    closeWindow: (id, signal) => use(signal, ({ x }) => closeWindow(x, id)),
    outline: (id, color, signal) => use(signal, ({ outlines }) => outlines.set(id, color)),
    capture: (area, maxSide, signal) => use(signal, ({ x }) => screenshot(x, area, maxSide)),
    movePointer: (to, turn) => input(turn, (devices) => movePointer(devices, to)),
    click: (at, how, turn) => input(turn, (devices) => click(devices, at, how)),
    drag: (path, seconds, turn) => input(turn, (devices) => drag(devices, path, seconds)),
    scroll: (at, direction, steps, turn) => input(turn, (devices) => scroll(devices, at, direction, steps)),
    pressKey: (key, modifiers, turn) => input(turn, (devices) => typeKeysyms(devices, [keysymOfKey(key)], modifiers)),
    typeText: (text, turn) => input(turn, (devices) => typeKeysyms(devices, keysymsOfText(text), [])),
    recover: (signal) => inputs.run(signal, async () => Devices.recover((await link()).x, signal)),
    readClipboard: (signal) => use(signal, ({ x }) => readClipboard(x)),
    writeClipboard: (text, signal) => use(signal, ({ clipboard }) => clipboard.write(text)),
    async close() {
      closing.abort(new UserError('The gateway is shutting down.'));
      await opening?.catch(() => {});
      await inputs.run(new AbortController().signal, async () => current?.x.close());
    },
  };
}
