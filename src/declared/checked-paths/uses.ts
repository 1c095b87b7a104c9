// How a command uses its checked paths: only in ways that hold.sh makes safe, or also by name.
import type { Command as SimpleCommand, SyntaxNode } from 'unbash';
import { applyEdits, around, descendants, type Edit } from '../template/bash.ts';

/** hold.sh gives these a descriptor in place of the path. */
export const FILE_PROGRAMS =
  `cat zcat xzcat bzcat tac nl head tail grep egrep fgrep zgrep sed awk gawk mawk jq sort uniq cut wc od xxd
  base64 cmp diff ls md5sum sha1sum sha256sum sha512sum tee truncate cp mv rm rmdir mkdir unlink chmod chown chgrp`.split(
    /\s+/,
  );

/** These open nothing, or show nothing of it. */
const TEXT_PROGRAMS = ['test', '[', ':', 'true'];
/** These are safe where what they print goes to the result, and so to no other program. */
const PRINTING_PROGRAMS = ['echo', 'printf', 'basename', 'dirname'];
/** These need the name, and change nothing in any tool. */
const LOOKING_PROGRAMS = ['stat', 'du', 'df', 'file', 'getfacl', 'lsattr', 'strings', 'hexdump'];

/** Later ones need more care. */
const USES = ['held', 'reads', 'changes'] as const;
export type Use = (typeof USES)[number];

export const riskiest = (uses: readonly Use[]): Use => USES.findLast((use) => uses.includes(use)) ?? 'held';

export function useByProgram(program: string): Use {
  if ([...FILE_PROGRAMS, ...TEXT_PROGRAMS].includes(program)) return 'held';
  return LOOKING_PROGRAMS.includes(program) ? 'reads' : 'changes';
}

const FILE_OPERATORS = ['<', '>', '>>', '>|', '<>', '&>', '&>>'];
/** A quoted variable, and perhaps a path below it. */
const PATH_WORD = /^"\$\{?(\w+)\}?(?:"|"\/[^$`]*|\/[^$`]*")$/;
const WHOLE_VARIABLE = /^"?\$\{?(\w+)\}?"?$/;
const HAS_GLOB = /"\/.*[*?[]/;

type Span = Pick<SyntaxNode, 'pos' | 'end'>;

const passesOutputOn = (node: SyntaxNode) =>
  ['CommandExpansion', 'ProcessSubstitution', 'Function'].includes(node.type) ||
  (node.type === 'Pipeline' && node.commands.length > 1);

/** The variable that a node gives a value to, and the words that it takes it from. */
function copiesIn(node: SyntaxNode): { name: string; words: readonly (Span & { text: string })[] }[] {
  if (node.type === 'For') return [{ name: node.name.value, words: node.wordlist ?? [] }];
  if (node.type !== 'Command' || (node.name && node.name.value !== 'local')) return [];
  return [...node.prefix, ...node.suffix].flatMap((part) =>
    part.type === 'Assignment' && part.value.type === 'Word' ? { name: part.name, words: [part.value] } : [],
  );
}

/**
 * The script with its redirections and `cd`s going through hold.sh, and how it uses the paths in `variables`. A mention
 * of one in a place that is not known to be safe counts as a use by name.
 */
export function heldScript(script: string, tree: SyntaxNode, variables: readonly string[]): { text: string; use: Use } {
  // Offsets below escaped backticks are not the script's.
  const canEnter = (node: SyntaxNode) => node.type !== 'Script' || node.source === undefined;
  const printsToResult = new Set(descendants(tree, (node) => canEnter(node) && !passesOutputOn(node)));
  // Holding a new file creates it, which noclobber would then refuse.
  const hasNoclobber = /noclobber|\bset -\w*C/.test(script);
  const names = new Set(variables);
  const holdsPath = (pattern: RegExp, text = '') => names.has(pattern.exec(text)?.[1] ?? '');
  const known: (Span & { use: Use })[] = [];
  const note = ({ pos, end }: Span, use: Use = 'held') => known.push({ pos, end, use });
  const edits: Edit[] = [];

  function noteArguments(command: SimpleCommand): void {
    const program = command.name?.value ?? '';
    const words = command.args.filter(({ text }) => text !== '--');
    const [first] = words;
    if (program === 'cd' && first && words.length === 1 && holdsPath(WHOLE_VARIABLE, first.text)) {
      note(first);
      edits.push(...around(command, '{ ', `; sysgate_entered ${first.text}; }`));
    }
    const onlyPrints = PRINTING_PROGRAMS.includes(program) && printsToResult.has(command) && first?.text !== '-v';
    for (const word of words) {
      if (onlyPrints) note(word);
      else if (!FILE_PROGRAMS.includes(program) || holdsPath(PATH_WORD, word.text)) {
        if (useByProgram(program) !== 'changes' && !/\$\(|`|[<>]\(/.test(word.text)) note(word, useByProgram(program));
      }
    }
  }

  const nodes = descendants(tree, canEnter);
  for (const { name, words } of nodes.flatMap(copiesIn)) {
    for (const word of words.filter(({ text }) => holdsPath(WHOLE_VARIABLE, text))) {
      names.add(name);
      note(word);
    }
  }
  for (const node of nodes) {
    if (node.type === 'TestCommand' && !script.slice(node.pos, node.end).includes('$(')) note(node);
    if (node.type === 'Command') noteArguments(node);
    if (node.type !== 'Redirect' || !node.target || !FILE_OPERATORS.includes(node.operator) || hasNoclobber) continue;
    const { pos, operator, target } = node;
    if (!holdsPath(PATH_WORD, target.text) || HAS_GLOB.test(target.text)) continue;
    note(target);
    edits.push(
      { pos, end: pos, text: ` 41< "$(sysgate_to_open '${operator}' ${target.text})" ` },
      { pos: target.pos, end: target.end, text: `"$(sysgate_opened ${target.text})"` },
    );
  }

  const mentions = [...script.matchAll(/\$\{?(\w+)|\b_MCP_VAR_\w+/g)].filter(([all, name]) => names.has(name ?? all));
  const useAt = (at: number) => known.find(({ pos, end }) => pos <= at && at < end)?.use ?? 'changes';
  return { text: applyEdits(script, edits), use: riskiest(mentions.map(({ index }) => useAt(index))) };
}
