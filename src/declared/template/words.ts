import type { Command, SyntaxNode } from 'unbash';
import { descendants } from './bash.ts';
import type { Placeholder } from './expand.ts';
import { NOTHING } from './quoting.ts';
import type { Variables } from './variables.ts';

export type Segment =
  | { readonly kind: 'text'; readonly text: string }
  /** `splits`: a variable that the author left unquoted. */
  | { readonly kind: 'value'; readonly placeholder: Placeholder; readonly splits: boolean }
  /** Known only to bash. It may be empty, or hold any of `placeholders`. */
  | { readonly kind: 'unknown'; readonly placeholders: readonly Placeholder[]; readonly reads?: Reading };

/** An expansion of one of the script's own variables. */
export interface Reading {
  readonly name: string;
  readonly splits: boolean;
}

/** Stands in an argument's `text` for each part that is not fixed. */
export const GAP = '\0';

export interface Argument {
  readonly node: SyntaxNode;
  readonly segments: readonly Segment[];
  readonly text: string;
}

/** The shell variable whose value a node expands. */
export function variableIn(node: SyntaxNode): string | undefined {
  if (node.type === 'SimpleExpansion') return node.text.slice(1);
  if (node.type !== 'ParameterExpansion' || node.prefix === '#') return undefined;
  return node.operation?.operator.endsWith('+') ? undefined : node.parameter;
}

export function segmentsOf(node: SyntaxNode, variables: Variables, isQuoted: boolean): Segment[] {
  const text = (value: string): Segment[] => [{ kind: 'text', text: value }];
  switch (node.type) {
    case 'Word':
      return node.parts?.flatMap((part) => segmentsOf(part, variables, isQuoted)) ?? text(node.value);
    case 'Literal':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return text(node.value);
    case 'DoubleQuoted':
      return [...text(''), ...node.parts.flatMap((part) => segmentsOf(part, variables, true))];
    case 'Assignment':
      return [...text(`${node.name}=`), ...segmentsOf(node.value, variables, true)];
    case 'SimpleExpansion':
    case 'ParameterExpansion': {
      const [, name = '', operator] = /^\$\{?(\w+)([-+]?)\}?$/.exec(node.text) ?? [];
      const placeholder = variables.get(name);
      if (name === NOTHING) return [];
      if (placeholder && operator === '+') return [{ kind: 'value', placeholder, splits: false }];
      if (placeholder) return [{ kind: 'value', placeholder, splits: !isQuoted }];
    }
  }
  const inner = descendants(node, ({ type }) => type !== 'Script' && type !== 'ArithmeticExpansion');
  const placeholders = inner.flatMap((part) => variables.get(variableIn(part) ?? '') ?? []);
  const name = variableIn(node);
  return [{ kind: 'unknown', placeholders, reads: name ? { name, splits: !isQuoted } : undefined }];
}

/** A command's name and arguments, less the placeholders that yield none. */
export function argumentsOf(command: Command, variables: Variables): Argument[] {
  return [...(command.name ? [command.name] : []), ...command.args]
    .filter((node) => !/^(\$\{_MCP_\w+\+\})+$/.test(node.text))
    .map((node) => {
      const segments = segmentsOf(node, variables, false);
      return { node, segments, text: segments.map((part) => (part.kind === 'text' ? part.text : GAP)).join('') };
    });
}
