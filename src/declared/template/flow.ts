import type { SyntaxNode } from 'unbash';
import { descendants } from './bash.ts';
import type { Placeholder } from './expand.ts';
import type { Variables } from './variables.ts';
import { variableIn } from './words.ts';

const ECHOES = /^(echo|printf)$/;

/** The values that each variable may hold. */
export type Holdings = ReadonlyMap<string, Iterable<Placeholder>>;

/** A variable's name, and the words whose text it receives. */
export type Copy = readonly [name: string, sources: readonly SyntaxNode[]];

export const copiesIn = (nodes: readonly SyntaxNode[]): Copy[] =>
  nodes.flatMap((node): Copy[] => {
    if (node.type === 'Assignment') return [[node.name, [node.value]]];
    return node.type === 'For' || node.type === 'Select' ? [[node.name.value, node.wordlist ?? []]] : [];
  });

function endsInCount(node: SyntaxNode): boolean {
  const last = node.type === 'Pipeline' ? node.commands.at(-1) : undefined;
  return (
    last?.type === 'Command' && last.name?.value === 'wc' && last.args.every(({ text }) => /^-[clmwL]+$/.test(text))
  );
}

/** Follows values through a script's assignments and `for` loops, without regard to their order. */
export class Flow {
  readonly #held = new Map<string, Set<Placeholder>>();

  constructor(nodes: readonly SyntaxNode[], variables: Variables, inherited: Holdings) {
    for (const [name, placeholders] of inherited) this.#held.set(name, new Set(placeholders));
    for (const [name, placeholder] of variables) this.#held.set(name, new Set([placeholder]));
    const copies = copiesIn(nodes);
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

  /** What a script run from this one starts with, given the words that become its `$0`, `$1` and so on. */
  handedTo(positional: readonly SyntaxNode[]): Holdings {
    const values = positional.map((word) => this.into(word));
    const holdings = new Map<string, Iterable<Placeholder>>(
      [...this.#held].filter(([name]) => /^[A-Za-z_]/.test(name)),
    );
    for (const [at, placeholders] of values.entries()) holdings.set(String(at), placeholders);
    // Only the first of "$@" counts, as `exec "$@"` runs just that one.
    return holdings.set('@', values[1] ?? []).set('*', values.slice(1).flat());
  }

  #named(name: string | undefined): Placeholder[] {
    return [...(this.#held.get(name ?? '') ?? [])];
  }

  /** The values that can become part of a node's text. Of the commands inside it, only echo and printf count. */
  into(root: SyntaxNode): Placeholder[] {
    const passes = (node: SyntaxNode) =>
      node.type !== 'ArithmeticExpansion' &&
      !endsInCount(node) &&
      (node.type !== 'Command' || ECHOES.test(node.name?.value ?? ''));
    return descendants(root, passes).flatMap((node) => this.#named(variableIn(node)));
  }

  /** The values used anywhere inside a node. */
  within(root: SyntaxNode, enter?: (node: SyntaxNode) => boolean): Placeholder[] {
    return descendants(root, enter).flatMap((node) => this.#named(variableIn(node)));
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
