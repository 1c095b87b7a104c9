import type { Arguments, Scalar } from '../../catalog/parameter.ts';
import type { ParameterConfig } from '../../config/types.ts';
import type { Subject, TemplateNode } from './syntax.ts';
import type { Spot } from './types.ts';

/** A place for a parameter's value, or for one of its items. */
export interface Placeholder extends Spot {
  readonly parameter: ParameterConfig;
  readonly item?: number;
  /** It stands for the value written as JSON. */
  readonly asJson?: boolean;
  /** It is the first of several items, and the text before its tag is joined to it alone. */
  readonly leavesItemsBehind?: boolean;
}

const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?$/i;

export type Piece = string | Placeholder;

/** A parameter's values: none when it is absent, one unless it is an array. */
export function valuesOf(args: Arguments, { name }: ParameterConfig): readonly Scalar[] {
  const value = Object.hasOwn(args, name) ? args[name] : undefined;
  if (value === undefined) return [];
  if (Array.isArray(value)) return value;
  return [typeof value === 'object' ? JSON.stringify(value) : value];
}

/** What `{{json name}}` stands for. An absent value is `null`. */
export function jsonOf(args: Arguments, { parameter, item }: Placeholder): string {
  const { name, type, items = type } = parameter;
  // A number may be held as the text that was sent, so that it keeps its digits.
  const isNumber = (value: Scalar) => (items === 'number' || items === 'integer') && JSON_NUMBER.test(String(value));
  const written = (value: Scalar) => (isNumber(value) ? String(value) : JSON.stringify(value));
  const values = valuesOf(args, parameter);
  const isGiven = Object.hasOwn(args, name) && args[name] !== undefined;
  if (type === 'array' && item === undefined && isGiven) return `[${values.map(written).join(',')}]`;
  const value = values[item ?? 0];
  return value === undefined ? 'null' : written(value);
}

/** Takes the branches and runs the loops that `args` call for. No value enters the result. */
export function expand(nodes: readonly TemplateNode[], args: Arguments, turns: readonly number[] = []): Piece[] {
  const current = ({ parameter, aspect, loop }: Subject): Scalar | undefined => {
    const values = valuesOf(args, parameter);
    const turn = turns[loop] ?? 0;
    if (aspect === 'value') return parameter.type === 'array' ? values.length > 0 : values[0];
    return { item: values[turn], index: turn, first: turn === 0, last: turn === values.length - 1 }[aspect];
  };
  return nodes.flatMap((node): Piece[] => {
    if (typeof node === 'string') return [node];
    const { parameter, aspect, loop, spot } = node.subject;
    if (node.kind === 'value') {
      const placeholder = { parameter, asJson: node.asJson, ...spot };
      if (aspect === 'value') return [placeholder];
      return [aspect === 'item' ? { ...placeholder, item: turns[loop] } : String(current(node.subject))];
    }
    const tested = current(node.subject);
    // A 0 that a caller sent is a value like any other. Only the first turn's @index is false.
    const isTrue = Boolean(tested) || (tested === 0 && aspect !== 'index');
    if (!isTrue) return expand(node.otherwise, args, turns);
    if (node.kind === 'if') return expand(node.body, args, turns);
    return valuesOf(args, parameter).flatMap((_, turn) => expand(node.body, args, [...turns, turn]));
  });
}
