import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { InputTurn, Point, Rect } from '../screen.ts';
import type { Session } from './programs.ts';
import { command, isSway } from './sway.ts';
import { withVirtualPointer } from './virtual-pointer.ts';

export const STEP_MS = 16;

/** Exists while the button is down, so that a button that the user is holding is never released. */
const markerOf = ({ env }: Session) =>
  env.XDG_RUNTIME_DIR && join(env.XDG_RUNTIME_DIR, `sysgate-drag-${basename(env.WAYLAND_DISPLAY ?? '')}`);

export async function endAbandonedDrag(session: Session, signal: AbortSignal): Promise<void> {
  const marker = markerOf(session);
  if (!marker || !existsSync(marker) || !isSway(session)) return;
  await command(session, ['seat - cursor release button1'], signal);
  rmSync(marker, { force: true });
}

function between(from: Point, to: Point, steps: number): Point[] {
  const part = (a: number, b: number, step: number) => Math.round(a + ((b - a) * (step + 1)) / steps);
  return Array.from({ length: steps }, (_, step) => ({ x: part(from.x, to.x, step), y: part(from.y, to.y, step) }));
}

/** The points that a drag passes after its start, one for each `STEP_MS`. */
export function dragSteps(path: readonly Point[], seconds: number): Point[] {
  const steps = Math.max(2, Math.round((seconds * 1000) / STEP_MS / (path.length - 1)));
  return path.slice(1).flatMap((to, leg) => between(path[leg] ?? to, to, steps));
}

/** Not through swaymsg, whose moves reach no window while a button is held. */
export async function drag(session: Session, desktop: Rect, path: readonly Point[], seconds: number, turn: InputTurn) {
  const [start] = path;
  if (!start) return;
  await withVirtualPointer(session, desktop, async (pointer) => {
    await pointer.move(start);
    turn.signal.throwIfAborted();
    turn.check();
    const marker = markerOf(session);
    if (marker) writeFileSync(marker, '');
    try {
      await pointer.button(true);
      for (const point of dragSteps(path, seconds)) {
        await sleep(STEP_MS, undefined, { signal: turn.signal });
        turn.check();
        await pointer.move(point);
      }
    } finally {
      await pointer.button(false);
      if (marker) rmSync(marker, { force: true });
    }
  });
}
