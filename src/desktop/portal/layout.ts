// GNOME and KDE press the key that gives a keysym in the user's layout. They silently drop a keysym that has no key, or
// press another key, and do not say what the layout holds. So the layout is compiled here, from its name.
import x11 from 'x11';
import { attempt, checkOutcome, requireProgram, type Session } from '../wayland/programs.ts';

/** Layouts by their XKB names, such as "de(nodeadkeys)". */
export interface LayoutNames {
  /** The one in which the desktop looks for a character's key. */
  readonly searched: string;
  /** The one in which the application reads that key. */
  readonly active: string;
}

export interface Layout {
  readonly name: string;
  /** Whether it is plain US, which has all of ASCII. */
  readonly isUs: boolean;
  /** Whether keys give just this text. */
  types(text: string): boolean;
  /** Whether a shortcut with this character arrives as that. */
  hasShortcut(character: string): boolean;
}

export const US = 'us';
/** Plain, with Shift, and with AltGr. */
const REACHED_LEVELS = 3;
const LAST_ASCII = 0x7f;
const KEY = /key\s+(<[^>]+>)\s*\{[^}]*?\[\s([^\]]*)\]/g;

export const isAscii = (text: string): boolean => /^\p{ASCII}*$/u.test(text);

/** For each ASCII character, the first key and level that give it. Nothing where the desktop cannot reach that level. */
type Places = ReadonlyMap<string, string | undefined>;

async function compile(session: Session, name: string, signal: AbortSignal): Promise<Places> {
  requireProgram(session, 'xkbcomp', `Typing with the keyboard layout "${name}"`, 'x11-xkb-utils');
  const parts = { keycodes: 'evdev', types: 'complete', compat: 'complete', symbols: `pc+${name}` };
  const includes = Object.entries(parts).map(([part, file]) => `xkb_${part} { include ${JSON.stringify(file)} };`);
  const argv = ['xkbcomp', '-w0', '-xkb', '-', '-'];
  const { outcome, stdout, stderr } = await attempt(session, argv, signal, `xkb_keymap { ${includes.join(' ')} };`);
  checkOutcome('xkbcomp', outcome, stderr);
  const places = new Map<string, string | undefined>();
  for (const [, key, keysyms = ''] of stdout.slice(stdout.indexOf('xkb_symbols')).matchAll(KEY)) {
    for (const [level, keysym] of keysyms.split(',').entries()) {
      const code = x11.keySyms[`XK_${keysym.trim()}`]?.code;
      if (!code || code > LAST_ASCII) continue;
      const character = String.fromCharCode(code);
      if (!places.has(character)) places.set(character, level < REACHED_LEVELS ? `${key} ${level}` : undefined);
    }
  }
  return places;
}

/** Gives a function that says what a desktop's layout can type. Each layout is compiled once. */
export function layoutReader(session: Session) {
  const compiled = new Map<string, Places>();
  async function placesIn(name: string, signal: AbortSignal): Promise<Places> {
    const places = compiled.get(name) ?? (await compile(session, name, signal));
    compiled.set(name, places);
    return places;
  }

  return async (names: LayoutNames, signal: AbortSignal): Promise<Layout> => {
    if (names.searched === US && names.active === US) {
      return { name: US, isUs: true, types: isAscii, hasShortcut: () => true };
    }
    const searched = await placesIn(names.searched, signal);
    const active = await placesIn(names.active, signal);
    const hasKey = (character: string) => searched.get(character) !== undefined;
    const arrives = (character: string) => hasKey(character) && searched.get(character) === active.get(character);
    return {
      name: names.active,
      isUs: false,
      types: (text) => [...text.replace(/[\n\t]/g, '')].every(arrives),
      // For a shortcut in a layout with no such letter, applications look at the same key in the other layouts.
      hasShortcut: (character) => arrives(character) || (hasKey(character) && !active.has(character)),
    };
  };
}
