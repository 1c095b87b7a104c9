import { UserError } from '../../support/errors.ts';
import type { Keyboard } from './keyboard-types.ts';
import { attempt, isInstalled, run, type Session, UNINTERRUPTED } from './programs.ts';

export const YDOTOOL_LIMITS = 'Keys go through ydotool, which types only ASCII and assumes a US keyboard layout.';

const row = (first: number, names: Iterable<string>) => [...names].map((name, at) => [name, first + at] as const);

/** From linux/input-event-codes.h. */
const CODES = new Map([
  ...row(1, ['Escape', ...'1234567890-=', 'BackSpace', 'Tab', ...'qwertyuiop[]', 'Return', 'ctrl']),
  ...row(30, [..."asdfghjkl;'`", 'shift', ...'\\zxcvbnm,./']),
  ...row(56, 'alt space Caps_Lock F1 F2 F3 F4 F5 F6 F7 F8 F9 F10'.split(' ')),
  ...row(87, ['F11', 'F12']),
  ...row(102, 'Home Up Page_Up Left Right End Down Page_Down Insert Delete'.split(' ')),
  ...row(104, ['Prior']),
  ...row(109, ['Next']),
  ...row(125, ['super']),
]);

export const canPressWithYdotool = (key: string): boolean => CODES.has(key);

function codeOf(key: string): number {
  const code = CODES.get(key);
  if (code) return code;
  throw new UserError(`ydotool cannot press ${JSON.stringify(key)}. Name an unshifted key of a US keyboard.`);
}

/** Versions before 1.0 take other arguments, and would type ours as text. Their help names no socket. */
export async function hasYdotool(session: Session, signal: AbortSignal): Promise<boolean> {
  if (!isInstalled(session, 'ydotool')) return false;
  return (await attempt(session, ['ydotool', 'help'], signal)).stdout.includes('YDOTOOL_SOCKET');
}

export const ydotoolKeyboard = (session: Session): Keyboard => ({
  program: 'ydotool',
  checkText(text) {
    if (/[^ -~\n\t]/.test(text)) throw new UserError(`${YDOTOOL_LIMITS} Nothing was typed. Paste the text instead.`);
  },
  type: (text) => run(session, ['ydotool', 'type', '--file', '-'], UNINTERRUPTED, text),
  async press(key, modifiers) {
    const codes = [...modifiers, key].map(codeOf);
    const events = [...codes.map((code) => `${code}:1`), ...codes.reverse().map((code) => `${code}:0`)];
    await run(session, ['ydotool', 'key', ...events], UNINTERRUPTED);
  },
});
