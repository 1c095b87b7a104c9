// Where the exit status of a command goes.

import type { SyntaxNode } from 'unbash';
import { canRewrite, descendants, READS_STATUS } from './bash.ts';

/** The lists and commands whose status becomes that of `node`. */
export function endsOf(node: SyntaxNode | undefined): SyntaxNode[] {
  switch (node?.type) {
    case 'Command':
    case 'TestCommand':
    case 'ArithmeticCommand':
      return [node];
    case 'Pipeline':
    case 'AndOr':
      return [node, ...endsOf(node.commands.at(-1))];
    case 'Script':
    case 'CompoundList':
      return endsOf(node.commands.at(-1));
    case 'Statement':
    case 'Redirected':
      return endsOf(node.command);
    case 'BraceGroup':
      return endsOf(node.body);
    case 'If':
      return [node.then, ...node.elif.map(({ then }) => then), node.else].flatMap(endsOf);
    case 'Case':
      return node.items.flatMap(({ body }) => endsOf(body));
    default:
      return [];
  }
}

/** The parts of `node` whose status goes to something that judges it. */
function judgedIn(node: SyntaxNode, script: string): readonly SyntaxNode[] {
  switch (node.type) {
    case 'If':
    case 'Elif':
    case 'While':
      return endsOf(node.clause);
    case 'AndOr':
      return node.commands.slice(0, -1).flatMap(endsOf);
    case 'Function':
    case 'Subshell':
      return endsOf(node.body);
    case 'CommandExpansion':
    case 'ArithmeticCommandExpansion':
    case 'ProcessSubstitution':
      return endsOf(node.script);
    case 'Script':
    case 'CompoundList':
      return node.commands.flatMap((statement, at) => {
        const next = node.commands[at + 1];
        const isRead = next !== undefined && READS_STATUS.test(script.slice(next.pos, next.end));
        return statement.background || isRead ? endsOf(statement) : [];
      });
    default:
      return [];
  }
}

/** The lists and commands whose failure the script handles, or hands on. */
export const judgedNodes = (script: string, tree: SyntaxNode): ReadonlySet<SyntaxNode> =>
  new Set(descendants(tree, canRewrite).flatMap((node) => judgedIn(node, script)));

export const functionsIn = (nodes: readonly SyntaxNode[]): ReadonlyMap<string, SyntaxNode> =>
  new Map(nodes.flatMap((node) => (node.type === 'Function' ? [[node.name.text, node.body]] : [])));

/** All that runs with `set -e` suspended because it is tested, with the functions that it calls. */
export function testedNodes(nodes: readonly SyntaxNode[]): ReadonlySet<SyntaxNode> {
  const functions = functionsIn(nodes);
  const tested = new Set<SyntaxNode>();
  const add = (root: SyntaxNode) => {
    for (const node of descendants(root, (inner) => !tested.has(inner) && canRewrite(inner))) tested.add(node);
  };
  for (const node of nodes) {
    if (node.type === 'If' || node.type === 'Elif' || node.type === 'While') add(node.clause);
    if (node.type !== 'AndOr') continue;
    const last = node.commands.at(-1);
    const isForgiven = last?.type === 'Command' && /^(true|:)$/.test(last.name?.text ?? '');
    if (!isForgiven || node.operators.at(-1) === '&&') node.commands.slice(0, -1).forEach(add);
  }
  // The loop also visits what is added on its way.
  for (const node of tested) {
    const body = node.type === 'Command' && functions.get(node.name?.text ?? '');
    if (body) add(body);
  }
  return tested;
}
