import { parseExactly } from '../support/exact-json.ts';
import { parseBoolean, parseFlag, type ToolWords } from './command-line.ts';
import { UsageError } from './exit.ts';

/** The part of a property's JSON Schema that decides how its text is sent. */
export interface Property {
  readonly type?: string;
  readonly description?: string;
  readonly enum?: readonly unknown[];
  readonly items?: Property;
}

export function propertiesOf(schema?: Readonly<Record<string, unknown>>): Map<string, Property> {
  return new Map(Object.entries((schema?.properties ?? {}) as Record<string, Property>));
}

/** Text that does not convert without loss goes as it is, and the server says what it expected. */
function convert(text: string, type?: string): unknown {
  if (type === 'boolean') return parseBoolean(text) ?? text;
  if (type === 'integer' || type === 'number') {
    const number = Number(text);
    return Math.abs(number) <= Number.MAX_SAFE_INTEGER && String(number) === text ? number : text;
  }
  if (type !== 'object') return text;
  try {
    return parseExactly(text);
  } catch {
    return text;
  }
}

function takeValue(name: string, property: Property | undefined, rest: string[]): string {
  const [next] = rest;
  const mayBeBare = property === undefined || property.type === 'boolean';
  if (mayBeBare && (next === undefined || parseFlag(next))) return 'true';
  if (next === undefined) throw new UsageError(`--${name} needs a value. For one like a flag, write --${name}=VALUE.`);
  rest.shift();
  return next;
}

function* pairs(run: readonly string[], properties: Map<string, Property>): Generator<[string, string]> {
  const rest = [...run];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const flag = parseFlag(word);
    if (!flag) throw new UsageError(`${JSON.stringify(word)} belongs to no parameter. Write --name value.`);
    yield [flag.name, flag.value ?? takeValue(flag.name, properties.get(flag.name), rest)];
  }
}

/** The words after `tool NAME` as arguments of the types that the tool advertises. */
export function toolArguments({ runs, taken }: ToolWords, properties: Map<string, Property>): Record<string, unknown> {
  const texts = new Map<string, string[]>();
  for (const [name, text] of runs.flatMap((run) => [...pairs(run, properties)])) {
    texts.set(name, [...(texts.get(name) ?? []), text]);
  }
  const unclear = taken.find((name) => properties.has(name) && !texts.has(name));
  if (unclear) {
    throw new UsageError(
      `--${unclear} is both a flag of sysgate and a parameter of this tool. ` +
        "Put sysgate's flag before the tool's name, or the parameter after --.",
    );
  }
  return Object.fromEntries(
    [...texts].map(([name, values]) => {
      const property = properties.get(name);
      if (property?.type === 'array') return [name, values.map((text) => convert(text, property.items?.type))];
      if (values.length === 1) return [name, convert(values.join(), property?.type)];
      if (property) throw new UsageError(`--${name} is given ${values.length} times, but takes one value.`);
      return [name, values];
    }),
  );
}
