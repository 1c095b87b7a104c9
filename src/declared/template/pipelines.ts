import type { CommandNode, Pipeline, SyntaxNode } from 'unbash';
import { applyEdits, descendants, type Edit } from './bash.ts';

const insert = (pos: number, text: string): Edit => ({ pos, end: pos, text });

/** A subshell that exits with `status`, or with 0 if that tells of SIGPIPE. */
const forgive = (status: string) => `(exit $((${status}==141?0:${status})))`;

/** After a failure, replays the statuses as a pipeline, which keeps PIPESTATUS, pipefail and `set -e` working. */
function wrapWhole({ commands }: Pipeline): Edit[] {
  const [first, last] = [commands[0], commands.at(-1)];
  if (!first || !last) return [];
  const replay = commands.map((command, at) =>
    command === last ? `(exit \${_MCP_STATUS[${at}]})` : forgive(`_MCP_STATUS[${at}]`),
  );
  return [
    insert(first.pos, '{ '),
    insert(last.end, ` || { _MCP_STATUS=(\${PIPESTATUS[@]}); ${replay.join(' | ')}; }; }`),
  ];
}

function canRewrite(node: SyntaxNode): boolean {
  // Offsets below escaped backticks are not the script's.
  if (node.type === 'Script') return node.source === undefined;
  // Bash 5.2 prints a substitution and parses it again, and garbles the lists that follow a here-document there.
  const isSubstitution = node.type === 'CommandExpansion' || node.type === 'ProcessSubstitution';
  return !isSubstitution || !descendants(node).some(({ type }) => type === 'HereDoc');
}

/** Rewrites a script so that a command ended by SIGPIPE, as before `head`, does not fail its pipeline. */
export function forgiveBrokenPipes(script: string, tree: SyntaxNode): string {
  if (!script.includes('|')) return script;
  const nodes = descendants(tree, canRewrite);
  const functions = new Set(nodes.flatMap((node) => (node.type === 'Function' ? node.name.value : [])));
  const background = new Set(
    nodes.flatMap((node) => (node.type === 'Statement' && node.background ? node.command : [])),
  );
  const stopsOnError = /\bset\s.*(-[a-zA-Z]*e|errexit)|\btrap\s.*\bERR\b/.test(script);
  const isSimple = (command: CommandNode) => command.type === 'Command' && !functions.has(command.name?.value ?? '');

  const edits = nodes.flatMap((node) => {
    if (node.type !== 'Pipeline' || node.commands.length < 2 || background.has(node)) return [];
    if (!stopsOnError || node.commands.every(isSimple)) return wrapWhole(node);
    // Bash suspends `set -e` on the left of `||`, so loops, groups and functions must stay outside it.
    const writers = node.commands.slice(0, -1).filter(isSimple);
    return writers.flatMap(({ pos, end }) => [insert(pos, '{ '), insert(end, ` || ${forgive('$?')}; }`)]);
  });
  return applyEdits(script, edits);
}
