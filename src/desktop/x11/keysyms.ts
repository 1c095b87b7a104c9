import x11 from 'x11';
import { UserError } from '../../support/errors.ts';

const UNICODE = 0x1000000;
const CONTROL_KEYS: Record<string, string> = { '\n': 'Return', '\r': 'Return', '\t': 'Tab' };

/** Whether Caps Lock or the layout can change what the key gives, unlike with Return or F1. */
export const isCharacter = (keysym: number) => keysym < 0xfd00 || keysym >= UNICODE;

function keysymNamed(name: string): number {
  const keysym = x11.keySyms[`XK_${name}`]?.code;
  if (keysym) return keysym;
  throw new UserError(
    `Unknown key ${JSON.stringify(name)}. Give one character, or a name such as Return, Escape, Page_Down or F5.`,
  );
}

function keysymOfCharacter(character: string): number {
  const name = CONTROL_KEYS[character];
  if (name) return keysymNamed(name);
  const point = character.codePointAt(0) ?? 0;
  if (/[\p{Cc}\p{Cs}]/u.test(character)) {
    const label = point.toString(16).toUpperCase().padStart(4, '0');
    throw new UserError(`U+${label} is not a character that can be typed. Remove it, or press the key by its name.`);
  }
  return point <= 0xff ? point : UNICODE + point;
}

export const keysymOfKey = (key: string) => ([...key].length === 1 ? keysymOfCharacter(key) : keysymNamed(key));

export const keysymsOfText = (text: string) => [...text.replaceAll('\r\n', '\n')].map(keysymOfCharacter);
