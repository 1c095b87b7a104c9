// Waits for the window of an application that was just started. The first to open may be a splash screen, and a
// window comes some time before its elements do. So the wait goes on until one can be read.
import { identityOf } from '../../process/identity.ts';
import { becomes } from '../../support/waiting.ts';
import type { NativeWindow } from '../screen.ts';
import type { Turn } from './turn.ts';

const POLL_MS = 100;
/** A launcher may end at once, and leave the window to a process that was already running. */
const WINDOW_AFTER_EXIT_MS = 5000;
/** A splash screen does not take the focus. A window that has it, and stays unreadable, lacks accessibility. */
const FOCUSED_MS = 8000;

/** `opened` lists the windows that are new. The remark says why the window cannot be read. */
export async function firstWindow(
  pid: number,
  opened: () => Promise<NativeWindow[]>,
  ms: number,
  { view, signal }: Turn,
) {
  let found: { window?: NativeWindow; remark?: string } = {};
  let lastSignOfLife = performance.now();
  let lastUnfocused = performance.now();

  async function isOver(): Promise<boolean> {
    const windows = await opened();
    const own = windows.filter((window) => window.pid === pid);
    found = {};
    for (const window of own.length > 0 ? own : windows) {
      const remark = await view.unreadiness(window.id, signal).catch(() => 'It could not be read.');
      if (!remark || !found.window?.focused) found = { window, remark };
      if (!remark) return true;
    }
    const now = performance.now();
    if (found.window || identityOf(pid)) lastSignOfLife = now;
    if (!found.window?.focused) lastUnfocused = now;
    return now - lastSignOfLife > WINDOW_AFTER_EXIT_MS || now - lastUnfocused > FOCUSED_MS;
  }
  await becomes(isOver, ms, signal, POLL_MS);
  // An application that is starting answers late, and by then its window may have another title and place.
  const latest = found.window && (await opened()).find(({ id }) => id === found.window?.id);
  return { ...found, window: latest ?? found.window };
}
