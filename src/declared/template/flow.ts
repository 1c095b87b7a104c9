import type { SyntaxNode } from 'unbash';
import { descendants } from './bash.ts';
import type { Placeholder } from './expand.ts';
import type { Variables } from './variables.ts';
import { variableIn } from './words.ts';

const ECHOES = /^(echo|printf)$/;

/** Follows values through a script's assignments and `for` loops, without regard to their order. */
export class Flow {
  readonly #held = new Map<string, Set<Placeholder>>();

  constructor(nodes: readonly SyntaxNode[], variables: Variables) {
    for (const [name, placeholder] of variables) this.#held.set(name, new Set([placeholder]));
    const copies = nodes.flatMap((node): [string, readonly SyntaxNode[]][] => {
      if (node.type === 'Assignment') return [[node.name, [node.value]]];
      return node.type === 'For' || node.type === 'Select' ? [[node.name.value, node.wordlist ?? []]] : [];
    });
    for (let hasGrown = true; hasGrown; ) {
      hasGrown = false;
      for (const [name, sources] of copies) {
        const before = this.#held.get(name) ?? new Set();
        const after = new Set([...before, ...sources.flatMap((source) => this.into(source))]);
        this.#held.set(name, after);
        hasGrown ||= after.size > before.size;
      }
    }
  }

  #named(name: string | undefined): Placeholder[] {
    return [...(this.#held.get(name ?? '') ?? [])];
  }

  /** The values that can become part of a node's text. Of the commands inside it, only echo and printf count. */
  into(root: SyntaxNode): Placeholder[] {
    const passes = (node: SyntaxNode) =>
      node.type !== 'ArithmeticExpansion' && (node.type !== 'Command' || ECHOES.test(node.name?.value ?? ''));
    return descendants(root, passes).flatMap((node) => this.#named(variableIn(node)));
  }

  /** The values used anywhere inside a node. */
  within(root: SyntaxNode): Placeholder[] {
    return descendants(root).flatMap((node) => this.#named(variableIn(node)));
  }

  /** As `into`, for arithmetic, where a variable's bare name evaluates its value too. */
  intoArithmetic(root: SyntaxNode): Placeholder[] {
    const leaves = descendants(root, ({ type }) => type !== 'Script').flatMap((node) => {
      if (node.type === 'Literal' || node.type === 'SingleQuoted') return node.value;
      return (node.type === 'Word' || node.type === 'ArithmeticWord') && !node.parts ? node.value : [];
    });
    const names = leaves.flatMap((text) => text.match(/[A-Za-z_]\w*/g) ?? []);
    return [...this.into(root), ...names.flatMap((name) => this.#named(name))];
  }
}
