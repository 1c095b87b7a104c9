/** `text` as one word of a shell command. */
export const singleQuote = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

/** The same for a person to read: in quotes only where it needs them. */
export const shellWord = (text: string): string => (/^[\w@%+=:,./-]+$/.test(text) ? text : singleQuote(text));

/** `text` as a regular expression that matches only itself. */
export const literalPattern = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** What could move a terminal's cursor, turn the text round, or forge a line. */
const CONTROLS = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;

/** Those, and whatever is drawn as nothing or as a space, the blank Braille cell too. */
const CONTROLS_AND_BLANKS = /(?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;

/** In JSON's escapes, so that JSON stays valid and means the same. */
export const jsonEscape = (character: string): string =>
  character.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

interface Escaping {
  /** The control characters to leave as they are. */
  readonly keep?: string;
  /** For text in which a person must be able to tell every character from every other. */
  readonly blanksToo?: boolean;
  readonly spell?: (character: string) => string;
}

/** Makes text safe to show, by spelling out its control characters. */
export const escapeControls = (text: string, { keep = '', blanksToo, spell = jsonEscape }: Escaping = {}): string =>
  text.replace(blanksToo ? CONTROLS_AND_BLANKS : CONTROLS, (found) => (keep.includes(found) ? found : spell(found)));

/** The same for output, which keeps its lines and tabs. */
export const withControlsShown = (text: string): string => escapeControls(text, { keep: '\n\t' });

/** At most `length` units of `text`, ending on a whole character: strict JSON parsers refuse half of one. */
export const cutTo = (text: string, length: number): string => text.slice(0, length).replace(/\p{Cs}$/u, '');

/** The same, with a mark if there was more. */
export const shortened = (text: string, length: number, mark = '…'): string =>
  text.length > length ? cutTo(text, length) + mark : text;
