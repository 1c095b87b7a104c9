import type { Runner } from '../../process/command.ts';
import { UserError } from '../../support/errors.ts';
import type { Point } from '../screen.ts';
import type { Actions, Connect, View } from '../types.ts';
import { click } from './click.ts';
import { DisplayLock } from './display-lock.ts';
import { fill } from './fill.ts';
import { focusWindow } from './focus.ts';
import { chordOf } from './keys.ts';
import { launch } from './launch.ts';
import { pointOf } from './places.ts';
import { type } from './text.ts';
import { type Turn, turnOf } from './turn.ts';
import { selectText, setValue } from './values.ts';

export function createActions(connect: Connect, view: View, runner: Runner): Actions {
  const lock = new DisplayLock();

  async function act<T>(signal: AbortSignal, work: (turn: Turn) => Promise<T>): Promise<T> {
    const turn = turnOf(await connect(signal), view, signal);
    turn.check();
    const checkedWork = () => {
      // A dialog may have opened during the wait for the lock.
      turn.check();
      return work(turn);
    };
    return lock.holdAlone(turn, checkedWork, signal);
  }

  return {
    batch: async (work, signal) => lock.hold(await connect(signal), work, signal),
    click: (place, how, signal) => act(signal, (turn) => click(place, how, turn)),
    move: (place, signal) => act(signal, async (turn) => turn.screen.movePointer(await pointOf(place, turn), turn)),
    drag: (path, seconds, signal) =>
      act(signal, async (turn) => {
        if (path.length < 2) throw new UserError('A drag needs a start and an end. Give at least two places.');
        // Backwards, so that the window where it starts ends up on top.
        const points: Point[] = [];
        for (const place of path.toReversed()) points.unshift(await pointOf(place, turn));
        await turn.screen.drag(points, seconds, turn);
      }),
    scroll: (place, direction, steps, signal) =>
      act(signal, async (turn) => turn.screen.scroll(place && (await pointOf(place, turn)), direction, steps, turn)),
    pressKey: (windowId, text, given, signal) =>
      act(signal, async (turn) => {
        const { key, modifiers } = chordOf(text, given);
        await focusWindow(windowId, turn);
        await turn.screen.pressKey(key, modifiers, turn);
      }),
    type: (target, text, how, signal) => act(signal, (turn) => type(target, text, how, turn)),
    fill: (ref, value, signal) => act(signal, (turn) => fill(ref, value, turn)),
    setValue: (ref, value, signal) => act(signal, (turn) => setValue(ref, value, turn)),
    selectText: (ref, text, signal) => act(signal, (turn) => selectText(ref, text, turn)),
    focusWindow: (id, signal) => act(signal, ({ screen }) => screen.focusWindow(id, signal)),
    configureWindow: (id, area, signal) => act(signal, ({ screen }) => screen.configureWindow(id, area, signal)),
    closeWindow: (id, signal) => act(signal, ({ screen }) => screen.closeWindow(id, signal)),
    writeClipboard: (text, signal) => act(signal, ({ screen }) => screen.writeClipboard(text, signal)),
    launch: (app, open, signal) => act(signal, (turn) => launch(app, open, runner, turn)),
  };
}
