import { type Command, forEachChild, type SyntaxNode } from 'unbash';

/** About 80 nested `$(…)`. Without it, whether a deeper script is refused would depend on the size of the stack. */
const MAX_TREE_DEPTH = 400;

export interface Edit {
  readonly pos: number;
  readonly end: number;
  readonly text: string;
}

/** Applies edits that do not overlap. Those at one position keep their order. */
export function applyEdits(source: string, edits: readonly Edit[]): string {
  let result = '';
  let at = 0;
  for (const { pos, end, text } of edits.toSorted((a, b) => a.pos - b.pos)) {
    result += source.slice(at, pos) + text;
    at = end;
  }
  return result + source.slice(at);
}

export const insert = (pos: number, text: string): Edit => ({ pos, end: pos, text });

/** A command put in front of this text would change what it reads. What a rewrite has added reads only its own status. */
export const READS_STATUS = /(?<!_MCP_CODE=)\$\{?(\?|PIPESTATUS|_\b)/;

/** The edits that put text before and after a node. */
export const around = ({ pos, end }: SyntaxNode, before: string, after: string): [Edit, Edit] => [
  { pos, end: pos, text: before },
  { pos: end, end, text: after },
];

/** Gives the number of the line on which an offset lies. */
export function lineFinder(script: string): (offset: number) => number {
  const lines = new Uint32Array(script.length + 1).fill(1);
  for (let at = 0; at < script.length; at++) lines[at + 1] = (lines[at] ?? 1) + Number(script[at] === '\n');
  return (offset) => lines[offset] ?? 1;
}

/** Whether what lies below a node may be edited. */
export function canRewrite(node: SyntaxNode): boolean {
  // Offsets below escaped backticks are not the script's.
  if (node.type === 'Script') return node.source === undefined;
  // Bash 5.2 prints a substitution and parses it again, and garbles the lists that follow a here-document there.
  const isSubstitution = /CommandExpansion$|^ProcessSubstitution$/.test(node.type);
  return !isSubstitution || !descendants(node).some(({ type }) => type === 'HereDoc');
}

/** A node and all below it, parents first. `enter` can keep the walk out of a node. */
export function descendants(root: SyntaxNode, enter: (node: SyntaxNode) => boolean = () => true): SyntaxNode[] {
  const nodes: SyntaxNode[] = [];
  let depth = 0;
  const visit = (node: SyntaxNode) => {
    if (++depth > MAX_TREE_DEPTH) throw new RangeError('The script nests too deeply.');
    nodes.push(node);
    if (enter(node)) forEachChild(node, visit);
    depth--;
  };
  visit(root);
  return nodes;
}

export const commandsIn = (root: SyntaxNode) =>
  descendants(root).filter((node): node is Command => node.type === 'Command');

/** A command's words as written, each followed by a space, with no `sudo` before them. */
export const lineOf = ({ name, args }: Command) =>
  `${[name, ...args].map((word) => word?.text).join(' ')} `.replace(/^sudo (-u \S+ |-\S+ )*/, '');

export function syntaxErrorOf(root: SyntaxNode): string | undefined {
  const scripts = descendants(root).filter((node) => node.type === 'Script');
  return scripts.flatMap(({ errors }) => errors ?? [])[0]?.message;
}

/** Bash's builtins and keywords. */
export const BUILT_IN = new Set(
  `. : [ [[ ]] { } ! alias bg bind break builtin caller case cd command compgen complete compopt continue coproc declare
  dirs disown do done echo elif else enable esac eval exec exit export false fc fg fi for function getopts hash help
  history if in jobs kill let local logout mapfile popd printf pushd pwd read readarray readonly return select set shift
  shopt source suspend test then time times trap true type typeset ulimit umask unalias unset until wait while`.split(
    /\s+/,
  ),
);
