// Makes a script stop at its first failed command, and say where. All of it travels in the script's own text, so it holds
// wherever bash 4.4 or later runs it. What is put in front stands on the first line, which keeps the line numbers.

import { parse, type Statement, type SyntaxNode } from 'unbash';
import { oneScript } from '../../process/shell-files.ts';
import { linesAsWritten } from '../../support/source-lines.ts';
import { spareAnswers, spareTestedCommands } from './answers.ts';
import { applyEdits, around, canRewrite, descendants, lineFinder, syntaxErrorOf } from './bash.ts';
import { exposeFailedActions } from './find-actions.ts';
import { exposeFailedJobs, exposeFailures } from './hidden-failures.ts';
import { refuseEmptyLookups } from './lookups.ts';
import { NOTE_FAILURE, noteFailedSteps, noteFailedSubstitutions } from './passed-over.ts';
import { forgiveBrokenPipes } from './pipelines.ts';
import { endsOf } from './statuses.ts';
import onEarlyEnd from './traps/on-early-end.sh?raw';
import onFailure from './traps/on-failure.sh?raw';
import onPassedOver from './traps/on-passed-over.sh?raw';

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
  const lineAt = lineFinder(script);
  const namesByLine = new Map<number, Set<string>>();
  const firstLines = new Map<number, number>();
  for (const statement of statementsIn(tree, canRewrite)) {
    const first = lineAt(statement.pos);
    const names = namesByLine.get(first) ?? new Set();
    namesByLine.set(first, names);
    for (const node of descendants(statement, ({ type }) => type !== 'CompoundList' && type !== 'Script')) {
      if (node.type === 'Command' && PLAIN_NAME.test(node.name?.text ?? '')) names.add(node.name?.text ?? '');
      for (const at of [node.pos, node.end]) firstLines.set(lineAt(at), first);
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

/** An `exit` at the script's end is no early one. */
function markLastExits(script: string, tree: SyntaxNode): string {
  const exits = endsOf(tree).flatMap((node) =>
    node.type === 'Command' && node.name?.value === 'exit' ? node.name : [],
  );
  return applyEdits(
    script,
    exits.map(({ pos, end }) => ({ pos, end, text: '_mcp_end' })),
  );
}

/** `exec PROGRAM` ends the script, so a failure that it went past must be reported first. */
function reportBeforeExec(script: string, tree: SyntaxNode): string {
  if (!script.includes(NOTE_FAILURE)) return script;
  const execs = descendants(tree, canRewrite).filter(
    (node) => node.type === 'Command' && node.name?.value === 'exec' && node.args.length > 0,
  );
  return applyEdits(
    script,
    execs.flatMap((node) => around(node, '{ [[ ! -v _MCP_PASSED ]] || _mcp_leaving 0; ', '; }')),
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

type Rewrite = (script: string, tree: SyntaxNode, ignored: readonly number[]) => string;

function rewrite(script: string, tree: SyntaxNode, steps: readonly Rewrite[], ignored: readonly number[]): string {
  const [step, ...rest] = steps;
  if (!step) return script;
  const text = step(script, tree, ignored);
  return rewrite(text, text === script ? tree : parse(text), rest, ignored);
}

/** The script as bash is to run it. */
export function stoppingOnFailure(script: string, ignoreExitCodes: readonly number[]): string {
  const tree = parse(script);
  const isReadable = syntaxErrorOf(tree) === undefined;
  const statements = statementsIn(tree);
  if (isReadable && statements.length === 0) return script;
  const runsMore = /\b(eval|source)\b|(^|\s)\.\s/.test(script);
  const mayHideFailure = ignoreExitCodes.length > 0 && statements[0]?.command.type !== 'Command';
  if (isReadable && statements.length === 1 && !runsMore && !mayHideFailure) {
    return rewrite(script, tree, [exposeFailedActions, forgiveBrokenPipes], []);
  }

  const ignored = ignoreExitCodes.filter((code) => code !== 0).join(' ');
  let failure = OWN_FAILURE;
  while (ignoreExitCodes.includes(failure)) failure--;
  const traps = `_MCP_IGNORED='${ignored}' _MCP_FAILURE=${failure}; ${onOneLine(onFailure)}`;
  if (!isReadable) return `${traps} ${script}`;
  const optsOut = /^set \+e\b/.test(script) && !/\bset -\w*e|errexit/.test(script);
  const rewrites = [
    ...(optsOut
      ? [exposeFailures]
      : [spareTestedCommands, noteFailedSteps, exposeFailures, noteFailedSubstitutions, spareAnswers]),
    exposeFailedActions,
    refuseEmptyLookups,
    exposeFailedJobs,
    forgiveBrokenPipes,
    reportBeforeExec,
    ...(ignored ? [resumeBeforeSettings, markLastExits] : []),
  ];
  const rewritten = rewrite(script, tree, rewrites, ignoreExitCodes);
  const notesFailures = rewritten.includes(NOTE_FAILURE);
  const judgesEnd = notesFailures || ignored !== '';
  return [
    lineLabels(script, tree),
    ...(notesFailures ? [onOneLine(onPassedOver)] : []),
    ...(judgesEnd ? [onOneLine(onEarlyEnd)] : []),
    traps,
    asOneCommand(rewritten, judgesEnd ? '_mcp_end' : ''),
  ].join(' ');
}
