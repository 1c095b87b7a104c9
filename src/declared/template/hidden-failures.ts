// Where `set -e` misses a failure, or sees one that is none, the script is rewritten. No edit adds or removes a line.

import type { Redirected, Statement, SyntaxNode } from 'unbash';
import { applyEdits, around, canRewrite, descendants, type Edit, insert, READS_STATUS } from './bash.ts';
import { judgedNodes } from './statuses.ts';
import {
  conditionOf,
  copiesOf,
  maySayNone,
  type Substitution,
  startOf,
  streamsOf,
  uncheckedIn,
} from './substitutions.ts';

const CHANGES_A_NUMBER = /\+\+|--|[^=!<>]=[^=]/;

const hasHereDoc = (node: SyntaxNode) => descendants(node).some(({ type }) => type === 'HereDoc');

/** In `a=1 b=$(echo $a)`, the substitution cannot run before the first assignment. */
function readsAssignment(node: SyntaxNode, part: Substitution): boolean {
  const words = new Set(part.text.match(/\w+/g));
  const prefix = node.type === 'Command' ? node.prefix : [];
  return prefix.some((earlier) => earlier.type === 'Assignment' && earlier.end < part.pos && words.has(earlier.name));
}

/** Where `set -e` is suspended, as before `&&`, the command fails in place of running with an empty argument. */
const UNLESS_FAILED = 'if ((_MCP_CODE=$?)) && [[ $- == *e* ]]; then (exit "$_MCP_CODE"); else ';

/** Defined at each use, since a script may send one of its functions to another shell. */
const DEFINE_RETURN = '_mcp_return() { return "$1"; };';
const NONE_IS_FINE = " trap '_MCP_CODE=$?; ((_MCP_CODE != 1)) || exit 0' EXIT; ";

/** Has a process substitution write its exit code to a descriptor, if it fails. 141 says that its reader had enough. */
function reportFailure(part: Substitution, descriptor: string): Edit {
  const fine = maySayNone(part) ? '0|1|141' : '0|141';
  const report = `_MCP_CODE=$?; [[ $_MCP_CODE =~ ^(${fine})$ ]] || echo $_MCP_CODE >&${descriptor}`;
  return insert(startOf(part), ` trap '${report}' EXIT; `);
}

/** Fails with the code that was reported, and otherwise leaves the command's own status. */
const PASS_ON = '_mcp_return "${_MCP_LOST:-0}"; _mcp_return "$_MCP_CODE" && :; }';

/**
 * Bash keeps no exit code of a `<(…)`, so each writes its own to a pipe, before its reader can see the end of its output.
 * The pipe is read once the command has ended. `declare` gives each call of a function its own.
 */
function checkStreams(node: SyntaxNode, streams: readonly Substitution[]): [Edit[], Edit[]] {
  const pipe = `_MCP_PIPE_${node.pos}`;
  const traps = streams.map((part) => reportFailure(part, `$${pipe}`));
  const [start, end] = around(
    node,
    `{ ${DEFINE_RETURN} declare ${pipe}; exec {${pipe}}<> <(:); `,
    `; _MCP_CODE=$? _MCP_LOST=0; ! read -t 0 -u "$${pipe}" || read -r -u "$${pipe}" _MCP_LOST; exec {${pipe}}>&-; ` +
      PASS_ON,
  );
  return [[start, ...traps], [end]];
}

/** Bash does not wait for a `>(…)`. Capturing what each reports does, since the capture lasts until all have ended. */
function checkCopies(node: SyntaxNode, copies: readonly Substitution[]): [Edit[], Edit[]] {
  const [start, end] = around(
    node,
    `{ ${DEFINE_RETURN} { _MCP_LOST=$(exec 98>&1 >&99; `,
    `); } 99>&1; _MCP_CODE=$? _MCP_LOST=\${_MCP_LOST%%[!0-9]*}; ${PASS_ON}`,
  );
  return [[start, ...copies.map((part) => reportFailure(part, '98'))], [end]];
}

/** A bare `wait` succeeds whatever the jobs did, so it asks for each. One that a signal ended was stopped on purpose. */
const WAIT_FOR_EACH =
  `{ ${DEFINE_RETURN} _MCP_LOST=0; for _MCP_JOB in \${_MCP_JOBS-}; do wait "$_MCP_JOB" 2>/dev/null || ` +
  '{ _MCP_CODE=$?; ((_MCP_CODE >= 127)) || _MCP_LOST=$_MCP_CODE; }; done; _MCP_JOBS=; wait; _mcp_return "$_MCP_LOST"; }';

/** `wait A B` has only the status of the last. */
const waitForAll = (jobs: string) =>
  `{ ${DEFINE_RETURN} _MCP_LOST=0 _MCP_JOB=; for _MCP_JOB in ${jobs}; do wait "$_MCP_JOB" || ` +
  '{ _MCP_CODE=$?; _MCP_LOST=$_MCP_CODE; }; done; [[ $_MCP_JOB ]] || wait; _mcp_return "$_MCP_LOST"; }';

export function exposeFailedJobs(script: string, tree: SyntaxNode): string {
  const nodes = descendants(tree, canRewrite);
  const waits = nodes.filter((node) => node.type === 'Command').filter(({ name }) => name?.value === 'wait');
  if (waits.length === 0) return script;
  const isBare = ({ pos, end }: SyntaxNode) => script.slice(pos, end) === 'wait';
  const forSeveral = waits.flatMap(({ pos, end, args, redirects }) => {
    const named = args.map(({ text }) => text).join(' ');
    const isOneOrNone = /^("?\$!"?|"\$\w+"|-.*|)$/.test(named);
    return isOneOrNone || redirects.length > 0 ? [] : { pos, end, text: waitForAll(named) };
  });
  // A script that tests a single job's status judges its jobs itself.
  const judged = judgedNodes(script, tree);
  if (!waits.some(isBare) || waits.some((wait) => !isBare(wait) && judged.has(wait)))
    return applyEdits(script, forSeveral);
  const jobs = nodes.filter((node) => node.type === 'Statement' && node.background);
  return applyEdits(script, [
    ...forSeveral,
    ...jobs.map(({ end }) => insert(end, ' _MCP_JOBS+=" $!";')),
    ...waits.filter(isBare).map(({ pos, end }) => ({ pos, end, text: WAIT_FOR_EACH })),
  ]);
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
  const [start, endOfBody] = around(node.command, `{ ${DEFINE_RETURN} _MCP_OPENED=; { _MCP_OPENED=1; `, '; }');
  const [, end] = around(node, '', '; _MCP_CODE=$?; test "$_MCP_OPENED"; _mcp_return "$_MCP_CODE" && :; }');
  return [[start], [endOfBody, end]];
}

export function exposeFailures(script: string, tree: SyntaxNode): string {
  const nodes = descendants(tree);
  const piped = new Set<SyntaxNode>(
    nodes.flatMap((node) => (node.type === 'Pipeline' ? node.commands.slice(0, -1) : [])),
  );
  // In a group, a job's `$!` would no longer be its program.
  const namesJobs = /\$\{?!|\b(kill|jobs|disown)\b/.test(script);
  const jobs = new Set<SyntaxNode>(
    nodes.flatMap((node) => {
      if (node.type === 'Coproc') return node.body;
      return namesJobs && node.type === 'Statement' && node.background ? node.command : [];
    }),
  );
  const textOf = ({ pos, end }: SyntaxNode) => script.slice(pos, end);
  const canMove = (part: Substitution) => !hasHereDoc(part) && !/^`.*\\/s.test(textOf(part));
  const hereDocsOf = (node: SyntaxNode) => descendants(node).filter(({ type }) => type === 'HereDocBody');
  const canWrap = (node: SyntaxNode) =>
    !jobs.has(node) && ![node, ...hereDocsOf(node)].some((text) => READS_STATUS.test(textOf(text)));

  /** `rm -- "$(list)"` becomes `{ out=$(list); rm -- "${out}"; }`, in which the assignment fails. */
  function assignFirst(
    node: SyntaxNode,
    parts: readonly Substitution[],
    read: readonly Substitution[],
  ): [Edit[], Edit[]] {
    const assignments = parts.map((part) => {
      const edits = [
        ...(part.type === 'ProcessSubstitution' ? [{ pos: part.pos, end: startOf(part), text: '$( ' }] : []),
        ...(read.includes(part) && maySayNone(part) ? [insert(startOf(part), NONE_IS_FINE)] : []),
        ...editsIn(part),
      ];
      const inner = edits.map((edit) => ({ ...edit, pos: edit.pos - part.pos, end: edit.end - part.pos }));
      const assignment = `${conditionOf(part, node)}_MCP_OUT_${part.pos}=${applyEdits(textOf(part), inner)}; `;
      return read.includes(part) ? assignment : assignment + UNLESS_FAILED;
    });
    const [start, end] = around(node, `{ ${assignments.join('')}`, `${'; fi'.repeat(parts.length - read.length)}; }`);
    const uses = parts.map(({ type, pos, end }) => {
      const output = `\${_MCP_OUT_${pos}}`;
      const asLines = `<([[ -z ${output} ]] || printf '%s\\n' "${output}")`;
      return { pos, end, text: type === 'ProcessSubstitution' ? asLines : output };
    });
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
      const { needed, read } = uncheckedIn(node, piped.has(node));
      const parts = [...needed, ...read].toSorted((a, b) => a.pos - b.pos);
      if (parts.length > 0 && parts.every((part) => canMove(part) && !readsAssignment(node, part)) && canWrap(node)) {
        add(assignFirst(node, parts, read));
        for (const part of parts) moved.add(part);
      }
      const streams = streamsOf(node).filter((part) => !moved.has(part) && canRewrite(part));
      if (streams.length > 0 && canWrap(node)) add(checkStreams(node, streams));
      const copies = copiesOf(node);
      if (copies.length > 0 && !hasHereDoc(node) && canWrap(node)) add(checkCopies(node, copies));
      if (node.type === 'Statement') add([[], spareCounter(node, script)]);
      const opensFiles = node.type === 'Redirected' && node.redirects.every(({ type }) => type === 'Redirect');
      if (opensFiles && canWrap(node)) add(checkOpened(node));
      return true;
    });
    return [...opening, ...closing];
  }

  return applyEdits(script, editsIn(tree));
}
