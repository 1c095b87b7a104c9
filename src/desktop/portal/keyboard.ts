// GNOME and KDE press the key that gives a keysym in the user's layout, and silently drop a keysym that has no key.
// They do not say what the layout holds, so only ASCII is sent as keys. Any other character goes by its number, after
// Ctrl+Shift+U, in a window that uses GTK. Other toolkits would type the digits, so they get the text through
// accessibility.
import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../../support/errors.ts';
import type { InputTurn, Screen } from '../screen.ts';
import * as programs from '../wayland/keyboard.ts';
import type { Session } from '../wayland/programs.ts';
import { canPressWithYdotool, hasYdotool } from '../wayland/ydotool.ts';
import type { PortalInput } from './input.ts';
import { chord, pressChords } from './keys.ts';
import type { Shell } from './shell.ts';

export const UNICODE_LIMIT =
  'Outside GTK applications and browsers, text beyond ASCII can be typed only into a field that accessibility can edit.';

/** For a Tab or Return to move the focus, before the field that has it is looked for. */
const FOCUS_MS = 200;
const BETWEEN_KEYS = /[\n\t]|[^\n\t]+/g;

const isAscii = (text: string): boolean => /^\p{ASCII}*$/u.test(text);

function chordsOf(character: string): number[][] {
  if (isAscii(character)) return [chord(character)];
  const digits = [...(character.codePointAt(0) ?? 0).toString(16)];
  return [chord('u', 'ctrl', 'shift'), ...digits.map((digit) => chord(digit)), chord('space')];
}

export function portalKeyboard(
  session: Session,
  input: PortalInput,
  shell: Shell,
): Pick<Screen, 'pressKey' | 'typeText'> {
  /** ydotool needs no consent, so a user who has set it up is not asked for keys that it can send. */
  const prefersYdotool = async (signal: AbortSignal) => !input.isAllowed && (await hasYdotool(session, signal));

  /** Firefox and Chromium load GTK too. Qt may load it only for its theme. */
  async function takesCharacterNumbers(signal: AbortSignal): Promise<boolean> {
    const pid = (await shell.windows(signal)).find(({ focused }) => focused)?.pid;
    const libraries = await readFile(`/proc/${pid}/maps`, 'latin1').catch(() => '');
    return /\/libgtk-\d/.test(libraries) && !/\/libQt\dGui/.test(libraries);
  }

  async function insert(piece: string, typedBefore: number, turn: InputTurn): Promise<void> {
    if (typedBefore > 0) await sleep(FOCUS_MS, undefined, { signal: turn.signal });
    if (await turn.insertText?.(piece)) return;
    const typed = typedBefore > 0 ? `Only the first ${typedBefore} characters were typed.` : 'Nothing was typed.';
    throw new UserError(`${UNICODE_LIMIT} ${typed} Set the text with desktop_clipboard, and paste it.`);
  }

  async function typeText(given: string, turn: InputTurn): Promise<void> {
    const text = programs.typeable(given);
    if (isAscii(text) && (await prefersYdotool(turn.signal))) return programs.typeText(session, text, turn);
    await input.open('keyboard', turn.signal);
    const hasKeys = isAscii(text) || (await takesCharacterNumbers(turn.signal));
    for (const { 0: piece, index } of text.matchAll(hasKeys ? programs.PIECE : BETWEEN_KEYS)) {
      const isKey = piece === '\n' || piece === '\t';
      if (hasKeys || isKey) await pressChords(input, [...piece].flatMap(chordsOf), turn);
      else await insert(piece, index, turn);
    }
  }

  return {
    typeText,
    async pressKey(key, modifiers, turn) {
      if (!isAscii(key) && [...key].length === 1 && modifiers.length === 0) return typeText(key, turn);
      if (canPressWithYdotool(key) && (await prefersYdotool(turn.signal))) {
        return programs.pressKey(session, key, modifiers, turn);
      }
      await pressChords(input, [chord(key, ...modifiers)], turn);
    },
  };
}
