import type { CommandNode, Pipeline, SyntaxNode } from 'unbash';
import { applyEdits, around, canRewrite, descendants, type Edit, insert, READS_STATUS } from './bash.ts';
import { maySayNone } from './substitutions.ts';

/** Exits with `status`, or with 0 if that tells of SIGPIPE. Each writer of a pipeline has a shell of its own to exit. */
const forgive = (status: string) => `exit $((${status}==141?0:${status}))`;

/** An ignored 1 is meant for grep's "none". In `cat log | grep x`, it is no answer if cat failed with a 1 too. */
function statusOfWriter({ commands }: Pipeline, at: number, ignoresOne: boolean): string {
  const status = `_MCP_STATUS[${at}]`;
  const search = commands.findIndex((command) => maySayNone(command));
  if (!ignoresOne || search <= at) return status;
  return `(${status}==1&&_MCP_STATUS[${search}]==1?\${_MCP_FAILURE-1}:${status})`;
}

/**
 * After a failure, replays the statuses as a pipeline, which keeps PIPESTATUS, pipefail and `set -e` working. It notes
 * the line, since bash 4.4 tells a trap the wrong one for a pipeline.
 */
function wrapWhole(pipeline: Pipeline, ignoresOne: boolean): Edit[] {
  const { commands } = pipeline;
  const [first, last] = [commands[0], commands.at(-1)];
  if (!first || !last) return [];
  const replay = commands.map((command, at) =>
    command === last ? `(exit \${_MCP_STATUS[${at}]})` : forgive(statusOfWriter(pipeline, at, ignoresOne)),
  );
  return [
    insert(first.pos, '{ '),
    insert(last.end, ` || { _MCP_STATUS=(\${PIPESTATUS[@]}) _MCP_AT=$LINENO; ${replay.join(' | ')}; }; }`),
  ];
}

/** Bash tells a trap the wrong line for a pipeline that ends in a loop or a group. */
function noteLine({ commands, pos, end }: Pipeline, script: string): Edit[] {
  const [first, last] = [commands[0], commands.at(-1)];
  if (!first || !last || last.type === 'Command' || READS_STATUS.test(script.slice(pos, end))) return [];
  return [insert(first.pos, '{ _MCP_STATUS=() _MCP_AT=$LINENO; '), insert(last.end, '; }')];
}

/** `set -e` holds inside this, as it would not on the left of `||`. */
const wrapWriter = (writer: CommandNode) => around(writer, `{ trap '${forgive('$?')}' EXIT; ( `, ' ); }');

/** Rewrites a script so that a command ended by SIGPIPE, as before `head`, does not fail its pipeline. */
export function forgiveBrokenPipes(script: string, tree: SyntaxNode, ignored: readonly number[]): string {
  if (!script.includes('|')) return script;
  const nodes = descendants(tree, canRewrite);
  const functions = new Set(nodes.flatMap((node) => (node.type === 'Function' ? node.name.value : [])));
  const background = new Set(
    nodes.flatMap((node) => (node.type === 'Statement' && node.background ? node.command : [])),
  );
  const runsCommands = (name = '') => functions.has(name) || ['eval', 'source', '.'].includes(name);
  const isSimple = (command: CommandNode) => command.type === 'Command' && !runsCommands(command.name?.value);

  const edits = nodes.flatMap((node) => {
    if (node.type !== 'Pipeline' || node.commands.length < 2 || background.has(node)) return [];
    if (node.commands.every(isSimple)) return wrapWhole(node, ignored.includes(1));
    // Bash suspends `set -e` on the left of `||`, so loops, groups and functions must stay outside it.
    const writers = node.commands
      .slice(0, -1)
      .flatMap((writer) => (isSimple(writer) ? around(writer, '{ ', ` || ${forgive('$?')}; }`) : wrapWriter(writer)));
    const [start, end] = noteLine(node, script);
    return start && end ? [start, ...writers, end] : writers;
  });
  return applyEdits(script, edits);
}
