import type { ErrorObject } from 'ajv';
import { nearest } from '../support/nearest.ts';
import { shortened } from '../support/quoting.ts';
import { errorAt } from './diagnostics.ts';
import { configSchema, type FileKind, type Schema, typesOf } from './schema.ts';
import { QUOTE_IT, typoAt } from './syntax.ts';
import type { Diagnostic } from './types.ts';
import type { YamlTree } from './yaml-tree.ts';

const ENTRY_KINDS = new Map([
  ['tools', 'tool'],
  ['contextItems', 'tool'],
  ['resources', 'resource'],
  ['prompts', 'prompt'],
  ['parameters', 'parameter'],
  ['tokens', 'token'],
]);

const TYPE_WORDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  integer: 'a whole number',
  boolean: 'true or false',
  array: 'a list (lines that start with "- ")',
  object: 'a mapping ("key: value" lines)',
};

// Keys that simple-mcp reads but does not document, in its spelling.
const SCRIPT_WRAPPERS = ['header', 'footer', 'fooer'];

const BOUND_WORDS: Record<string, string> = { '>=': 'at least', '<=': 'at most', '>': 'more than', '<': 'less than' };

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}

export function pathOf({ instancePath }: ErrorObject): string[] {
  return instancePath
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
}

function shown(value: unknown): string {
  if (isRecord(value)) return Array.isArray(value) ? 'a list' : 'a mapping';
  return typeof value === 'string' ? JSON.stringify(shortened(value, 60)) : `${value}`;
}

/** Names the value at `path` as its author would: `"min" in parameter "n" in tool "Tail"`. */
function describe(data: unknown, path: readonly string[]): string {
  let names: string[] = [];
  let value = data;
  for (const [index, step] of path.entries()) {
    const inList = Array.isArray(value);
    value = isRecord(value) ? value[step] : undefined;
    const kind = inList ? ENTRY_KINDS.get(path[index - 1] ?? '') : undefined;
    const name = isRecord(value) ? (value.uri ?? value.name) : undefined;
    if (kind) names = [`${kind} ${typeof name === 'string' ? shown(name) : Number(step) + 1}`, ...names.slice(1)];
    else if (inList) names.unshift(`item ${Number(step) + 1}`);
    else names = [`"${step}"`, ...names.filter((outer) => outer !== '"spec"')];
  }
  return names.join(' in ') || 'the file';
}

function adviceOnKey(key: string, schema: Schema, kind: FileKind, path: readonly string[]): string {
  const has = (definition: string) => Object.hasOwn(configSchema.definitions?.[definition]?.properties ?? {}, key);
  const isTop = path.length === 0 || path.join() === 'spec';
  if (isTop && has('spec')) return kind === 'main' ? 'indent it under "spec:"' : 'it belongs in the main config file';
  if (isTop && has('limits')) return 'it belongs under "limits:" in "spec:"';
  if (path[2] === 'tokens' && key === 'token')
    return 'a token is never written here; use tokenFile, tokenEnv, credential or sha256';
  if (path.length > 1 && SCRIPT_WRAPPERS.includes(key)) return 'write its text into "command" instead';
  const known = Object.keys(schema.properties ?? {});
  const match = nearest(key, known);
  if (match) return `did you mean "${match}"?`;
  const home = ['tool', 'parameter', 'resource', 'prompt', 'spec'].find(has);
  if (home) return `it is a key of ${home === 'spec' ? '"spec"' : `a ${home}`}, so check its indentation or remove it`;
  return `the keys here are ${known.join(', ')}`;
}

function complaint({ keyword, params, data, message }: ErrorObject, schema: Schema): string {
  if (keyword === 'type') {
    const wanted = typesOf(schema).map((type) => TYPE_WORDS[type]);
    if (data === null) return `has no value; give it ${wanted.join(' or ')}, or remove it`;
    const fix = isRecord(data) && typesOf(schema).includes('string') ? `; if it is text, ${QUOTE_IT}` : '';
    return `must be ${wanted.join(' or ')}, not ${shown(data)}${fix}`;
  }
  if (keyword === 'enum') {
    const choices = (schema.enum ?? []).map(String);
    const match = nearest(String(data), choices);
    return `cannot be ${shown(data)}; ${match ? `did you mean "${match}"?` : `use one of ${choices.join(', ')}`}`;
  }
  if (keyword === 'pattern') return `cannot be ${shown(data)}; ${schema.patternErrorMessage ?? message}`;
  if (keyword === 'required') return `needs "${params.missingProperty}"; add it`;
  if (keyword === 'minLength' || keyword === 'minItems') return 'is empty; give it a value, or remove it';
  const bound = BOUND_WORDS[params.comparison];
  return bound ? `must be ${bound} ${params.limit}, not ${shown(data)}` : `${message}`;
}

/** A key that is no plain word has swallowed its value, as in `{ PASSWORD=x }`. */
const quotingKey = (key: string, fault: Diagnostic): Diagnostic =>
  /^[\w-]*$/.test(key) ? fault : { ...fault, quotation: shown(key) };

/** Ajv's errors in the words of the config format, each at its place. */
export function explainViolations(
  tree: YamlTree,
  kind: FileKind,
  data: unknown,
  errors: readonly ErrorObject[],
): Diagnostic[] {
  const mistyped = new Set(errors.filter(({ keyword }) => keyword === 'type').map((error) => error.instancePath));
  const badKeys = errors.flatMap((error) =>
    error.propertyName === undefined ? [] : JSON.stringify([...pathOf(error), error.propertyName]),
  );
  const withBadKey = new Set(badKeys);
  return errors.flatMap((error) => {
    const { keyword, params, propertyName } = error;
    const path = pathOf(error);
    const schema = (error.parentSchema ?? {}) as Schema;
    const subject = describe(data, path);
    if (keyword === 'propertyNames' || (keyword !== 'type' && mistyped.has(error.instancePath))) return [];
    // The key has its own message, and mending it changes the value too.
    if (withBadKey.has(JSON.stringify(path))) return [];
    if (keyword === 'additionalProperties') {
      const key: string = params.additionalProperty;
      const where = path.length > 0 ? `in ${subject}` : 'at the top level';
      const advice = adviceOnKey(key, schema, kind, path);
      return quotingKey(key, errorAt(tree.locateKey([...path, key]), `unknown key ${shown(key)} ${where}; ${advice}`));
    }
    if (propertyName !== undefined) {
      const message = `a key of ${subject} ${complaint(error, schema)}`;
      return quotingKey(propertyName, errorAt(tree.locateKey([...path, propertyName]), message));
    }
    if (keyword === 'required' && isRecord(error.data)) {
      // A mistyped or misplaced key has its own message, which says how to supply the missing one.
      const strays = Object.keys(error.data).filter((key) => !Object.hasOwn(schema.properties ?? {}, key));
      const fix = `"${params.missingProperty}`;
      if (strays.some((key) => adviceOnKey(key, schema, kind, path).includes(fix))) return [];
    }
    const place = tree.locate(path);
    const wantsBlock = keyword === 'type' && typeof error.data === 'string' && /^\S+:\S|^```|\u00a0/.test(error.data);
    const fault = errorAt(place, `${subject} ${complaint(error, schema)}`);
    const quotesText = typeof error.data === 'string' && (keyword === 'type' || keyword === 'pattern');
    return (wantsBlock && typoAt(place)) || (quotesText ? { ...fault, quotation: shown(error.data) } : fault);
  });
}
