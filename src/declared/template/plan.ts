import { type ParsedScript, parse } from 'unbash';
import type { ParameterConfig } from '../../config/types.ts';
import { BUILT_IN, syntaxErrorOf } from './bash.ts';
import type { Guard } from './check/guards.ts';
import { checkScript, type Surroundings } from './check/index.ts';
import type { Piece } from './expand.ts';
import { type Count, quote, syntaxProblem } from './quoting.ts';
import type { TemplateProblem } from './types.ts';
import { type Variables, variableOf } from './variables.ts';
import { type Argument, argumentsOf, GAP } from './words.ts';

/** Where a script came from: a `command` string, a `command` list, or a file. */
export type Form = 'script' | 'list' | 'file';

/** A plan is kept, so it holds on to no part of the script's syntax tree. */
export type PlannedArgument = Omit<Argument, 'node'>;

/** How to run one combination of a template's branches. It holds no value, so calls share it. */
export interface Plan {
  readonly problems: readonly TemplateProblem[];
  readonly script: string;
  /** The argv of each program in the pipeline, when no shell is needed. */
  readonly programs?: readonly (readonly PlannedArgument[])[];
  readonly variables: Variables;
  readonly guards?: readonly Guard[];
}

/** The words of each program, if the script is one plain command or one plain pipeline of them. */
function plainPrograms({ commands }: ParsedScript, variables: Variables): Argument[][] | undefined {
  const [statement] = commands;
  if (commands.length !== 1 || !statement || statement.background) return undefined;
  const { command } = statement;
  const isPlainPipeline =
    command.type === 'Pipeline' &&
    command.prefixes.length === 0 &&
    command.operators.every((operator) => operator === '|');
  const programs = (isPlainPipeline ? command.commands : [command]).map((node) =>
    node.type === 'Command' && node.prefix.length + node.redirects.length === 0
      ? argumentsOf(node, variables)
      : undefined,
  );
  return programs.every((words) => words !== undefined) ? programs : undefined;
}

function needsShell(words: readonly Argument[]): boolean {
  const name = words[0]?.text;
  if (!name || name.includes(GAP) || name.startsWith('%') || BUILT_IN.has(name)) return true;
  return words.some(
    ({ node, segments }) =>
      segments.some((segment) => segment.kind === 'unknown' || (segment.kind === 'value' && segment.splits)) ||
      ('text' in node && /(^|[=:])~|\$'|\\$|\$\{\w+\+\}/.test(node.text)),
  );
}

export function makePlan(
  pieces: readonly Piece[],
  count: Count,
  parameters: readonly ParameterConfig[],
  form: Form,
  surroundings: Surroundings<readonly Piece[]>,
): Plan {
  const quoted = quote(pieces, count);
  const { script } = quoted;
  const variables = new Map(quoted.variables);
  const mentioned = new Set(script.match(/_MCP_VAR_\w+/g));
  for (const parameter of parameters) {
    const name = variableOf(parameter);
    if (mentioned.has(name) && !variables.has(name)) variables.set(name, { parameter, written: name });
  }
  if (quoted.problems.length > 0) return { problems: quoted.problems, script, variables };

  const tree = parse(script);
  const error = syntaxErrorOf(tree);
  // With no value at stake, bash has the last word on its own syntax.
  if (error)
    return {
      problems: [syntaxProblem(error, variables.size > 0 ? 'error' : 'warning')],
      script,
      variables,
    };

  // Every parameter is in the environment, whether or not the script names it.
  const inEnvironment = parameters.map(
    (parameter) => [variableOf(parameter), { parameter, written: variableOf(parameter) }] as const,
  );
  const sources = {
    variables: new Map([...variables, ...inEnvironment]),
    references: quoted.references,
    isList: form === 'list',
  };
  const { problems = [], guards = [] } = parameters.length > 0 ? checkScript(tree, sources, surroundings) : {};
  const plain = form === 'file' ? undefined : plainPrograms(tree, variables);
  const canSkipShell = form === 'list' || !plain?.some(needsShell);
  const programs = canSkipShell
    ? plain?.map((words) => words.map(({ segments, text }) => ({ segments, text })))
    : undefined;
  return { problems, script, programs, variables, guards };
}
