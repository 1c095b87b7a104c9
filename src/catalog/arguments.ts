import { UserError } from '../support/errors.ts';
import { didYouMean } from '../support/nearest.ts';
import { shortened } from '../support/quoting.ts';
import { isAddedByClient } from './added-arguments.ts';
import { coerce, toObject } from './coerce.ts';
import { compareToBound } from './numbers.ts';
import { type Arguments, isRequired, type Parameter, type Parameters, type Scalar, type Value } from './parameter.ts';

export class InvalidArgumentsError extends UserError {}

const MAX_ARRAY_ITEMS = 10_000;
const MAX_UNKNOWN_NAMES = 5;
const MAX_SHOWN_LENGTH = 80;

const TYPE_WORDS = {
  string: 'a string',
  integer: 'an integer',
  number: 'a number',
  boolean: 'true or false',
  object: 'an object',
};

/** A value from outside, short enough for a message. */
export const shown = (value: unknown): string => shortened(JSON.stringify(value), MAX_SHOWN_LENGTH, '...');

function signature(parameters: Parameters): string {
  const entries = Object.entries(parameters).map(
    ([name, parameter]) => `${name} (${parameter.type}${isRequired(parameter) ? '' : ', optional'})`,
  );
  if (entries.length === 0) return 'It takes no arguments. Call it again with {}.';
  return `Expected arguments: ${entries.join(', ')}.`;
}

function isAbsent(value: unknown, parameter: Parameter): boolean {
  if (value === undefined || value === null) return true;
  const isFreeText = parameter.type === 'string' && !parameter.enum && !parameter.check;
  return value === '' && !isRequired(parameter) && !isFreeText && !parameter.enum?.includes('');
}

async function checkScalar(value: Scalar, parameter: Parameter): Promise<Scalar> {
  const { type, items = type, enum: choices, min, max, maxLength, check } = parameter;
  if (choices && !choices.includes(value)) throw new UserError(`must be one of ${choices.map(shown).join(', ')}`);
  if (typeof value !== 'boolean' && (items === 'number' || items === 'integer')) {
    if (min !== undefined && compareToBound(value, min) < 0) throw new UserError(`must be at least ${min}`);
    if (max !== undefined && compareToBound(value, max) > 0) throw new UserError(`must be at most ${max}`);
  } else if (typeof value === 'string' && maxLength !== undefined && value.length > maxLength) {
    // A character is one or two UTF-16 units.
    if (value.length > 2 * maxLength || [...value].length > maxLength) {
      throw new UserError(`must be at most ${maxLength} characters long`);
    }
  }
  return check ? check(value) : value;
}

async function checkValue(given: unknown, parameter: Parameter): Promise<Value> {
  const { type, items = 'string' } = parameter;
  const value = coerce(given, parameter);
  if (value === undefined) {
    throw new UserError(`must be ${type === 'array' ? `an array, each item ${TYPE_WORDS[items]}` : TYPE_WORDS[type]}`);
  }
  if (typeof value !== 'object') return checkScalar(value, parameter);
  if (!Array.isArray(value)) return value;
  const maxItems = Math.min(parameter.maxItems ?? MAX_ARRAY_ITEMS, MAX_ARRAY_ITEMS);
  if (value.length > maxItems) throw new UserError(`must have at most ${maxItems} items`);
  const checked: Scalar[] = [];
  for (const item of value) checked.push(await checkScalar(item, parameter));
  return checked;
}

/**
 * Converts and checks what a caller sent, and fills in defaults. Throws one UserError that names every problem.
 * A name in `ignored` that is no parameter is dropped.
 */
export async function checkArguments(
  owner: string,
  parameters: Parameters,
  sent: unknown,
  ignored: readonly string[] = [],
): Promise<Arguments> {
  const given = toObject(sent || {});
  if (!given) throw new InvalidArgumentsError(`The arguments for ${owner} must be an object. ${signature(parameters)}`);

  const names = Object.keys(parameters);
  const problems = Object.keys(given)
    .filter((name) => !Object.hasOwn(parameters, name) && !isAddedByClient(name, given) && !ignored.includes(name))
    .slice(0, MAX_UNKNOWN_NAMES)
    .map((name) => `There is no argument ${shown(name)}.${didYouMean(name, names)}`);

  // No prototype, so that an absent argument named "constructor" reads as absent.
  const args: Record<string, Value> = Object.create(null);
  for (const [name, parameter] of Object.entries(parameters)) {
    const sentValue = Object.hasOwn(given, name) ? given[name] : undefined;
    const value = isAbsent(sentValue, parameter) ? parameter.default : sentValue;
    if (value === undefined) {
      if (isRequired(parameter)) problems.push(`"${name}" is required.`);
      continue;
    }
    try {
      args[name] = await checkValue(value, parameter);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      problems.push(`"${name}" ${error.message}${parameter.secret ? '' : `, but got ${shown(value)}`}.`);
    }
  }
  if (problems.length === 0) return args;
  throw new InvalidArgumentsError(
    [`Invalid arguments for ${owner}:`, ...problems.map((text) => `- ${text}`), signature(parameters)].join('\n'),
  );
}

export const SECRET_MASK = '[secret]';

/** The text of each secret argument, for masking it in output. */
export function secretValues(args: Arguments, parameters: Parameters): string[] {
  return Object.entries(args).flatMap(([name, value]) => {
    const { secret, split } = parameters[name] ?? {};
    const texts = secret && value !== undefined ? [value].flat().map(String) : [];
    const words = split ? texts.flatMap((text) => text.split(/\s+/)) : [];
    return [...new Set([...texts, ...words])].filter(Boolean);
  });
}

/** The arguments as they may be shown, logged or stored. */
export function maskSecrets(args: Arguments, parameters: Parameters): Arguments {
  return Object.fromEntries(
    Object.entries(args).map(([name, value]) => [name, parameters[name]?.secret ? SECRET_MASK : value]),
  );
}
