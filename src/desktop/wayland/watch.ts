import { isDeepStrictEqual } from 'node:util';
import { UserError } from '../../support/errors.ts';
import { becomes } from '../../support/waiting.ts';
import type { NativeWindow, Rect } from '../screen.ts';

const SETTLE_MS = 2000;
const POLL_MS = 25;
const REST_POLLS = 4;

const notFocused = (id: string): UserError =>
  new UserError(`Window ${id} did not take the focus. The screen may be locked, or another window full-screen.`);

/** Follows one window by listing them again and again, since a compositor answers before a change has happened. */
export function watchWindow(list: () => Promise<NativeWindow[]>, id: string, signal: AbortSignal) {
  async function now(): Promise<NativeWindow> {
    const window = (await list()).find((known) => known.id === id);
    if (!window) throw new UserError(`There is no window ${JSON.stringify(id)}. List the windows with desktop_status.`);
    return window;
  }
  const settles = (fits: (window: NativeWindow) => boolean) =>
    becomes(async () => fits(await now()), SETTLE_MS, signal, POLL_MS);

  return {
    now,
    async focused(): Promise<void> {
      if (!(await settles(({ focused }) => focused))) throw notFocused(id);
    },
    /** An application takes a new size, or answers with its own, some time after the command. */
    async restingArea(): Promise<Rect> {
      let { area: last } = await now();
      let sameFor = 0;
      await settles(({ area }) => {
        sameFor = isDeepStrictEqual(area, last) ? sameFor + 1 : 0;
        last = area;
        return sameFor > REST_POLLS;
      });
      return last;
    },
  };
}
