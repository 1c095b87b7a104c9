// Which `$(…)` and `<(…)` of a command may fail unnoticed, and which of their exit codes are failures.

import type {
  ArithmeticCommandExpansion,
  Command,
  CommandExpansionPart,
  ProcessSubstitutionPart,
  SyntaxNode,
} from 'unbash';
import { descendants } from './bash.ts';

export type Substitution = CommandExpansionPart | ArithmeticCommandExpansion | ProcessSubstitutionPart;

const TESTS = new Set(['[', 'test']);
const SHOWS = new Set(['echo', 'printf']);
/** With exit code 1, these say "none" or "no". */
const SAYS_NONE = /^([efz]?grep|rg|pgrep|pidof|diff|cmp|which|command|type|compgen|lsof|fuser|read|test|\[)$/;
/** These give a state as their exit code, whichever it is. */
const GIVES_STATE =
  /\b(is-(active|enabled|failed|system-running)|systemctl\b.* status|getent|systemd-detect-virt|http_code)\b/;
const STORES_DATA = /^(gzip|pigz|p?bzip2|xz|zstd|lz4|zip|gpg2?|age|openssl|split|dd|\w+sum)$/;
const REDIRECTS_ERRORS = /[2&]>/;

const isOutput = (node: SyntaxNode) => node.type === 'CommandExpansion' || node.type === 'ArithmeticCommandExpansion';
/** What is inside a substitution runs in another shell. */
const partsOf = (nodes: readonly SyntaxNode[], enter = (_node: SyntaxNode) => true) =>
  nodes.flatMap((root) =>
    descendants(root, (node) => !isOutput(node) && node.type !== 'ProcessSubstitution' && enter(node)),
  );
const isInput = (node: SyntaxNode): node is ProcessSubstitutionPart =>
  node.type === 'ProcessSubstitution' && node.operator === '<';
const namesIn = (root: SyntaxNode) =>
  descendants(root).flatMap((node) => (node.type === 'Command' ? [node.name, ...node.args.slice(0, 1)] : []));

/** Where the commands of a substitution start. */
export const startOf = ({ pos, text }: Substitution) => pos + (text.startsWith('`') ? 1 : 2);

/** What to put before `part`, so that it runs only when bash would use it, as in `${x:-$(…)}`. */
export function conditionOf(part: Substitution, command: SyntaxNode): string {
  const conditions = partsOf([command]).map((node) => {
    if (node.type !== 'ParameterExpansion' || node.operation?.type !== 'Default') return '';
    const { operator, operand } = node.operation;
    if (part.pos < operand.pos || part.end > operand.end) return '';
    const variable = node.text.slice(0, node.operation.pos - node.pos);
    return `[[ ${operator.endsWith('+') ? '-z' : '-n'} ${variable}${operator.replace(/.$/, '+')}1} ]] || `;
  });
  return conditions.join('');
}

export function maySayNone(part: SyntaxNode): boolean {
  const hasTest = descendants(part).some(({ type }) => type === 'TestCommand');
  return hasTest || namesIn(part).some((word) => SAYS_NONE.test(word?.text ?? ''));
}

/** An author who hides a command's errors, or asks for a state, expects it to fail at times. */
const isMeantToSucceed = ({ text }: Substitution) => !REDIRECTS_ERRORS.test(text) && !GIVES_STATE.test(text);

export interface Unchecked {
  /** They become arguments, where an empty one does harm whatever its cause. */
  readonly needed: readonly Substitution[];
  /** They are text to show or to read, where "none" is an answer too. */
  readonly read: readonly Substitution[];
}

const NOTHING: Unchecked = { needed: [], read: [] };

/** The `<(…)` that say what to leave out. From a list that is cut short, the command would take all the rest. */
function listsOfExceptions({ name, args }: Command): Substitution[] {
  const program = name?.value ?? '';
  // A variable cannot hold the NUL that ends each item then.
  const nulOption = /^(comm|join)$/.test(program) ? /^(-\w*z|--zero)/ : /^(-0|--from0|--null)$/;
  if (args.some(({ text }) => nulOption.test(text))) return [];
  const option = program.endsWith('grep') ? /^(-\w*f$|--file)/ : /^--exclude-from/;
  const isList = (at: number) => {
    const before = args[at - 1]?.text ?? '';
    const isAwksFirstFile = /\bF?NR *== *F?NR\b/.test(before);
    return /^(comm|join)$/.test(program) || isAwksFirstFile || option.test(args[at]?.text ?? '') || option.test(before);
  };
  return partsOf(args.filter((_, at) => isList(at))).filter(isInput);
}

function uncheckedInCommand(command: Command, isPiped: boolean): Unchecked {
  const name = command.name?.value ?? '';
  if (TESTS.has(name)) return NOTHING;
  const inWords = partsOf([command], ({ type }) => type !== 'HereDoc').filter(isOutput);
  // An assignment has the status of its last substitution.
  if (!command.name && inWords.length === 1) return NOTHING;
  const writesFile = command.redirects.some(({ operator }) => operator.includes('>') && operator !== '>&');
  if (SHOWS.has(name) && !writesFile && !isPiped) return { needed: [], read: inWords.filter(isMeantToSucceed) };
  const hereDocs = command.redirects.filter(({ type }) => type === 'HereDoc');
  const read = [...partsOf(hereDocs).filter(isOutput), ...listsOfExceptions(command)];
  const counts = inWords.filter(({ type }) => type === 'ArithmeticCommandExpansion');
  const needed = inWords.filter((part) => !counts.includes(part));
  return { needed, read: [...read, ...counts].filter(isMeantToSucceed) };
}

/** The substitutions to run before their command, since bash would pass over their failure and hand it an empty text. */
export function uncheckedIn(node: SyntaxNode, isPiped: boolean): Unchecked {
  switch (node.type) {
    case 'Command':
      return uncheckedInCommand(node, isPiped);
    case 'For':
      return { needed: partsOf(node.wordlist ?? []).filter(isOutput), read: [] };
    case 'Case':
      return { needed: [], read: partsOf([node.word]).filter(isOutput).filter(isMeantToSucceed) };
    case 'ArithmeticFor':
      return { needed: [], read: partsOf(node.initialize ? [node.initialize] : []).filter(isOutput) };
    case 'Redirected':
      return { needed: [], read: partsOf(node.redirects).filter(isOutput).filter(isMeantToSucceed) };
    default:
      return NOTHING;
  }
}

export function isTest(node: SyntaxNode): boolean {
  if (node.type === 'Command') return TESTS.has(node.name?.value ?? '');
  return node.type === 'TestCommand' || node.type === 'ArithmeticCommand';
}

/** The `$(…)` in a test. */
export const testedIn = (node: SyntaxNode): Substitution[] =>
  isTest(node) ? partsOf([node]).filter(isOutput).filter(isMeantToSucceed) : [];

/** The `<(…)` that run beside their command. One that `exec` opens is read later, so there is no time to check it. */
export function streamsOf(node: SyntaxNode): Substitution[] {
  const isRead = node.type === 'Command' && node.name !== undefined && node.name.value !== 'exec';
  const parts = partsOf(node.type === 'Redirected' ? node.redirects : isRead ? [node] : []);
  return parts.filter(isInput).filter(isMeantToSucceed);
}

/**
 * The `>(…)` that tee writes to, and those that pack or encrypt what they are given. Any other might be a daemon's log,
 * which would never end.
 */
export function copiesOf(node: SyntaxNode): Substitution[] {
  if (node.type !== 'Command' || node.name === undefined || node.name.value === 'exec') return [];
  const isTee = node.name.value === 'tee';
  const storesData = (part: Substitution) => namesIn(part).some((word) => STORES_DATA.test(word?.text ?? ''));
  return partsOf([node])
    .filter((part) => part.type === 'ProcessSubstitution')
    .filter((part) => part.operator === '>' && isMeantToSucceed(part) && (isTee || storesData(part)));
}
