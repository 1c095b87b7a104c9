import { UserError } from '../support/errors.ts';
import { parseExactly, WrittenNumber } from '../support/exact-json.ts';
import { toNumber } from './numbers.ts';
import type { Parameter, Scalar, ScalarType, Value } from './parameter.ts';

function toScalar(value: unknown, type: ScalarType, keepsDigits?: boolean): Scalar | undefined {
  if (value instanceof WrittenNumber) {
    const goesByValue = type === 'boolean' || Math.abs(Number(value)) > Number.MAX_SAFE_INTEGER;
    return toScalar(goesByValue ? Number(value) : String(value), type, keepsDigits);
  }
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
  const isObject =
    typeof parsed === 'object' && parsed !== null && !Array.isArray(parsed) && !(parsed instanceof WrittenNumber);
  return isObject ? (parsed as Record<string, unknown>) : undefined;
}

/** As Python prints a list of strings. One with a backslash is left out, since its escapes are not JSON's. */
function pythonList(text: string): string[] | undefined {
  const items = [...text.matchAll(/(?:^\[|,)\s*(?:'([^'\\]*)'|"([^"\\]*)")\s*/gy)];
  const length = items.reduce((sum, [whole]) => sum + whole.length, 0);
  const isWhole = text.startsWith('[') && items.length > 0 && /^,?\s*]$/.test(text.slice(length));
  return isWhole ? items.map(([, single, double]) => single ?? double ?? '') : undefined;
}

/** A lone value is a list of one, unless it may be a list that was written some other way. */
function toList(value: unknown): unknown[] {
  const parsed = parsedIfJson(value, '[');
  if (Array.isArray(parsed)) return parsed;
  if (typeof value !== 'string' || !/^[[(]|[,\n]/.test(value.trim())) return [value];
  const items = pythonList(value.trim());
  if (items) return items;
  throw new UserError('must be a JSON array, as in ["a", "b"]');
}

/** The value in the parameter's type, or nothing if converting would lose something. Small models quote everything. */
export function coerce(value: unknown, parameter: Parameter): Value | undefined {
  const { type, items = 'string' } = parameter;
  // A choice is found by its value, and reaches the command as the config has it.
  const keepsDigits = parameter.keepsDigits && !parameter.enum;
  if (type === 'object') return toObject(value);
  if (type !== 'array') return toScalar(value, type, keepsDigits);
  const list = toList(value).map((item) => toScalar(item, items, keepsDigits));
  return list.every((item) => item !== undefined) ? list : undefined;
}
