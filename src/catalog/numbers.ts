// A number is used exactly as it was sent, or refused. One that a double cannot hold arrives here as a string, because
// the client quoted it or because the transport did (support/exact-json.ts).

import { UserError } from '../support/errors.ts';
import { fitsDouble, significantDigits } from '../support/exact-json.ts';

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const MAX_NUMBER_LENGTH = 64;
/** With no leading zero, which bash would read as octal. */
const PLAIN = { integer: /^-?[1-9]\d*$/, number: /^-?(0|[1-9]\d*)(\.\d+)?$/ };
/** A huge number with no more digits than this was written so, as 6.02214076e23 is. With more, it is a rounded ID. */
const DIGITS_OF_A_ROUND_NUMBER = 10;

type NumberType = keyof typeof PLAIN;

const TYPE_WORDS = { integer: 'an integer', number: 'a number' };

/** Clients in JavaScript and Go have rounded a number this large before they send it. */
const mayBeRounded = (number: number) =>
  Math.abs(number) > Number.MAX_SAFE_INTEGER && significantDigits(String(number)).length > DIGITS_OF_A_ROUND_NUMBER;

/** Bash's arithmetic wraps around past this, and says nothing. */
const fits64Bits = (digits: string) => BigInt.asIntN(64, BigInt(digits)) === BigInt(digits);

function asDigits(text: string, type: NumberType, keepsDigits: boolean): string {
  const kind = TYPE_WORDS[type];
  if (!keepsDigits) throw new UserError(`must be ${kind} of at most 15 digits, as a longer one would be rounded`);
  if (!PLAIN[type].test(text)) throw new UserError(`must be ${kind} in plain digits, as this one would be rounded`);
  if (type === 'integer' && !fits64Bits(text)) throw new UserError('must be an integer that fits in 64 bits');
  return text;
}

/**
 * The value as a number, or nothing if it is none. Where a double would round it, the result is its digits if
 * `keepsDigits`, and otherwise a UserError that completes "<name> …". `keepsDigits` also keeps the 0 of 1.10.
 */
export function toNumber(value: unknown, type: NumberType, keepsDigits = false): number | string | undefined {
  if (typeof value === 'number' && mayBeRounded(value)) {
    throw new UserError(`must be ${TYPE_WORDS[type]} in quotes when it is this long, as JSON may have rounded it`);
  }
  const text = typeof value === 'string' || typeof value === 'number' ? String(value).trim() : '';
  if (text.length > MAX_NUMBER_LENGTH || !DECIMAL.test(text)) return undefined;
  const number = Number(text);
  if (!fitsDouble(text)) return asDigits(text, type, keepsDigits);
  const endsInZero = /\.\d*0$/.test(text) && PLAIN.number.test(text);
  if (type === 'number' && keepsDigits && endsInZero) return text;
  if (type === 'number' || Number.isSafeInteger(number)) return number;
  return Number.isInteger(number) ? asDigits(text, type, keepsDigits) : undefined;
}

/** Below 0, 0 or above 0, as `value` is below, at or above `bound`. Digits are compared without rounding. */
export function compareToBound(value: number | string, bound: number): number {
  if (typeof value === 'number' || Number(value) !== bound) return Number(value) - bound;
  const scaled = (decimal: string) => {
    const [whole, fraction = ''] = decimal.split('.');
    return BigInt(whole + fraction.padEnd(MAX_NUMBER_LENGTH, '0').slice(0, MAX_NUMBER_LENGTH));
  };
  const plainBound = bound.toLocaleString('en-US', { useGrouping: false, maximumSignificantDigits: 21 });
  return Number(scaled(value) - scaled(plainBound));
}
