import { isMap, isScalar, isSeq, type Scalar as YamlScalar } from 'yaml';
import { dereference, propertySchema, type Schema, typesOf } from './schema.ts';
import type { Node, YamlTree } from './yaml-tree.ts';

export function asBoolean(text: string): boolean | undefined {
  if (/^(true|yes|on|y)$/i.test(text)) return true;
  return /^(false|no|off|n)$/i.test(text) ? false : undefined;
}

export function asNumber(text: string): number | undefined {
  const isNumber = /^[-+]?(\d+(_\d{3})*(\.\d*)?|\.\d+)(e[-+]?\d+)?$|^0x[\da-f]+$|^0o[0-7]+$/i.test(text.trim());
  return isNumber ? Number(text.replaceAll('_', '')) : undefined;
}

function conformScalar(node: YamlScalar.Parsed, schema: Schema | undefined): unknown {
  const { value, source } = node;
  const types = typesOf(schema);
  if (types.length === 0) return value;
  const takesText = types.includes('string');
  const takesNumber = types.includes('number') || types.includes('integer');
  // Where any scalar will do, keep the spelling (1.10, 0755, no) until its type is known.
  if (takesText && takesNumber) return String(value) === source ? value : source;
  if (takesNumber) return typeof value === 'number' ? value : (asNumber(source) ?? source);
  if (types.includes('boolean')) return asBoolean(source) ?? (types.includes('array') ? [source] : source);
  if (takesText || !types.includes('array')) return source;
  const items = dereference(schema?.items);
  const takesScalars = typesOf(items).some((type) => type !== 'object');
  return takesScalars ? [conformScalar(node, items)] : source;
}

/** What a key with no value stands for. */
function emptyValue(schema: Schema | undefined): unknown {
  if (!schema || schema.emptyIsError) return null;
  if (schema.type === 'array') return [];
  return schema.type === 'object' && schema.properties ? {} : undefined;
}

/** The plain data of a node, with each value read as the type that the schema wants there, where it can be. */
export function conform(tree: YamlTree, written: Node, schema: Schema | undefined): unknown {
  const node = tree.follow(written);
  if (isSeq(node)) return node.items.map((item) => conform(tree, item, dereference(schema?.items)));
  if (!isMap(node)) return isScalar(node) && node.value !== null ? conformScalar(node, schema) : null;
  const entries: [string, unknown][] = [];
  for (const [key, field] of tree.fields(node)) {
    if (key.startsWith('x-') && schema?.additionalProperties === false) continue;
    const wanted = propertySchema(schema, key);
    const value = conform(tree, field.value, wanted) ?? emptyValue(wanted);
    if (value !== undefined) entries.push([key, value]);
  }
  return Object.fromEntries(entries);
}
