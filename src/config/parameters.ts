import { fitsDouble } from '../support/exact-json.ts';
import { asBoolean, asNumber } from './conform.ts';
import { absolutePaths } from './paths.ts';
import type { ParameterConfig, Scalar, ScalarType } from './types.ts';
import type { WrittenParameter } from './written.ts';
import type { Path } from './yaml-tree.ts';

/** Reports an error at a path below the entry in hand. */
export type Fail = (path: Path, message: string) => void;

const NUMBER_TYPES: readonly ScalarType[] = ['number', 'integer'];
const PATH_TYPES: readonly ScalarType[] = ['path', 'file', 'directory'];
// Every object has these, so an absent argument of such a name would seem present.
const isInherited = (name: string) => name in Object.prototype;

function asType(value: Scalar, type: ScalarType): Scalar | undefined {
  const text = String(value);
  if (type === 'boolean') return asBoolean(text);
  if (!NUMBER_TYPES.includes(type)) return type !== 'word' || /^[A-Za-z0-9]+$/.test(text) ? text : undefined;
  const number = asNumber(text);
  if (/^-?\d+(\.\d+)?$/.test(text) && type === 'number' && !fitsDouble(text)) return text;
  return (type === 'integer' ? Number.isSafeInteger(number) : Number.isFinite(number)) ? number : undefined;
}

function objection(value: Scalar, { enum: choices, min, max, maxLength }: ParameterConfig): string | undefined {
  if (choices && !choices.includes(value)) return `is not in its "enum" (${choices.join(', ')})`;
  if (min !== undefined && Number(value) < min) return `is below its "min" of ${min}`;
  if (max !== undefined && Number(value) > max) return `is above its "max" of ${max}`;
  if (maxLength !== undefined && [...String(value)].length > maxLength)
    return `is over its "maxLength" of ${maxLength}`;
  return undefined;
}

function checkOptions(parameter: ParameterConfig, valueType: ScalarType, fail: Fail): void {
  const { type, items, min, max, maxItems, under, required } = parameter;
  if (items && type !== 'array') fail(['items'], 'has "items" but is no array; add "type: array"');
  if (maxItems && type !== 'array') fail(['maxItems'], 'has "maxItems" but is no array; add "type: array"');
  if (maxItems && Array.isArray(parameter.default) && parameter.default.length > maxItems)
    fail(['default'], `has more items in "default" than its "maxItems" of ${maxItems}; change one of the two`);
  for (const bound of ['min', 'max'] as const) {
    if (parameter[bound] === undefined || NUMBER_TYPES.includes(valueType)) continue;
    fail([bound], `has "${bound}" but is no number; make it an integer or a number, or use "maxLength"`);
  }
  if (min !== undefined && max !== undefined && min > max)
    fail(['min'], `has "min" ${min} above "max" ${max}; swap them`);
  if (under && !PATH_TYPES.includes(valueType))
    fail(['under'], 'has "under", which needs type path, file or directory; change the type');
  if (required && parameter.default !== undefined)
    fail(['required'], 'is required, so its default is never used; remove one');
  if (isInherited(parameter.name)) fail(['name'], 'has a name that JavaScript reserves; rename it');
}

function buildParameter(written: Exclude<WrittenParameter, string>, directory: string, fail: Fail): ParameterConfig {
  const { type = 'string', default: fallback, under } = written;
  const valueType = type === 'array' ? (written.items ?? 'string') : type;
  const base = { ...written, type, required: written.required ?? fallback === undefined };
  checkOptions(base, valueType, fail);

  const convert = (value: Scalar, path: Path, rules: ParameterConfig): Scalar => {
    const converted = asType(value, valueType);
    const problem = converted === undefined ? `is not of type ${valueType}` : objection(converted, rules);
    if (problem) fail(path, `has ${JSON.stringify(value)} in "${path[0]}", which ${problem}; change one of the two`);
    return converted ?? value;
  };
  const choices = written.enum?.map((value, index) => convert(value, ['enum', index], { ...base, enum: undefined }));
  const parameter: ParameterConfig = {
    ...base,
    ...(type === 'array' && { items: valueType }),
    ...(choices && { enum: choices }),
    ...(under && { under: absolutePaths(directory, under) }),
  };
  if (fallback === undefined) return parameter;
  if (type !== 'array' && typeof fallback === 'object') {
    fail(['default'], 'has a list as its default; give one value, or add "type: array"');
    return parameter;
  }
  const values = [fallback].flat().map((value, index) => convert(value, ['default', index], parameter));
  return { ...parameter, default: type === 'array' ? values : values[0] };
}

export function buildParameters(
  written: readonly WrittenParameter[] | undefined,
  directory: string,
  fail: Fail,
): ParameterConfig[] {
  const names = new Set<string>();
  return (written ?? []).map((item, index) => {
    const parameter = typeof item === 'string' ? { name: item } : item;
    const failHere: Fail = (path, message) =>
      fail(['parameters', index, ...path], `parameter "${parameter.name}" ${message}`);
    if (names.has(parameter.name)) failHere(['name'], 'is listed twice; remove or rename one');
    names.add(parameter.name);
    return buildParameter(parameter, directory, failHere);
  });
}
