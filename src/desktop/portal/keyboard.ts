// Only ASCII that the user's layout has is sent as keys. Any other character goes by its number, after Ctrl+Shift+U, in
// a window that uses GTK. Other toolkits would type the digits, so they get the text through accessibility.
import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../../support/errors.ts';
import type { InputTurn, Screen } from '../screen.ts';
import * as programs from '../wayland/keyboard.ts';
import type { Session } from '../wayland/programs.ts';
import { canPressWithYdotool, hasYdotool } from '../wayland/ydotool.ts';
import type { PortalInput } from './input.ts';
import { chord, pressChords } from './keys.ts';
import { isAscii, type Layout, layoutReader } from './layout.ts';
import type { Shell } from './shell.ts';

export const TEXT_LIMIT =
  'Text beyond ASCII, or that the keyboard layout lacks, can be typed only into a field that accessibility can edit, ' +
  'or with a Latin layout into GTK applications and browsers.';

/** For a Tab or Return to move the focus, before the field that has it is looked for. */
const FOCUS_MS = 200;
const BETWEEN_KEYS = /[\n\t]|[^\n\t]+/g;
const KEYS_FOR_NUMBERS = 'u0123456789abcdef ';

function chordsOf(character: string, layout: Layout): number[][] {
  if (layout.types(character)) return [chord(character)];
  const digits = [...(character.codePointAt(0) ?? 0).toString(16)];
  return [chord('u', 'ctrl', 'shift'), ...digits.map((digit) => chord(digit)), chord('space')];
}

export function portalKeyboard(
  session: Session,
  input: PortalInput,
  shell: Shell,
): Pick<Screen, 'pressKey' | 'typeText'> {
  const readLayout = layoutReader(session);
  const currentLayout = async (signal: AbortSignal) => readLayout(await shell.layout(signal), signal);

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
    throw new UserError(`${TEXT_LIMIT} ${typed} Set the text with desktop_clipboard, and paste it.`);
  }

  async function typeText(given: string, turn: InputTurn): Promise<void> {
    const text = programs.typeable(given);
    const layout = await currentLayout(turn.signal);
    // ydotool presses the keys of a US layout.
    const suitsYdotool = layout.isUs && isAscii(text);
    if (suitsYdotool && (await prefersYdotool(turn.signal))) return programs.typeText(session, text, turn);
    await input.open('keyboard', turn.signal);
    const hasKeys =
      layout.types(text) || (layout.types(KEYS_FOR_NUMBERS) && (await takesCharacterNumbers(turn.signal)));
    for (const { 0: piece, index } of text.matchAll(hasKeys ? programs.PIECE : BETWEEN_KEYS)) {
      const isKey = piece === '\n' || piece === '\t';
      const chords = () => [...piece].flatMap((character) => chordsOf(character, layout));
      if (hasKeys || isKey) await pressChords(input, chords(), turn);
      else await insert(piece, index, turn);
    }
  }

  return {
    typeText,
    async pressKey(key, modifiers, turn) {
      // A key with a name, such as Return, is the same in every layout.
      const layout = [...key].length === 1 ? await currentLayout(turn.signal) : undefined;
      if (layout && modifiers.length === 0 && !layout.types(key)) return typeText(key, turn);
      if (layout && isAscii(key) && !layout.hasShortcut(key)) {
        throw new UserError(
          `The key ${JSON.stringify(key)} cannot be pressed with the keyboard layout "${layout.name}", so nothing was ` +
            'sent. Use a menu or a button, or switch the layout.',
        );
      }
      const suitsYdotool = canPressWithYdotool(key) && (layout?.isUs ?? true);
      if (suitsYdotool && (await prefersYdotool(turn.signal))) {
        return programs.pressKey(session, key, modifiers, turn);
      }
      await pressChords(input, [chord(key, ...modifiers)], turn);
    },
  };
}
