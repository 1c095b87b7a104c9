import { UserError } from '../../support/errors.ts';
import { didYouMean } from '../../support/nearest.ts';
import type { Modifier } from '../screen.ts';
import { quote } from '../view/format.ts';

const MODIFIER_NAMES = new Map<string, Modifier>([
  ['ctrl', 'ctrl'],
  ['control', 'ctrl'],
  ['shift', 'shift'],
  ['alt', 'alt'],
  ['super', 'super'],
  ['meta', 'super'],
  ['win', 'super'],
]);

const KEYSYMS = 'Return Tab Escape BackSpace Delete Insert Home End Page_Up Page_Down Up Down Left Right space Menu';

/** By their lower-case letters alone. */
const KEY_NAMES = new Map([
  ...KEYSYMS.split(' ').map((name) => [name.replace('_', '').toLowerCase(), name] as const),
  ...['Up', 'Down', 'Left', 'Right'].map((name) => [`arrow${name.toLowerCase()}`, name] as const),
  ...Object.entries({ enter: 'Return', esc: 'Escape', del: 'Delete', pgup: 'Page_Up', pgdn: 'Page_Down' }),
]);

function modifierNamed(name: string): Modifier {
  const modifier = MODIFIER_NAMES.get(name.trim().toLowerCase());
  if (modifier) return modifier;
  const hint = didYouMean(name, MODIFIER_NAMES.keys());
  throw new UserError(`${quote(name)} is no modifier.${hint} Use ctrl, shift, alt or super, as in "Ctrl+s".`);
}

/** Splits "Ctrl+Shift+s", and turns everyday names such as "enter" into keysyms. */
export function chordOf(text: string, given: readonly Modifier[]): { key: string; modifiers: Modifier[] } {
  const names = text.split(/\+(?=.)/s);
  const last = names.pop() ?? '';
  const name = last.trim() || last;
  if (!name) throw new UserError('key is empty. Give a name such as Return, or one character.');
  const modifiers = [...new Set([...given, ...names.map(modifierNamed)])];
  // "Ctrl+A" is how menus write ctrl and a, with no shift.
  if (/^[A-Z]$/.test(name) && modifiers.length > 0) return { key: name.toLowerCase(), modifiers };
  if (/^f\d+$/.test(name)) return { key: name.toUpperCase(), modifiers };
  return { key: KEY_NAMES.get(name.replace(/[_ ]/g, '').toLowerCase()) ?? name, modifiers };
}
