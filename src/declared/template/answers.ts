// Exit codes that are an answer which the script expects, and so do not stop it.

import type { Command, Statement, SyntaxNode } from 'unbash';
import { applyEdits, around, canRewrite, commandsIn, descendants, type Edit, insert, lineOf } from './bash.ts';
import { endsOf, functionsIn, judgedNodes } from './statuses.ts';
import { maySayNone } from './substitutions.ts';

const SEARCHES = /^[efzp]?grep /;
const COUNTS = /^wc |^[efzp]?grep (.* )?(-[a-zA-Z]*c[a-zA-Z]*|--count) /;
const READS_TO_THE_END = /^read (.* )?-\w*d (''|"") /;
const LEAVES_AS_FAILURE = /^(exit|return) (?!0 )\S/;
const UNLESS_NONE = ' || { _MCP_CODE=$?; ((_MCP_CODE == 1)) || (exit $_MCP_CODE); }; }';

/** In `n=$(grep -c x log)` and `n=$(grep x log | wc -l)`, grep says 1 for a count of 0. */
function spareCount(assignment: Command): Edit[] {
  const ends = descendants(assignment, canRewrite).flatMap((node) =>
    node.type === 'CommandExpansion' && canRewrite(node) && node.script && canRewrite(node.script)
      ? endsOf(node.script).slice(0, 1)
      : [],
  );
  return ends.flatMap((end) => {
    const stages = (end.type === 'Pipeline' ? end.commands : [end]).filter((stage) => stage.type === 'Command');
    const last = stages.at(-1);
    if (!last || !COUNTS.test(lineOf(last))) return [];
    return stages.filter((stage) => SEARCHES.test(lineOf(stage))).flatMap((stage) => around(stage, '{ ', UNLESS_NONE));
  });
}

/** `read -d '' text <<END` always says 1, since it meets no NUL. */
function spareRead(command: Command): Edit[] {
  const readsFixedText = command.redirects.some(({ operator }) => operator.startsWith('<<'));
  return readsFixedText && READS_TO_THE_END.test(lineOf(command)) ? [insert(command.end, ' || :')] : [];
}

export function spareAnswers(script: string, tree: SyntaxNode): string {
  const judged = judgedNodes(script, tree);
  const edits = descendants(tree, canRewrite).flatMap((node) => {
    if (node.type !== 'Statement' || node.command.type !== 'Command' || judged.has(node.command)) return [];
    return node.command.name ? spareRead(node.command) : spareCount(node.command);
  });
  return applyEdits(script, edits);
}

/** The `if` that tests the status of the command before these statements, as `$?` or after `code=$?`. */
function testOfStatus(following: readonly Statement[], script: string): SyntaxNode | undefined {
  const textOf = (node?: SyntaxNode) => (node ? script.slice(node.pos, node.end) : '');
  const variable = /^(?:local )?(\w+)=\$\?;?$/.exec(textOf(following[0]))?.[1];
  const test = following[variable ? 1 : 0]?.command;
  const reference = variable ? new RegExp(`\\b${variable}\\b`) : /\$\?/;
  return test?.type === 'If' && reference.test(textOf(test.clause)) ? test : undefined;
}

/**
 * Lets `if [ $? -ne 0 ]; then clean_up; exit 1; fi` have its turn. An `if` that cannot fail the script would hide the
 * failure, so it gets its turn only after a command that asks something.
 */
export function spareTestedCommands(script: string, tree: SyntaxNode): string {
  const nodes = descendants(tree, canRewrite);
  const functions = functionsIn(nodes);
  // `set -e` would be suspended for all that such a command runs.
  const runsSeveral = (node: SyntaxNode) =>
    node.type === 'CompoundList' ||
    (node.type === 'Script' && node.commands.length > 1) ||
    (node.type === 'Command' && (functions.has(node.name?.text ?? '') || /^(eval|source|\.) /.test(lineOf(node))));

  const lists = nodes.filter((node) => node.type === 'Script' || node.type === 'CompoundList').filter(canRewrite);
  const edits = lists.flatMap(({ commands }) =>
    commands.flatMap(({ command, background }, at) => {
      const test = testOfStatus(commands.slice(at + 1, at + 3), script);
      if (!test || background || descendants(command).some(runsSeveral)) return [];
      const canFail = commandsIn(test).some((step) => LEAVES_AS_FAILURE.test(lineOf(step)));
      const onlyAsks = command.type !== 'Pipeline' && maySayNone(command);
      return canFail || onlyAsks ? insert(command.end, ' && :') : [];
    }),
  );
  return applyEdits(script, edits);
}
