import type { Arguments, Scalar } from '../../catalog/parameter.ts';
import type { ParameterConfig } from '../../config/types.ts';
import type { Subject, TemplateNode } from './syntax.ts';
import type { Spot } from './types.ts';

/** A place for a parameter's value, or for one of its items. */
export interface Placeholder extends Spot {
  readonly parameter: ParameterConfig;
  readonly item?: number;
}

export type Piece = string | Placeholder;

/** A parameter's values: none when it is absent, one unless it is an array. */
export function valuesOf(args: Arguments, { name }: ParameterConfig): readonly Scalar[] {
  const value = Object.hasOwn(args, name) ? args[name] : undefined;
  if (value === undefined) return [];
  if (Array.isArray(value)) return value;
  return [typeof value === 'object' ? JSON.stringify(value) : value];
}

/** Takes the branches and runs the loops that `args` call for. No value enters the result. */
export function expand(nodes: readonly TemplateNode[], args: Arguments, turns: readonly number[] = []): Piece[] {
  const current = ({ parameter, aspect, loop }: Subject): Scalar | undefined => {
    const values = valuesOf(args, parameter);
    const turn = turns[loop] ?? 0;
    if (aspect === 'value') return parameter.type === 'array' ? values.length : values[0];
    return { item: values[turn], index: turn, first: turn === 0, last: turn === values.length - 1 }[aspect];
  };
  return nodes.flatMap((node): Piece[] => {
    if (typeof node === 'string') return [node];
    const { parameter, aspect, loop, spot } = node.subject;
    if (node.kind === 'value') {
      if (aspect === 'value') return [{ parameter, ...spot }];
      return [aspect === 'item' ? { parameter, item: turns[loop], ...spot } : String(current(node.subject))];
    }
    if (!current(node.subject)) return expand(node.otherwise, args, turns);
    if (node.kind === 'if') return expand(node.body, args, turns);
    return valuesOf(args, parameter).flatMap((_, turn) => expand(node.body, args, [...turns, turn]));
  });
}
