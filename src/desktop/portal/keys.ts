import type { InputTurn, Modifier } from '../screen.ts';
import { keysymOfKey } from '../x11/keysyms.ts';
import { holding, type PortalInput } from './input.ts';

const MODIFIER_KEYS = { ctrl: 'Control_L', shift: 'Shift_L', alt: 'Alt_L', super: 'Super_L' };

export const modifierKeysyms = (modifiers: readonly Modifier[]): number[] =>
  modifiers.map((modifier) => keysymOfKey(MODIFIER_KEYS[modifier]));

/** The keysyms of a shortcut, in the order in which they go down. */
export const chord = (key: string, ...modifiers: readonly Modifier[]): number[] => [
  ...modifierKeysyms(modifiers),
  keysymOfKey(key),
];

export async function pressChords(input: PortalInput, chords: readonly number[][], turn: InputTurn): Promise<void> {
  const remote = await input.open('keyboard', turn.signal);
  await input.send(turn, async () => {
    for (const keysyms of chords) await holding(remote, keysyms);
  });
}
