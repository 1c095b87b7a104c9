// A call's arguments are checked against the tool's own JSON Schema, before anybody is asked to approve them.
import type { ErrorObject, ValidateFunction } from 'ajv';
import { RE2JS } from 're2js';
import { isAddedByClient } from '../catalog/added-arguments.ts';
import { InvalidArgumentsError, shown } from '../catalog/arguments.ts';
import { coerce, toObject } from '../catalog/coerce.ts';
import type { Arguments, Parameter, Parameters } from '../catalog/parameter.ts';
import { didYouMean } from '../support/nearest.ts';
import { shortened } from '../support/quoting.ts';
import type { ListedTool } from './lists.ts';

const MAX_PROBLEMS = 10;
const MAX_SHOWN_SCHEMA_LENGTH = 2000;
const TYPES = ['string', 'integer', 'number', 'boolean', 'array', 'object'] as const;
/** With one of these, a schema may take arguments that its `properties` do not name. */
const OPENING_KEYWORDS = ['additionalProperties', 'patternProperties', '$ref', 'allOf', 'anyOf', 'oneOf'];

type Schema = Readonly<Record<string, unknown>>;
type Given = Record<string, unknown>;

/** The pattern is a stranger's, so it runs in linear time. One that RE2 cannot read is left to the server. */
function linearPattern(pattern: string) {
  let compiled: RE2JS | undefined;
  try {
    compiled = RE2JS.compile(RE2JS.translateRegExp(pattern));
  } catch {
    // It has a lookaround or a backreference.
  }
  // Ajv tells patterns apart by their string form.
  return { test: (text: string) => compiled?.test(text) ?? true, toString: () => pattern };
}

/** Nothing for a schema that is not valid. */
export async function compileSchema({ $schema, $async: _, ...schema }: Schema): Promise<ValidateFunction | undefined> {
  const isOlderDraft = /draft-0\d/.test(String($schema));
  const Ajv = isOlderDraft ? (await import('ajv')).default.Ajv : (await import('ajv/dist/2020.js')).default.Ajv2020;
  const code = { regExp: Object.assign((pattern: string) => linearPattern(pattern), { code: 're2js' }) };
  const lenient = { strict: false, validateSchema: false, validateFormats: false, meta: false, logger: false } as const;
  try {
    return new Ajv({ ...lenient, allErrors: true, ownProperties: true, code }).compile(schema);
  } catch {
    return undefined;
  }
}

/** Of a choice, such as "an integer or null", the first. A `$ref` nearly always leads to an object. */
function typeOf(property: unknown): Parameter['type'] {
  const { type, anyOf, oneOf } = Object(property);
  const named = [type, ...[anyOf ?? oneOf ?? []].flat().map((choice) => choice?.type)].flat();
  return named.find((name) => TYPES.includes(name)) ?? 'object';
}

/** The schema's top level, for the history, an approver and the console. */
export function parametersOf({ inputSchema: { properties = {}, required = [] }, unrecorded }: ListedTool): Parameters {
  const entries = Object.entries(properties).map(([name, property]) => {
    const parameter: Parameter = { type: typeOf(property), required: required.includes(name) };
    return [name, unrecorded.includes(name) ? { ...parameter, recorded: 'never' } : parameter];
  });
  return Object.fromEntries(entries);
}

/** What a small model meant by a value that does not fit: it quotes everything, and sends null for "none". */
function meant(value: unknown, parameter: Parameter): unknown {
  if ((value === null || value === '') && !parameter.required) return undefined;
  try {
    if (parameter.type !== 'array') return coerce(value, parameter) ?? value;
    return typeof value === 'string' && value.trimStart().startsWith('[')
      ? JSON.parse(value)
      : (coerce(value, parameter) ?? value);
  } catch {
    return value;
  }
}

function problemOf({ instancePath, message, params }: ErrorObject): string {
  const detail = params.allowedValues ?? params.additionalProperty;
  const subject = instancePath ? shown(instancePath.slice(1)) : 'The call';
  return `${subject} ${message}${detail === undefined ? '' : `: ${shown(detail)}`}.`;
}

/** Gives the function that checks a call of the tool, which is served as `name`. */
export function argumentCheck(name: string, { inputSchema }: ListedTool, parameters: Parameters) {
  const isOpen = OPENING_KEYWORDS.some((keyword) => inputSchema[keyword]) || !inputSchema.properties;
  let compiling: Promise<ValidateFunction | undefined> | undefined;

  function refusal(problems: readonly string[]): InvalidArgumentsError {
    const lines = [...new Set(problems)].slice(0, MAX_PROBLEMS).map((problem) => `- ${problem}`);
    const schema = shortened(JSON.stringify(inputSchema), MAX_SHOWN_SCHEMA_LENGTH);
    return new InvalidArgumentsError([`Invalid arguments for ${name}:`, ...lines, `Its schema: ${schema}`].join('\n'));
  }

  return async (sent: unknown, ignored: readonly string[] = []): Promise<Arguments> => {
    const all = toObject(sent || {});
    if (!all) throw refusal(['They must be an object.']);
    const isNamed = (key: string) => Object.hasOwn(parameters, key);
    const isMeant = (key: string) => isNamed(key) || !(isAddedByClient(key, all) || ignored.includes(key));
    const given = Object.entries(all).filter(([key]) => isMeant(key));
    // Most servers drop an unknown argument unseen, and it may be one like `dry_run`, which the caller counts on.
    const unknown = isOpen ? [] : given.filter(([key]) => !isNamed(key)).slice(0, MAX_PROBLEMS);
    if (unknown.length > 0) {
      const names = Object.keys(parameters);
      throw refusal(unknown.map(([key]) => `There is no argument ${shown(key)}.${didYouMean(key, names)}`));
    }

    compiling ??= compileSchema(inputSchema);
    const validate = await compiling;
    // What is checked and approved is exactly what the server is sent.
    const asJson = (entries: [string, unknown][]): Given => JSON.parse(JSON.stringify(Object.fromEntries(entries)));
    const asSent = asJson(given);
    if (!validate || validate(asSent)) return asSent as Arguments;
    const unfit = new Set(validate.errors?.map(({ instancePath }) => instancePath.split('/')[1]));
    const mended = asJson(
      given.map(([key, value]) => [key, unfit.has(key) && parameters[key] ? meant(value, parameters[key]) : value]),
    );
    if (validate(mended)) return mended as Arguments;
    throw refusal(validate.errors?.slice(0, MAX_PROBLEMS).map(problemOf) ?? []);
  };
}
