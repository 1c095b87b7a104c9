import { UserError } from '../../support/errors.ts';
import type { Modifier } from '../screen.ts';
import type { Devices } from './devices.ts';
import { isCharacter, keysymOfKey } from './keysyms.ts';

const MODIFIER_KEYS: Record<Modifier, string> = { ctrl: 'Control', shift: 'Shift', alt: 'Alt', super: 'Super' };

interface Stroke {
  readonly keycode: number;
  readonly isShifted: boolean;
}

interface Layout {
  readonly strokes: ReadonlyMap<number, Stroke>;
  /** Keycodes that mean nothing. */
  readonly spare: readonly number[];
}

export async function readLayout(devices: Devices): Promise<Layout> {
  const [keymap, modifiers] = await Promise.all([devices.keymap(), devices.x.ask('GetModifierMapping')]);
  const strokes = new Map<number, Stroke>();
  for (const level of [0, 1]) {
    for (const [keycode, keysyms] of keymap) {
      const keysym = keysyms[level];
      if (keysym && !strokes.has(keysym)) strokes.set(keysym, { keycode, isShifted: level === 1 });
    }
  }
  // Toolkits take keycode 8 for no key at all.
  const reserved = new Set([8, ...modifiers.flat()]);
  const spare = [...keymap].filter(([keycode, keysyms]) => !reserved.has(keycode) && !keysyms.some(Boolean));
  return { strokes, spare: spare.map(([keycode]) => keycode) };
}

export function modifierKeycodes({ strokes }: Layout, modifiers: readonly Modifier[]): number[] {
  return [...new Set(modifiers)].map((modifier) => {
    const side = (suffix: string) => strokes.get(keysymOfKey(MODIFIER_KEYS[modifier] + suffix));
    const stroke = side('_L') ?? side('_R');
    if (!stroke)
      throw new UserError(`The keyboard layout has no ${modifier} key. Do without it, or change the layout.`);
    return stroke.keycode;
  });
}

/**
 * Borrows keycodes for as many of `keysyms` as it can, and gives the strokes that far. Each keycode takes two, because
 * every program on the display reloads the keymap at each change.
 */
function prepareStrokes(devices: Devices, layout: Layout, keysyms: readonly number[]): Stroke[] {
  const missing = [...new Set(keysyms)].filter((keysym) => !layout.strokes.has(keysym));
  const known = new Map(layout.strokes);
  for (const keycode of layout.spare) {
    const [plain, shifted] = missing.splice(0, 2);
    if (plain === undefined) break;
    devices.borrow(keycode, plain, shifted);
    known.set(plain, { keycode, isShifted: false });
    if (shifted !== undefined) known.set(shifted, { keycode, isShifted: true });
  }
  const strokes: Stroke[] = [];
  for (const keysym of keysyms) {
    const stroke = known.get(keysym);
    if (!stroke) break;
    strokes.push(stroke);
  }
  return strokes;
}

/** Uses the layout's own keys where it has them, and spare keycodes for the rest. */
export async function typeKeysyms(devices: Devices, keysyms: readonly number[], modifiers: readonly Modifier[]) {
  const layout = await readLayout(devices);
  if (layout.spare.length === 0 && !keysyms.every((keysym) => layout.strokes.has(keysym))) {
    throw new UserError(
      'The keyboard layout lacks some of these characters and has no spare key for them. Paste the text from the clipboard.',
    );
  }
  const plain = modifierKeycodes(layout, modifiers);
  const shifted = modifierKeycodes(layout, [...modifiers, 'shift']);
  if (keysyms.some(isCharacter)) await devices.suspendLocks();
  for (let rest = keysyms; rest.length > 0; ) {
    const strokes = prepareStrokes(devices, layout, rest);
    for (const { keycode, isShifted } of strokes) await devices.tap('key', keycode, isShifted ? shifted : plain);
    rest = rest.slice(strokes.length);
    if (rest.length > 0) await devices.settle();
  }
}
