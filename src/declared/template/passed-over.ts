// Bash goes on after `dump && rotate`, after `[ -z "$(git status)" ]` and inside the function of `if backup`, even if a
// command there failed. That stays so, but the failure is noted, and fails the call at the script's end. A command that
// only answers "no" has not failed.

import type { AndOr, Command, SyntaxNode } from 'unbash';
import { applyEdits, around, canRewrite, descendants, insert, lineFinder, READS_STATUS } from './bash.ts';
import { endsOf, functionsIn, judgedNodes, testedNodes } from './statuses.ts';
import { isTest, maySayNone, startOf, testedIn, uncheckedIn } from './substitutions.ts';

/** In another shell, to which a script may send one of its functions, only the failure itself is left. */
export const NOTE_FAILURE = '"${_MCP_PASSED-false}"';

/** These change nothing, so before `&&` they are questions, whatever their exit code. */
const ASKS = [
  /^(\[|test|true|false|let|expr|ls|stat|id|getent|hash|ping6?|nc|mountpoint|findmnt|pg_isready)( |$)/,
  /^(sudo )?(kill -0|dpkg -[sl]|rpm -q|jq -e|grep -\w*s)/,
  /^(sudo )?\S+( (-\S+|\w+)){0,2} (is-[a-z]+|status|inspect|show-ref|rev-parse)( |$)/,
  /\b(curl|wget)\b.*(-[oO]|>) *\/dev\/null|\bwget\b.* --spider/,
  // A variable that holds `true` or `false`.
  /^"?\$\S+$/,
];
const DROPS_ERRORS = /[2&]> *\/dev\/null|\/dev\/null 2>&1/;
const CANNOT_FAIL = /^(echo|printf|:|local|declare|export|shift|return|exit|break|continue|sleep)$/;
/** In a test, these too say "none" with exit code 1. */
const MAY_BE_UNSET = /\b((?<!-)false|readlink(?! -[fem])|printenv|git config)\b/;

const isLoop = (node: SyntaxNode) => node.type === 'While' || node.type === 'For' || node.type === 'ArithmeticFor';
const commandsIn = (root: SyntaxNode) => descendants(root).filter((node): node is Command => node.type === 'Command');
const calls = (root: SyntaxNode, names: RegExp) => commandsIn(root).some(({ name }) => names.test(name?.text ?? ''));

/** Whether exit code 1 may be an answer of `node`, or of a function that it calls. */
function maySayNo(node: SyntaxNode, functions: ReadonlyMap<string, SyntaxNode>): boolean {
  const bodies = commandsIn(node).flatMap(({ name }) => functions.get(name?.text ?? '') ?? []);
  return maySayNone(node) || bodies.some((body) => maySayNone(body) || calls(body, /^return$/));
}

/** `try && break` and `try && ok=1` are how a script tests a command. */
function actsOnAnswer({ commands }: AndOr): boolean {
  const last = commands.at(-1);
  if (!last) return false;
  const isCount = descendants(last).some(({ type }) => type === 'ArithmeticExpansion');
  return (last.type === 'Command' && !last.name && !isCount) || calls(last, /^(break|continue|return|exit)$/);
}

/** Notes the failure of each step that a `&&` follows, where no `||` does, and of each inside a tested function or group. */
export function noteFailedSteps(script: string, tree: SyntaxNode, ignored: readonly number[]): string {
  const nodes = descendants(tree, canRewrite);
  const judged = judgedNodes(script, tree);
  const tested = testedNodes(nodes);
  const functions = functionsIn(nodes);
  const textOf = ({ pos, end }: SyntaxNode) => script.slice(pos, end);
  const lineAt = lineFinder(script);

  const asks = (node: SyntaxNode) => [...ASKS, DROPS_ERRORS].some((pattern) => pattern.test(textOf(node)));

  function isQuestion(step: SyntaxNode): boolean {
    if (isTest(step)) return true;
    if (step.type === 'Pipeline' && textOf(step).startsWith('!')) return true;
    const lastInPipeline = step.type === 'Pipeline' && step.commands.at(-1);
    if (lastInPipeline) return DROPS_ERRORS.test(textOf(step)) || isQuestion(lastInPipeline);
    const body = step.type === 'Command' ? functions.get(step.name?.text ?? '') : undefined;
    return asks(step) || (body !== undefined && endsOf(body).some((end) => isTest(end) || asks(end)));
  }

  function harmlessCodes(step: SyntaxNode): readonly number[] {
    if (calls(step, /^(cd|pushd|popd)$/)) return [];
    return maySayNo(step, functions) ? [1, ...ignored] : ignored;
  }

  const note = (step: SyntaxNode, { pos }: SyntaxNode) =>
    `${NOTE_FAILURE} ${lineAt(pos)} "${harmlessCodes(step).join(' ')}"`;
  const isUnjudgedList = (node: SyntaxNode): node is AndOr =>
    node.type === 'AndOr' && !judged.has(node) && !actsOnAnswer(node);

  const beforeAnd = nodes.filter(isUnjudgedList).flatMap((list) => {
    const steps = list.commands.slice(list.operators.lastIndexOf('||') + 1, -1).filter((step) => !isQuestion(step));
    return steps.flatMap((step) => around(step, '{ ', ` || ${note(step, list)}; }`));
  });

  // A function that ends in a test judges its own steps.
  const endsInTest = (body: SyntaxNode) => endsOf(body).some(isTest);
  const inPredicates = new Set([...functions.values()].filter(endsInTest).flatMap((body) => descendants(body)));
  // Where the same function is called with no test, a failure stops the script before it comes to the note.
  const whileTested = [...tested].flatMap((node) => {
    if (node.type !== 'Statement' || node.background || inPredicates.has(node)) return [];
    const step = node.command.type === 'AndOr' ? node.command.commands.at(-1) : node.command;
    const isProgram =
      step?.type === 'Command' && (step.redirects.length > 0 || !CANNOT_FAIL.test(step.name?.text ?? ''));
    if (!step || !(isProgram || step.type === 'Pipeline') || judged.has(step) || isQuestion(step)) return [];
    return around(step, '{ ', `; ${note(step, node)} && :; }`);
  });

  // A loop has the status of its last round, and `[ -s "$f" ] && echo "$f"` has not failed for an empty file.
  const lastQuestions = nodes
    .flatMap((node) => (isLoop(node) && !tested.has(node) ? endsOf(node.body) : []))
    .filter(isUnjudgedList)
    .filter(({ commands }) => commands.slice(0, -1).every((step) => isQuestion(step) || maySayNone(step)))
    .map(({ end }) => insert(end, '; :'));
  return applyEdits(script, [...beforeAnd, ...whileTested, ...lastQuestions]);
}

/** Notes the failure of each `$(…)` in a test, and of any other that could not be run before its command. */
export function noteFailedSubstitutions(script: string, tree: SyntaxNode, ignored: readonly number[]): string {
  // A loop that sleeps waits for something that fails at first.
  const isRetry = (node: SyntaxNode) => isLoop(node) && calls(node, /^sleep$/);
  const nodes = descendants(tree, (node) => canRewrite(node) && !isRetry(node));
  const lineAt = lineFinder(script);
  const functions = functionsIn(nodes);
  const edits = nodes.flatMap((node) => {
    const { needed, read } = uncheckedIn(node, false);
    // `$(< file)` reads the file only while it holds nothing else.
    const parts = [...testedIn(node), ...needed, ...read].filter(
      (part) => canRewrite(part) && !READS_STATUS.test(part.text) && !/^(\$\(|`)\s*<|^`.*\\/s.test(part.text),
    );
    return parts.map((part) => {
      const harmless = maySayNo(part, functions) || MAY_BE_UNSET.test(part.text) ? [1, ...ignored] : ignored;
      return insert(startOf(part), ` trap '${NOTE_FAILURE} ${lineAt(node.pos)} "${harmless.join(' ')}" || :' EXIT; `);
    });
  });
  return applyEdits(script, edits);
}
