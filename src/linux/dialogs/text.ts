const ENTITIES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

export const escapeMarkup = (text: string): string => text.replace(/[&<>]/g, (sign) => ENTITIES[sign] ?? sign);

/** For programs that expand `\n` and its kin in an argument. */
export const escapeBackslashes = (text: string): string => text.replaceAll('\\', '\\\\');

/** Control characters are not valid in markup, and a toolkit that meets one drops the whole text. */
export const printable = (text: string): string =>
  text.replace(/\r\n?/g, '\n').replace(/(?![\n\t])[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, '\uFFFD');

export const oneLine = (text: string): string => printable(text).replace(/[\n\t]/g, ' ');

/** Lets a long word wrap, with zero-width spaces, where it would push the dialog off the screen. */
export const breakable = (text: string): string => text.replace(/\S{60}(?=\S)/gu, '$&\u200B');

/** For a label that does not wrap by itself. */
export const wrapped = (text: string): string =>
  text.replace(/(?=.{81})(?:(.{1,80}) |(.{80}))/gu, (_, words?: string, run?: string) => `${words ?? run}\n`);

export const withoutFinalNewline = (text: string): string => text.replace(/\n$/, '');
