import type { ParameterConfig } from '../../config/types.ts';
import { expand, jsonOf, valuesOf } from './expand.ts';
import { parseTemplate } from './syntax.ts';
import type { Compiled } from './types.ts';

/** A template for text that no shell reads: `stdin`, a prompt or a confirmation message. */
export function compileText(source: string, parameters: readonly ParameterConfig[]): Compiled<string> {
  const { nodes, problems } = parseTemplate(source, parameters);
  return {
    problems,
    render: (args) =>
      expand(nodes, args)
        .map((piece) => {
          if (typeof piece === 'string') return piece;
          if (piece.asJson) return jsonOf(args, piece);
          const values = valuesOf(args, piece.parameter);
          return piece.item === undefined ? values.join(' ') : values[piece.item];
        })
        .join(''),
  };
}
