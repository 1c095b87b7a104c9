import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { XEvent } from 'x11';
import { becomes } from '../../support/waiting.ts';
import { type Connection, ifRefused } from './connection.ts';
import { focusLineage, isViewable } from './windows.ts';

const ANSWER_MS = 10_000;
const AFTER_ABORT_MS = 500;
const WITHOUT_PING_MS = 100;

async function pingableFocus(x: Connection, ping: number): Promise<number | undefined> {
  for (const window of await focusLineage(x)) {
    if ((await x.numbers(window, 'WM_PROTOCOLS').catch(ifRefused))?.includes(ping)) return window;
  }
  return undefined;
}

/**
 * Whether the focused application has read all input so far. It looks a key up only when it reads the press, so a
 * borrowed keycode must keep its meaning until then. Its answer to a ping comes after everything sent before.
 */
export async function caughtUp(x: Connection, signal: AbortSignal): Promise<boolean> {
  const [protocols, ping] = await Promise.all([x.atom('WM_PROTOCOLS'), x.atom('_NET_WM_PING')]);
  const window = await pingableFocus(x, ping);
  if (!window) return sleep(WITHOUT_PING_MS, true);
  // In place of a time, which applications only send back.
  const token = randomInt(1, 2 ** 16);
  let isAnswered = false;
  const listener = (event: XEvent) => {
    isAnswered ||= event.name === 'ClientMessage' && event.data[0] === ping && event.data[1] === token;
  };
  const isOver = async () => isAnswered || !(await isViewable(x, window).catch(ifRefused));
  x.client.on('event', listener);
  try {
    x.client.SendClientMessage(window, window, protocols, 32, [ping, token, window], 0);
    await becomes(async () => signal.aborted || isOver(), ANSWER_MS);
    return await becomes(isOver, AFTER_ABORT_MS);
  } finally {
    x.client.off('event', listener);
  }
}
