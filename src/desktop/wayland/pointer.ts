import type { InputTurn, Point, Rect, Screen } from '../screen.ts';
import { drag } from './drag.ts';
import { boundsHolding } from './monitors.ts';
import { type Session, sendInTurn, UNINTERRUPTED, Unsupported } from './programs.ts';
import { command, hasDevice, requireSway } from './sway.ts';
import { listMonitors } from './windows.ts';

const BUTTONS = { left: 'button1', middle: 'button2', right: 'button3' };
const WHEEL = { up: 'button4', down: 'button5', left: 'button6', right: 'button7' };

export const NO_MODIFIED_CLICK = 'A click cannot hold modifier keys on this compositor.';

export async function requirePointer(session: Session, signal: AbortSignal): Promise<void> {
  requireSway(session, 'The pointer cannot be moved, clicked or scrolled');
  if (await hasDevice(session, 'pointer', signal)) return;
  throw new Unsupported(
    'The pointer cannot be used: sway has no pointing device, so windows ignore clicks. Act on elements by ref, or with keys.',
  );
}

async function desktopHolding(session: Session, points: readonly Point[], signal: AbortSignal): Promise<Rect> {
  await requirePointer(session, signal);
  return boundsHolding(await listMonitors(session, signal), points);
}

/** In one message, so that no ending can come between a press and its release. */
async function send(session: Session, at: Point | undefined, steps: readonly string[], turn: InputTurn) {
  const { x, y } = await desktopHolding(session, at ? [at] : [], turn.signal);
  const all = at ? [`set ${Math.round(at.x - x)} ${Math.round(at.y - y)}`, ...steps] : steps;
  const commands = all.map((step) => `seat - cursor ${step}`);
  await sendInTurn(session, turn, async () => {
    if (commands.length > 0) await command(session, commands, UNINTERRUPTED);
  });
}

const repeat = (count: number, ...steps: string[]) => Array.from({ length: count }, () => steps).flat();

export const swayPointer = (session: Session): Pick<Screen, 'movePointer' | 'click' | 'drag' | 'scroll'> => ({
  movePointer: (to, turn) => send(session, to, [], turn),
  async click(at, { button, count, modifiers }, turn) {
    if (modifiers.length > 0) throw new Unsupported(`${NO_MODIFIED_CLICK} Use the keyboard instead.`);
    await send(session, at, repeat(count, `press ${BUTTONS[button]}`, `release ${BUTTONS[button]}`), turn);
  },
  async drag(path, seconds, turn) {
    await drag(session, await desktopHolding(session, path, turn.signal), path, seconds, turn);
  },
  scroll: (at, direction, steps, turn) => send(session, at, repeat(steps, `press ${WHEEL[direction]}`), turn),
});
