// Bash goes on after `cp a b && rm a`, after `[ -z "$(git status)" ]` and inside the function of `if backup`, even if a
// command there failed. That stays so, but the failure is noted, and fails the call at the script's end. Any command
// may be a test that answers "no", so this holds only for those that plainly are none.

import type { AndOr, Command, SyntaxNode } from 'unbash';
import {
  applyEdits,
  around,
  canRewrite,
  commandsIn,
  descendants,
  insert,
  lineFinder,
  lineOf,
  READS_STATUS,
} from './bash.ts';
import { endsOf, functionsIn, judgedNodes, testedNodes } from './statuses.ts';
import { isTest, maySayNone, startOf, testedIn, uncheckedIn } from './substitutions.ts';

/** In another shell, to which a script may send one of its functions, only the failure itself is left. */
export const NOTE_FAILURE = '"${_MCP_PASSED-false}"';

/** Command lines that do something, and ask nothing. */
const WORKS = [
  /^(cd|pushd|cp|mv|rm|ln|install|chmod|chown|tar|zip|unzip|gzip|gunzip|rsync|scp|dd|make|\w*dump\w*|pg_restore) /,
  /^(git|systemctl|docker|podman|apt|apt-get|dnf|npm|pip3?) (\S+ ){0,3}(clone|fetch|pull|checkout|merge|commit|tag|push|start|stop|restart|reload|build|up|install|update|upgrade|ci)\b/,
  /^curl (.* )?(-[a-zA-Z]*o|--output) (?!["']?\/dev\/(?!shm\/)|- )/,
];
const DEVICE = /^\/dev\/(?!shm\/)/;
const DROPS_ERRORS = /[2&]> *\/dev\/null|\/dev\/null 2>&1/;

const isLoop = (node: SyntaxNode) => node.type === 'While' || node.type === 'For' || node.type === 'ArithmeticFor';
const endsInTest = (node: SyntaxNode) => endsOf(node).some(isTest);
const calls = (root: SyntaxNode, names: RegExp) => commandsIn(root).some(({ name }) => names.test(name?.text ?? ''));

function doesWork(command: Command): boolean {
  const writesFile = command.redirects.some(
    (redirect) =>
      redirect.type === 'Redirect' &&
      /^>>?$/.test(redirect.operator) &&
      !redirect.descriptor &&
      !DEVICE.test(redirect.target?.value ?? ''),
  );
  return writesFile || WORKS.some((pattern) => pattern.test(lineOf(command)));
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

  function isWork(step: SyntaxNode): boolean {
    if (DROPS_ERRORS.test(textOf(step)) || textOf(step).startsWith('!')) return false;
    const bodies = commandsIn(step).flatMap(({ name }) => functions.get(name?.text ?? '') ?? []);
    const parts = [step, ...bodies];
    return !parts.some(endsInTest) && parts.flatMap(commandsIn).some(doesWork);
  }

  function harmlessCodes(step: SyntaxNode): readonly number[] {
    if (calls(step, /^(cd|pushd|popd)$/)) return [];
    return maySayNone(step) ? [1, ...ignored] : ignored;
  }

  const note = (step: SyntaxNode, { pos }: SyntaxNode) =>
    `${NOTE_FAILURE} ${lineAt(pos)} "${harmlessCodes(step).join(' ')}"`;
  const isUnjudgedList = (node: SyntaxNode): node is AndOr =>
    node.type === 'AndOr' && !judged.has(node) && !actsOnAnswer(node);

  const beforeAnd = nodes.filter(isUnjudgedList).flatMap((list) => {
    const steps = list.commands.slice(list.operators.lastIndexOf('||') + 1, -1).filter(isWork);
    return steps.flatMap((step) => around(step, '{ ', ` || ${note(step, list)}; }`));
  });

  // A function that ends in a test judges its own steps.
  const inPredicates = new Set([...functions.values()].filter(endsInTest).flatMap((body) => descendants(body)));
  // Where the same function is called with no test, a failure stops the script before it comes to the note.
  const whileTested = [...tested].flatMap((node) => {
    if (node.type !== 'Statement' || node.background || inPredicates.has(node)) return [];
    const step = node.command.type === 'AndOr' ? node.command.commands.at(-1) : node.command;
    const isProgram = step?.type === 'Command' || step?.type === 'Pipeline';
    if (!isProgram || judged.has(step) || !isWork(step)) return [];
    return around(step, '{ ', `; ${note(step, node)} && :; }`);
  });

  // A loop has the status of its last round, and `[ -s "$f" ] && echo "$f"` has not failed for an empty file.
  const lastQuestions = nodes
    .flatMap((node) => (isLoop(node) && !tested.has(node) ? endsOf(node.body) : []))
    .filter(isUnjudgedList)
    .filter(({ commands }) => !commands.slice(0, -1).some(isWork))
    .map(({ end }) => insert(end, '; :'));
  return applyEdits(script, [...beforeAnd, ...whileTested, ...lastQuestions]);
}

/** Notes the failure of each `$(…)` in a test, and of any other that could not be run before its command. */
export function noteFailedSubstitutions(script: string, tree: SyntaxNode, ignored: readonly number[]): string {
  // A loop that sleeps waits for something that fails at first.
  const isRetry = (node: SyntaxNode) => isLoop(node) && calls(node, /^sleep$/);
  const nodes = descendants(tree, (node) => canRewrite(node) && !isRetry(node));
  const lineAt = lineFinder(script);
  const edits = nodes.flatMap((node) => {
    const { needed, read } = uncheckedIn(node, false);
    // `$(< file)` reads the file only while it holds nothing else.
    const tested = testedIn(node);
    const parts = [...tested, ...needed, ...read].filter(
      (part) => canRewrite(part) && !READS_STATUS.test(part.text) && !/^(\$\(|`)\s*<|^`.*\\/s.test(part.text),
    );
    return parts.map((part) => {
      const harmless = tested.includes(part) || maySayNone(part) ? [1, ...ignored] : ignored;
      return insert(startOf(part), ` trap '${NOTE_FAILURE} ${lineAt(node.pos)} "${harmless.join(' ')}" || :' EXIT; `);
    });
  });
  return applyEdits(script, edits);
}
