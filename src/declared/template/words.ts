import type { Command, SyntaxNode } from 'unbash';
import type { Placeholder } from './expand.ts';
import type { Variables } from './variables.ts';

export type Segment =
  | { readonly kind: 'text'; readonly text: string }
  /** `splits`: a variable that the author left unquoted. */
  | { readonly kind: 'value'; readonly placeholder: Placeholder; readonly splits: boolean }
  /** Known only to bash. */
  | { readonly kind: 'unknown' };

/** Stands in an argument's `text` for each part that is not fixed. */
export const GAP = '\0';

/** What absent values and empty arrays are written as, where they yield no argument. */
export const YIELDS_NOTHING = /^(\$\{_MCP_\w+\+\})+$/;

export interface Argument {
  readonly node: SyntaxNode;
  readonly segments: readonly Segment[];
  readonly text: string;
}

function segmentsOf(node: SyntaxNode, variables: Variables, isQuoted: boolean): Segment[] {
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
      if (placeholder && operator === '+') return [{ kind: 'value', placeholder, splits: false }];
      if (placeholder) return [{ kind: 'value', placeholder, splits: !isQuoted }];
    }
  }
  return [{ kind: 'unknown' }];
}

/** A command's name and arguments, less the placeholders that yield none. */
export function argumentsOf(command: Command, variables: Variables): Argument[] {
  return [...(command.name ? [command.name] : []), ...command.args]
    .filter((node) => !YIELDS_NOTHING.test(node.text))
    .map((node) => {
      const segments = segmentsOf(node, variables, false);
      return { node, segments, text: segments.map((part) => (part.kind === 'text' ? part.text : GAP)).join('') };
    });
}
