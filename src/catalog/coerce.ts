import { UserError } from '../support/errors.ts';
import { parseExactly } from '../support/exact-json.ts';
import { toNumber } from './numbers.ts';
import type { Parameter, Scalar, ScalarType, Value } from './parameter.ts';

function toScalar(value: unknown, type: ScalarType, keepsDigits?: boolean): Scalar | undefined {
  switch (type) {
    case 'string':
      if (typeof value === 'string') return value;
      if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
        throw new UserError('must be a string in quotes, as JSON may have rounded a number this long');
      }
      return typeof value === 'number' || typeof value === 'boolean' ? String(value) : undefined;
    case 'number':
    case 'integer':
      return toNumber(value, type, keepsDigits);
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
    return parseExactly(value);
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
export function coerce(value: unknown, { type, items = 'string', keepsDigits }: Parameter): Value | undefined {
  if (type === 'object') return toObject(value);
  if (type !== 'array') return toScalar(value, type, keepsDigits);
  const parsed = parsedIfJson(value, '[');
  const list = (Array.isArray(parsed) ? parsed : [parsed]).map((item) => toScalar(item, items, keepsDigits));
  return list.every((item) => item !== undefined) ? list : undefined;
}
