/** `text` as one word of a shell command. */
export const singleQuote = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

/** The same for a person to read: in quotes only where it needs them. */
export const shellWord = (text: string): string => (/^[\w@%+=:,./-]+$/.test(text) ? text : singleQuote(text));

/** Spells out each match of `unsafe`, a global pattern, in JSON's escapes, so that JSON stays valid and means the same. */
export const escapeMatches = (text: string, unsafe: RegExp): string =>
  text.replace(unsafe, (match) =>
    match.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  );

/** Spells out controls, line separators and direction overrides: what could move a terminal's cursor or forge a line. */
export const escapeControls = (text: string): string => escapeMatches(text, /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu);

/** The same for output, which keeps its lines and tabs. Characters that take no room are spelt out too. */
export const withControlsShown = (text: string): string =>
  escapeMatches(text, /(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu);

/** At most `length` units of `text`, ending on a whole character: strict JSON parsers refuse half of one. */
export const cutTo = (text: string, length: number): string => text.slice(0, length).replace(/\p{Cs}$/u, '');

/** The same, with a mark if there was more. */
export const shortened = (text: string, length: number, mark = '…'): string =>
  text.length > length ? cutTo(text, length) + mark : text;
