import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../../support/errors.ts';
import type { Button, Direction, Modifier, Point } from '../screen.ts';
import type { Devices } from './devices.ts';
import { modifierKeycodes, readLayout } from './keyboard.ts';
import { areaOf } from './windows.ts';

const BUTTONS: Record<Button, number> = { left: 1, middle: 2, right: 3 };
const WHEEL: Record<Direction, number> = { up: 4, down: 5, left: 6, right: 7 };
const STEP_MS = 16;

/** The server would move the pointer to the nearest edge, and so click something else. */
async function checkOnDesktop({ x }: Devices, points: readonly Point[]): Promise<void> {
  const { width, height } = await areaOf(x, x.root);
  const outside = points.find((point) => !(point.x >= 0 && point.y >= 0 && point.x < width && point.y < height));
  if (!outside) return;
  throw new UserError(
    `The point ${outside.x},${outside.y} is outside the desktop, which is ${width}x${height}. Move or scroll the target into view.`,
  );
}

export async function movePointer(devices: Devices, to: Point): Promise<void> {
  await checkOnDesktop(devices, [to]);
  devices.move(to);
}

export async function click(
  devices: Devices,
  at: Point,
  how: { button: Button; count: number; modifiers: readonly Modifier[] },
): Promise<void> {
  const held = how.modifiers.length > 0 ? modifierKeycodes(await readLayout(devices), how.modifiers) : [];
  await movePointer(devices, at);
  await devices.tap('button', BUTTONS[how.button], held, how.count);
}

export async function scroll(devices: Devices, at: Point | undefined, direction: Direction, steps: number) {
  if (at) await movePointer(devices, at);
  for (let done = 0; done < steps; done++) await devices.tap('button', WHEEL[direction]);
}

/** Moves in small steps, since toolkits start a drag only after some motion with the button down. */
export async function drag(devices: Devices, path: readonly Point[], seconds: number): Promise<void> {
  const [start, ...rest] = path;
  if (!start || rest.length === 0) throw new UserError('A drag needs at least two points.');
  await checkOnDesktop(devices, path);
  const legMs = (seconds * 1000) / rest.length;
  const steps = Math.max(2, Math.round(legMs / STEP_MS));
  devices.move(start);
  devices.press('button', BUTTONS.left);
  let from = start;
  for (const to of rest) {
    for (let step = 1; step <= steps; step++) {
      await sleep(legMs / steps);
      devices.move({ x: from.x + ((to.x - from.x) * step) / steps, y: from.y + ((to.y - from.y) * step) / steps });
      await devices.x.sync();
    }
    from = to;
  }
  await sleep(STEP_MS);
  devices.release('button', BUTTONS.left);
}
