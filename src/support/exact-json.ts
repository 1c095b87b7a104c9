// JSON.parse rounds a number that has more digits than a double holds, and says nothing: 1917043659912705296 becomes
// 1917043659912705300, and the version 1.10 becomes 1.1. Node 20 does not show a reviver the digits, so such numbers are
// found in the text.

/** A double holds any 15 digits, with any exponent of two digits. */
const MAY_BE_INEXACT = /\d[\d.]{15}|\de[+-]?\d{3}/i;
const MAY_BE_RESPELT = /[:,[]\s*(-0|-?\d+[.e]|-?\d{16})/i;
/** An escape, a quote or a number. Matching a whole string at once would overflow the stack on a long one. */
const TOKEN = /\\.|"|-?\d[\d.e+-]*/gi;

export const significantDigits = (text: string): string => text.replace(/e.*|\D/gi, '').replace(/^0+|0+$/g, '');

/** Whether the decimal number in `text` comes back from a double with the same digits. */
export function fitsDouble(text: string): boolean {
  const number = Number(text);
  if (!Number.isFinite(number)) return false;
  const digits = significantDigits(text);
  if (digits === significantDigits(String(number))) return true;
  // C's "%.17g", and so jq and many JSON libraries, print the double 0.1 as 0.10000000000000001.
  return !Number.isInteger(number) && digits === significantDigits(number.toPrecision(17));
}

function quoteNumbers(json: string, isQuoted: (number: string) => boolean): string {
  let isInString = false;
  return json.replace(TOKEN, (token) => {
    if (token === '"') isInString = !isInString;
    return !isInString && token !== '"' && isQuoted(token) ? `"${token}"` : token;
  });
}

/** Valid JSON with quotes around each number that parsing would round, and those numbers. */
export function quoteInexactNumbers(json: string): { json: string; inexact: string[] } {
  const inexact: string[] = [];
  if (!MAY_BE_INEXACT.test(json)) return { json, inexact };
  return { json: quoteNumbers(json, (number) => !fitsDouble(number) && inexact.push(number) > 0), inexact };
}

/** A number that would be printed otherwise than it was written, as 1.10 would. In JSON it is that number. */
export class WrittenNumber extends Number {
  readonly #text: string;

  constructor(text: string) {
    super(text);
    this.#text = text;
  }

  override toString(): string {
    return this.#text;
  }
}

/** The parsed text, in which each number that would not be printed as it was written is a string. Nothing if none is. */
export function parseSpellings(json: string): unknown {
  if (!MAY_BE_RESPELT.test(json)) return undefined;
  const quoted = quoteNumbers(json, (number) => String(Number(number)) !== number);
  return quoted.length === json.length ? undefined : JSON.parse(quoted);
}

/**
 * Puts the text of numbers back into `parsed`, from what `parseSpellings` gave for it. One that was rounded becomes a
 * string, and any other a WrittenNumber.
 */
export function restoreSpellings(parsed: unknown, spellings: unknown): unknown {
  if (typeof parsed === 'number' && typeof spellings === 'string') {
    return fitsDouble(spellings) ? new WrittenNumber(spellings) : spellings;
  }
  if (typeof parsed !== 'object' || parsed === null || spellings === undefined) return parsed;
  const restore = (value: unknown, key: string | number) => restoreSpellings(value, Object(spellings)[key]);
  if (Array.isArray(parsed)) return parsed.map(restore);
  return Object.fromEntries(Object.entries(parsed).map(([key, value]) => [key, restore(value, key)]));
}

/** As JSON.parse, but each number keeps its text. */
export function parseExactly(text: string): unknown {
  return restoreSpellings(JSON.parse(text), parseSpellings(text));
}
