// Makes a script stop at its first failed command, and say where. All of it travels in the script's own text, so it holds
// wherever bash 4.4 or later runs it. What is put in front stands on the first line, which keeps the line numbers.

import { type Command, parse, type Statement, type SyntaxNode } from 'unbash';
import { oneScript } from '../../process/shell-files.ts';
import { linesAsWritten } from '../../support/source-lines.ts';
import { applyEdits, around, canRewrite, descendants, syntaxErrorOf } from './bash.ts';
import { exposeFailedJobs, exposeFailures } from './hidden-failures.ts';
import { forgiveBrokenPipes } from './pipelines.ts';
import onEarlyEnd from './traps/on-early-end.sh?raw';
import onFailure from './traps/on-failure.sh?raw';

const MAX_NAMES = 3;
const PLAIN_NAME = /^[\w./+-]{1,60}$/;
/** As env(1) and timeout(1) report a failure of their own. */
const OWN_FAILURE = 125;

const onOneLine = (file: string) => oneScript(file).replace(/\\?\n */g, ' ');

const statementsIn = (root: SyntaxNode, enter?: (node: SyntaxNode) => boolean) =>
  descendants(root, enter).filter((node): node is Statement => node.type === 'Statement');

/**
 * Assigns what to say of each line, as `[4]='3 (pg_dump, gzip)'`. Bash may report any line of a long command. The
 * line's own text is left out, since it may hold a password.
 */
function lineLabels(script: string, tree: SyntaxNode): string {
  const lineAt = new Uint32Array(script.length + 1).fill(1);
  for (let at = 0; at < script.length; at++) lineAt[at + 1] = (lineAt[at] ?? 1) + Number(script[at] === '\n');
  const namesByLine = new Map<number, Set<string>>();
  const firstLines = new Map<number, number>();
  for (const statement of statementsIn(tree, canRewrite)) {
    const first = lineAt[statement.pos] ?? 1;
    const names = namesByLine.get(first) ?? new Set();
    namesByLine.set(first, names);
    for (const node of descendants(statement, ({ type }) => type !== 'CompoundList' && type !== 'Script')) {
      if (node.type === 'Command' && PLAIN_NAME.test(node.name?.text ?? '')) names.add(node.name?.text ?? '');
      for (const at of [node.pos, node.end]) firstLines.set(lineAt[at] ?? 1, first);
    }
  }
  const written = linesAsWritten(script);
  const labels = [...firstLines].map(([line, first]) => {
    const names = [...(namesByLine.get(first) ?? [])];
    return `[${line}]='${written[first - 1]}${names.length > 0 && names.length <= MAX_NAMES ? ` (${names.join(', ')})` : ''}'`;
  });
  return `_MCP_LINES=(${labels.join(' ')});`;
}

/** Turns `set -e` back on before a command that may turn it off, or may replace the trap. */
function resumeBeforeSettings(script: string, tree: SyntaxNode): string {
  const settings = descendants(tree, canRewrite).filter(
    (node) => node.type === 'Command' && ['set', 'trap'].includes(node.name?.value ?? ''),
  );
  return applyEdits(
    script,
    settings.flatMap((node) => around(node, '{ _mcp_resume; ', '; }')),
  );
}

/** The commands after which the script has nothing left to run. */
function lastCommands(node: SyntaxNode | undefined): Command[] {
  switch (node?.type) {
    case 'Command':
      return [node];
    case 'Script':
    case 'CompoundList':
    case 'AndOr':
      return lastCommands(node.commands.at(-1));
    case 'Statement':
      return lastCommands(node.command);
    case 'BraceGroup':
      return lastCommands(node.body);
    case 'If':
      return [node.then, ...node.elif.map(({ then }) => then), node.else].flatMap(lastCommands);
    case 'Case':
      return node.items.flatMap(({ body }) => lastCommands(body));
    default:
      return [];
  }
}

/** An `exit` at the script's end is no early one. */
function markLastExits(script: string, tree: SyntaxNode): string {
  const exits = lastCommands(tree).flatMap(({ name }) => (name?.value === 'exit' ? [name] : []));
  return applyEdits(
    script,
    exits.map(({ pos, end }) => ({ pos, end, text: '_mcp_end' })),
  );
}

/** After an error in arithmetic, bash goes on with the next command at the top level. So there is only one. */
function asOneCommand(script: string, ending: string): string {
  const grouped = `{ ${script}\n${ending}\n}`;
  // Bash reads a group whole, before a `shopt` or an `alias` in it has had its effect.
  const changesSyntax = /\b(extglob|expand_aliases)\b/.test(script);
  const swallowsTheEnd = script.endsWith('\\') || syntaxErrorOf(parse(grouped)) !== undefined;
  if (swallowsTheEnd) return script;
  return changesSyntax ? `${script}\n${ending}` : grouped;
}

/** The script as bash is to run it. */
export function stoppingOnFailure(script: string, ignoreExitCodes: readonly number[]): string {
  const tree = parse(script);
  const isReadable = syntaxErrorOf(tree) === undefined;
  const statements = statementsIn(tree);
  if (isReadable && statements.length === 0) return script;
  const runsMore = /\b(eval|source)\b|(^|\s)\.\s/.test(script);
  const mayHideFailure = ignoreExitCodes.length > 0 && statements[0]?.command.type === 'Pipeline';
  if (isReadable && statements.length === 1 && !runsMore && !mayHideFailure) return forgiveBrokenPipes(script, tree);

  const ignored = ignoreExitCodes.filter((code) => code !== 0).join(' ');
  let failure = OWN_FAILURE;
  while (ignoreExitCodes.includes(failure)) failure--;
  const traps = `_MCP_IGNORED='${ignored}' _MCP_FAILURE=${failure}; ${onOneLine(onFailure)}`;
  if (!isReadable) return `${traps} ${script}`;
  const rewrites = [
    exposeFailures,
    exposeFailedJobs,
    forgiveBrokenPipes,
    ...(ignored ? [resumeBeforeSettings, markLastExits] : []),
  ];
  const rewritten = rewrites.reduce((text, rewrite) => rewrite(text, text === script ? tree : parse(text)), script);
  const body = asOneCommand(rewritten, ignored && '_mcp_end');
  return [lineLabels(script, tree), ignored && onOneLine(onEarlyEnd), traps, body].filter(Boolean).join(' ');
}
