// Bash goes on after `dump && rotate`, and after `[ -z "$(git status)" ]`, even if dump or git failed. That stays so, but
// the failure is noted, and fails the call at the script's end. A command that only answers "no" has not failed.

import type { AndOr, Command, SyntaxNode } from 'unbash';
import { applyEdits, around, canRewrite, descendants, insert, lineFinder, READS_STATUS } from './bash.ts';
import { maySayNone, startOf, testedIn, uncheckedIn } from './substitutions.ts';

/** In another shell, to which a script may send one of its functions, only the failure itself is left. */
export const NOTE_FAILURE = '${_MCP_PASSED-false}';

/** These change nothing, so before `&&` they are questions, whatever their exit code. */
const ASKS = new RegExp(
  String.raw`^(\$|"\$|(\[|test|true|false|let|expr|ls|stat|id|getent|hash|ping6?|nc|mountpoint|findmnt|pg_isready)( |$))|` +
    String.raw`\b(kill -0|dpkg -[sl]|rpm -q|jq -e|grep -\w*s|is-[a-z]+|status|inspect|show-ref|rev-parse)\b`,
);
const DROPS_ERRORS = /[2&]> *\/dev\/null|\/dev\/null 2>&1/;
/** In a test, these too say "none" with exit code 1. */
const MAY_BE_UNSET = /\b(false|readlink|printenv|git config)\b/;

const commandsIn = (root: SyntaxNode) => descendants(root).filter((node): node is Command => node.type === 'Command');
const calls = (root: SyntaxNode, names: RegExp) => commandsIn(root).some(({ name }) => names.test(name?.text ?? ''));

/** The lists and commands whose status becomes that of `node`. */
export function endsOf(node: SyntaxNode | undefined): SyntaxNode[] {
  switch (node?.type) {
    case 'Command':
      return [node];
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

/** `try && break` and `try && ok=1` are how a script tests a command. */
function actsOnAnswer({ commands }: AndOr): boolean {
  const last = commands.at(-1);
  if (!last || last.type === 'ArithmeticCommand' || (last.type === 'Command' && !last.name)) return true;
  return calls(last, /^(break|continue|return|exit)$/);
}

/** Notes the failure of each step that a `&&` follows, where no `||` does. */
export function noteFailedSteps(script: string, tree: SyntaxNode, ignored: readonly number[]): string {
  const nodes = descendants(tree, canRewrite);
  const judged = new Set(nodes.flatMap((node) => judgedIn(node, script)));
  const functions = new Map(nodes.flatMap((node) => (node.type === 'Function' ? [[node.name.text, node.body]] : [])));
  const textOf = ({ pos, end }: SyntaxNode) => script.slice(pos, end);
  const lineAt = lineFinder(script);

  function isQuestion(step: SyntaxNode): boolean {
    if (step.type === 'TestCommand' || step.type === 'ArithmeticCommand') return true;
    if (step.type === 'Pipeline' && textOf(step).startsWith('!')) return true;
    const body = step.type === 'Command' ? functions.get(step.name?.text ?? '') : undefined;
    const deciding = body ? endsOf(body) : [step];
    // A function that ends in anything else, such as `[[ … ]]`, is taken for a test.
    const asks = (node: SyntaxNode) => ASKS.test(textOf(node)) || DROPS_ERRORS.test(textOf(node));
    return deciding.length === 0 || [step, ...deciding].some(asks);
  }

  function harmlessCodes(step: SyntaxNode): readonly number[] {
    if (calls(step, /^(cd|pushd|popd)$/)) return [];
    const bodies = commandsIn(step).flatMap(({ name }) => functions.get(name?.text ?? '') ?? []);
    const maySayNo = maySayNone(step) || bodies.some((body) => maySayNone(body) || calls(body, /^return$/));
    return maySayNo ? [1, ...ignored] : ignored;
  }

  const edits = nodes.flatMap((list) => {
    if (list.type !== 'AndOr' || judged.has(list) || actsOnAnswer(list)) return [];
    const steps = list.commands.slice(list.operators.lastIndexOf('||') + 1, -1).filter((step) => !isQuestion(step));
    return steps.flatMap((step) =>
      around(step, '{ ', ` || ${NOTE_FAILURE} ${lineAt(list.pos)} "${harmlessCodes(step).join(' ')}"; }`),
    );
  });
  return applyEdits(script, edits);
}

/** Notes the failure of each `$(…)` in a test, and of any other that could not be run before its command. */
export function noteFailedSubstitutions(script: string, tree: SyntaxNode, ignored: readonly number[]): string {
  // A loop that sleeps waits for something that fails at first.
  const isRetry = (node: SyntaxNode) => /^(While|For|ArithmeticFor)$/.test(node.type) && calls(node, /^sleep$/);
  const nodes = descendants(tree, (node) => canRewrite(node) && !isRetry(node));
  const lineAt = lineFinder(script);
  const edits = nodes.flatMap((node) => {
    const { needed, read } = uncheckedIn(node, false);
    // `$(< file)` reads the file only while it holds nothing else.
    const parts = [...testedIn(node), ...needed, ...read].filter(
      (part) => canRewrite(part) && !READS_STATUS.test(part.text) && !/^(\$\(|`)\s*<|^`.*\\/s.test(part.text),
    );
    return parts.map((part) => {
      const harmless = maySayNone(part) || MAY_BE_UNSET.test(part.text) ? [1, ...ignored] : ignored;
      return insert(startOf(part), ` trap '${NOTE_FAILURE} ${lineAt(node.pos)} "${harmless.join(' ')}" || :' EXIT; `);
    });
  });
  return applyEdits(script, edits);
}
