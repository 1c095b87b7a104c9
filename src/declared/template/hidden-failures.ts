// Where `set -e` misses a failure, or sees one that is none, the script is rewritten. No edit adds or removes a line.

import type { Command, CommandExpansionPart, Redirected, Statement, SyntaxNode } from 'unbash';
import { applyEdits, around, canRewrite, descendants, type Edit } from './bash.ts';

/** These only show or test their arguments, and `echo "Found: $(grep -c …)"` is meant to go on. */
const SHOWS = new Set(['echo', 'printf']);
const TESTS = new Set(['[', 'test', ':']);
/** A substitution inside one of these may never run, or runs later. */
const LAZY_PARTS = new Set(['ParameterExpansion', 'ArithmeticExpansion', 'ProcessSubstitution', 'HereDoc']);
/** A command put in front of this text would change what it reads. */
const READS_STATUS = /\$\{?(\?|PIPESTATUS)/;
const CHANGES_A_NUMBER = /\+\+|--|[^=!<>]=[^=]/;

const hasHereDoc = (node: SyntaxNode) => descendants(node).some(({ type }) => type === 'HereDoc');

function substitutionsIn(nodes: readonly SyntaxNode[]): CommandExpansionPart[] {
  const enter = ({ type }: SyntaxNode) => type !== 'CommandExpansion' && !LAZY_PARTS.has(type);
  return nodes.flatMap((node) => descendants(node, enter)).filter((node) => node.type === 'CommandExpansion');
}

/** The substitutions whose failure bash would pass over, and hand the command an empty word. */
function uncheckedIn(command: Command, isPiped: boolean): CommandExpansionPart[] {
  const name = command.name?.value ?? '';
  const writesFile = command.redirects.some(({ operator }) => operator.includes('>') && operator !== '>&');
  if (TESTS.has(name) || (SHOWS.has(name) && !writesFile && !isPiped)) return [];
  const substitutions = substitutionsIn([command]);
  // An assignment has the status of its last substitution, and may read the assignment before it.
  const isCheckedAlready = !command.name && substitutions.length === 1;
  const assignments = command.prefix.filter(({ type }) => type === 'Assignment');
  return isCheckedAlready || assignments.length > 1 ? [] : substitutions;
}

/** `((count++))` has the status 1 when the count was 0. On the left of `&&` that status stays, and stops nothing. */
function spareCounter({ command, background }: Statement, script: string): Edit[] {
  const isArithmetic =
    command.type === 'ArithmeticCommand' || (command.type === 'Command' && command.name?.value === 'let');
  const isCounter = isArithmetic && !background && CHANGES_A_NUMBER.test(script.slice(command.pos, command.end));
  return isCounter ? around(command, '', ' && :') : [];
}

/** Before bash 5.1, a group or loop whose file cannot be opened is skipped, and the script goes on. */
function checkOpened(node: Redirected): [Edit[], Edit[]] {
  const [start, endOfBody] = around(node.command, '{ _MCP_OPENED=; { _MCP_OPENED=1; ', '; }');
  const [, end] = around(node, '', '; _MCP_CODE=$?; test "$_MCP_OPENED"; _mcp_return "$_MCP_CODE" && :; }');
  return [[start], [endOfBody, end]];
}

export function exposeFailures(script: string, tree: SyntaxNode): string {
  const nodes = descendants(tree);
  const piped = new Set<SyntaxNode>(
    nodes.flatMap((node) => (node.type === 'Pipeline' ? node.commands.slice(0, -1) : [])),
  );
  // In a group, a job's `$!` would no longer be its program.
  const jobs = new Set<SyntaxNode>(
    nodes.flatMap((node) => {
      if (node.type === 'Coproc') return node.body;
      return node.type === 'Statement' && node.background ? node.command : [];
    }),
  );
  const textOf = ({ pos, end }: SyntaxNode) => script.slice(pos, end);
  const canMove = (part: CommandExpansionPart) => !hasHereDoc(part) && !/^`.*\\/s.test(textOf(part));
  const canWrap = (node: SyntaxNode) => !jobs.has(node) && !READS_STATUS.test(textOf(node));

  function uncheckedOf(node: SyntaxNode): CommandExpansionPart[] {
    if (node.type === 'Command') return uncheckedIn(node, piped.has(node));
    return node.type === 'For' ? substitutionsIn(node.wordlist ?? []) : [];
  }

  /** `rm -- "$(list)"` becomes `{ out=$(list); rm -- "${out}"; }`, in which the assignment fails. */
  function assignFirst(node: SyntaxNode, parts: readonly CommandExpansionPart[]): [Edit[], Edit[]] {
    const assignments = parts.map((part) => {
      const inner = editsIn(part).map((edit) => ({ ...edit, pos: edit.pos - part.pos, end: edit.end - part.pos }));
      return `_MCP_OUT_${part.pos}=${applyEdits(textOf(part), inner)}; `;
    });
    const [start, end] = around(node, `{ ${assignments.join('')}`, '; }');
    const uses = parts.map(({ pos, end }) => ({ pos, end, text: `\${_MCP_OUT_${pos}}` }));
    return [[start, ...uses], [end]];
  }

  /** In the order of the text where two share a position: what opens goes before its inside, and what closes after. */
  function editsIn(root: SyntaxNode): Edit[] {
    const moved = new Set<SyntaxNode>();
    const [opening, closing]: [Edit[], Edit[]] = [[], []];
    const add = ([first, last]: [Edit[], Edit[]]) => {
      opening.push(...first);
      closing.unshift(...last);
    };
    descendants(root, (node) => {
      if (moved.has(node) || !canRewrite(node)) return false;
      const parts = uncheckedOf(node);
      if (parts.length > 0 && parts.every(canMove) && canWrap(node)) {
        add(assignFirst(node, parts));
        for (const part of parts) moved.add(part);
      }
      if (node.type === 'Statement') add([[], spareCounter(node, script)]);
      const opensFiles = node.type === 'Redirected' && node.redirects.every(({ type }) => type === 'Redirect');
      if (opensFiles && canWrap(node)) add(checkOpened(node));
      return true;
    });
    return [...opening, ...closing];
  }

  return applyEdits(script, editsIn(tree));
}
