import { installCommand } from '../../linux/packages.ts';
import { UserError } from '../../support/errors.ts';
import type { InputTurn, Modifier } from '../screen.ts';
import type { Keyboard } from './keyboard-types.ts';
import {
  attempt,
  checkOutcome,
  isInstalled,
  run,
  type Session,
  sendInTurn,
  UNINTERRUPTED,
  Unsupported,
} from './programs.ts';
import { hasDevice, isSway } from './sway.ts';
import { hasYdotool, ydotoolKeyboard } from './ydotool.ts';

/** What is sent between checks that input may go on. */
export const PIECE = /[\n\t]|[^\n\t]{1,32}/gu;
const KEYS: Record<string, string> = { '\n': 'Return', '\t': 'Tab' };
/** GTK 3 finds no binding for the last key of a keymap. Releasing a key that means nothing adds one after ours. */
const SPARE_KEY = ['-p', 'VoidSymbol'];
/** On a seat with no other keyboard, a window misses keys until it has noticed wtype's. */
const NOTICE_MS = 300;
const MODIFIERS = { ctrl: 'ctrl', shift: 'shift', alt: 'alt', super: 'logo' };

/** By code point, since wtype ignores a name's case. Its keys have one level, so shift changes no letter by itself. */
function keysymOf(key: string, isShifted: boolean): string {
  if ([...key].length > 1) return key;
  const upper = key.toUpperCase();
  return `U${(isShifted && upper.length === key.length ? upper : key).codePointAt(0)?.toString(16)}`;
}

function wtypeKeyboard(session: Session, isOnlyKeyboard: boolean): Keyboard {
  const pause = isOnlyKeyboard ? ['-s', String(NOTICE_MS)] : [];
  const wtype = (args: string[], stdin?: string) => run(session, ['wtype', ...pause, ...args], UNINTERRUPTED, stdin);
  return {
    program: 'wtype',
    type: (text) => wtype(['-'], text),
    press(key, modifiers) {
      const each = (flag: string) => modifiers.flatMap((modifier) => [flag, MODIFIERS[modifier]]);
      return wtype([...each('-M'), '-k', keysymOf(key, modifiers.includes('shift')), ...each('-m'), ...SPARE_KEY]);
    },
  };
}

async function acceptsWtype(session: Session, signal: AbortSignal): Promise<boolean> {
  const { outcome, stderr } = await attempt(session, ['wtype', '-s', '1'], signal);
  if (stderr.includes('does not support')) return false;
  checkOutcome('wtype', outcome, stderr);
  return true;
}

export async function chooseKeyboard(session: Session, signal: AbortSignal): Promise<Keyboard> {
  const hasWtype = isInstalled(session, 'wtype');
  if (hasWtype && isSway(session)) return wtypeKeyboard(session, !(await hasDevice(session, 'keyboard', signal)));
  if (hasWtype && (await acceptsWtype(session, signal))) return wtypeKeyboard(session, true);
  if (await hasYdotool(session, signal)) return ydotoolKeyboard(session);
  if (!hasWtype) {
    throw new Unsupported(
      'Sending keys on Wayland needs wtype or ydotool 1.0 or later. Neither is installed.',
      installCommand('wtype'),
    );
  }
  throw new Unsupported(
    "Keys cannot be sent: this compositor lacks wtype's virtual keyboard protocol, and ydotool 1.0 or later is not installed.",
    'install ydotool 1.0 or later, and start ydotoold',
  );
}

export async function pressKey(session: Session, key: string, modifiers: readonly Modifier[], turn: InputTurn) {
  if (!/^(\w+|.)$/su.test(key)) throw new UserError(`${JSON.stringify(key)} is not a key. Give one such as Return.`);
  const keyboard = await chooseKeyboard(session, turn.signal);
  await sendInTurn(session, turn, () => keyboard.press(key, modifiers));
}

/** The text with plain line breaks. Refuses any other control character but Tab. */
export function typeable(text: string): string {
  const lines = text.replace(/\r\n?/g, '\n');
  if (!/[^\P{Cc}\n\t]/u.test(lines)) return lines;
  throw new UserError('The text holds a control character, so nothing was typed. Press such keys with desktop_key.');
}

export async function typeText(session: Session, text: string, turn: InputTurn): Promise<void> {
  const lines = typeable(text);
  const keyboard = await chooseKeyboard(session, turn.signal);
  keyboard.checkText?.(lines);
  for (const [piece] of lines.matchAll(PIECE)) {
    const key = piece.length === 1 && KEYS[piece];
    await sendInTurn(session, turn, () => (key ? keyboard.press(key, []) : keyboard.type(piece)));
  }
}
