import type { Parameter, Scalar, ScalarType, Value } from './parameter.ts';

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const MAX_NUMBER_LENGTH = 64;

const significantDigits = (text: string) => text.replace(/e.*|\D/gi, '').replace(/^0+|0+$/g, '');

function toNumber(value: unknown): number | undefined {
  if (typeof value === 'number') return Number.isFinite(value) ? value : undefined;
  const text = typeof value === 'string' ? value.trim() : '';
  if (text.length > MAX_NUMBER_LENGTH || !DECIMAL.test(text)) return undefined;
  const number = Number(text);
  return Number.isFinite(number) && significantDigits(String(number)) === significantDigits(text) ? number : undefined;
}

function toScalar(value: unknown, type: ScalarType): Scalar | undefined {
  switch (type) {
    case 'string':
      if (typeof value === 'string') return value;
      // JSON has already rounded a number this large.
      if (typeof value === 'number') return Math.abs(value) <= Number.MAX_SAFE_INTEGER ? String(value) : undefined;
      return typeof value === 'boolean' ? String(value) : undefined;
    case 'number':
      return toNumber(value);
    case 'integer': {
      const number = toNumber(value);
      return Number.isSafeInteger(number) ? number : undefined;
    }
    case 'boolean': {
      const word = typeof value === 'object' ? '' : String(value).trim().toLowerCase();
      if (word === 'true' || word === '1') return true;
      return word === 'false' || word === '0' ? false : undefined;
    }
  }
}

function parsedIfJson(value: unknown, opening: string): unknown {
  if (typeof value !== 'string' || !value.trimStart().startsWith(opening)) return value;
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}

export function toObject(value: unknown): Record<string, unknown> | undefined {
  const parsed = parsedIfJson(value, '{');
  const isObject = typeof parsed === 'object' && parsed !== null && !Array.isArray(parsed);
  return isObject ? (parsed as Record<string, unknown>) : undefined;
}

/** The value in the parameter's type, or nothing if converting would lose something. Small models quote everything. */
export function coerce(value: unknown, { type, items = 'string' }: Parameter): Value | undefined {
  if (type === 'object') return toObject(value);
  if (type !== 'array') return toScalar(value, type);
  const parsed = parsedIfJson(value, '[');
  const list = (Array.isArray(parsed) ? parsed : [parsed]).map((item) => toScalar(item, items));
  return list.every((item) => item !== undefined) ? list : undefined;
}
