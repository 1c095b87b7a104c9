// JSON.parse rounds a number that has more digits than a double holds, and says nothing: 1917043659912705296 becomes
// 1917043659912705300. Node 20 does not show a reviver the digits, so such numbers are found in the text.

/** A double holds any 15 digits, with any exponent of two digits. */
const MAY_BE_INEXACT = /\d[\d.]{15}|\de[+-]?\d{3}/i;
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

/** Valid JSON with quotes around each number that parsing would round, and those numbers. */
export function quoteInexactNumbers(json: string): { json: string; inexact: string[] } {
  const inexact: string[] = [];
  if (!MAY_BE_INEXACT.test(json)) return { json, inexact };
  let isInString = false;
  const quoted = json.replace(TOKEN, (token) => {
    if (token === '"') isInString = !isInString;
    if (isInString || token === '"' || fitsDouble(token)) return token;
    inexact.push(token);
    return `"${token}"`;
  });
  return { json: quoted, inexact };
}

/** As JSON.parse, but a number that it would round comes back as a string of its digits. */
export function parseExactly(text: string): unknown {
  const value: unknown = JSON.parse(text);
  const { json, inexact } = quoteInexactNumbers(text);
  return inexact.length === 0 ? value : JSON.parse(json);
}
