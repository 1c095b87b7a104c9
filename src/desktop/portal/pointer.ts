import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../../support/errors.ts';
import type { InputTurn, Point, Screen } from '../screen.ts';
import { contains } from '../view/geometry.ts';
import { dragSteps, STEP_MS } from '../wayland/drag.ts';
import { boundsHolding } from '../wayland/monitors.ts';
import { holding, type PortalInput } from './input.ts';
import { modifierKeysyms } from './keys.ts';
import type { RemoteSession } from './remote-session.ts';
import type { Shell } from './shell.ts';

/** From linux/input-event-codes.h. */
const BUTTONS = { left: 0x110, right: 0x111, middle: 0x112 };
const WHEEL = { up: [0, -1], down: [0, 1], left: [1, -1], right: [1, 1] } as const;

async function pressing(remote: RemoteSession, button: number, work?: () => Promise<void>): Promise<void> {
  try {
    await remote.notify('PointerButton', 'iu', button, 1);
    await work?.();
  } finally {
    await remote.notify('PointerButton', 'iu', button, 0);
  }
}

export function portalPointer(
  input: PortalInput,
  shell: Shell,
): Pick<Screen, 'movePointer' | 'click' | 'drag' | 'scroll'> {
  /** Checks the points, and gives the means to move among them. */
  async function prepare(points: readonly Point[], { signal }: InputTurn) {
    const desktop = boundsHolding(await shell.monitors(signal), points);
    const remote = await input.open('pointer', signal);
    const shared = remote.streams.map(({ id, position, size }) => {
      const [x, y] = position ?? [desktop.x, desktop.y];
      const [width, height] = size ?? [desktop.width, desktop.height];
      return { id, x, y, width, height };
    });
    function move(to: Point): Promise<void> {
      const stream = shared.find((area) => contains(area, to));
      if (stream) return remote.notify('PointerMotionAbsolute', 'udd', stream.id, to.x - stream.x, to.y - stream.y);
      throw new UserError(`(${to.x}, ${to.y}) is on a monitor that the user has not shared. Use one that they have.`);
    }
    const [start] = points;
    return { remote, move, moveToStart: async () => start && move(start) };
  }

  async function moveThen(at: Point | undefined, turn: InputTurn, events?: (remote: RemoteSession) => Promise<void>) {
    const { remote, moveToStart } = await prepare(at ? [at] : [], turn);
    await input.send(turn, moveToStart);
    if (events) await input.send(turn, () => events(remote));
  }

  return {
    movePointer: (to, turn) => moveThen(to, turn),
    click: (at, { button, count, modifiers }, turn) =>
      moveThen(at, turn, (remote) =>
        holding(remote, modifierKeysyms(modifiers), async () => {
          for (let done = 0; done < count; done++) await pressing(remote, BUTTONS[button]);
        }),
      ),
    scroll: (at, direction, steps, turn) =>
      moveThen(at, turn, async (remote) => {
        const [axis, sign] = WHEEL[direction];
        const notch = sign * input.traits.wheelNotch;
        for (let done = 0; done < steps; done++) {
          await remote.notify('PointerAxisDiscrete', 'ui', axis, notch);
          await sleep(STEP_MS, undefined, { signal: turn.signal });
          turn.check();
        }
      }),
    async drag(path, seconds, turn) {
      const { remote, move, moveToStart } = await prepare(path, turn);
      await input.send(turn, moveToStart);
      await input.send(turn, () =>
        pressing(remote, BUTTONS.left, async () => {
          for (const point of dragSteps(path, seconds)) {
            await sleep(STEP_MS, undefined, { signal: turn.signal });
            turn.check();
            await move(point);
          }
          // GNOME passes on movement once a frame, and a button at once.
          await sleep(2 * STEP_MS);
        }),
      );
    },
  };
}
