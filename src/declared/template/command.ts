import type { ParameterConfig } from '../../config/types.ts';
import { UserError } from '../../support/errors.ts';
import { applyGuards } from './check/guards.ts';
import type { Surroundings } from './check/index.ts';
import { lastActionOf } from './find-actions.ts';
import type { Form, Plan, PlannedArgument } from './plan.ts';
import { createPlanner } from './planner.ts';
import { executableAt, readShellScript } from './script-file.ts';
import { stoppingOnFailure } from './stop-on-failure.ts';
import type { Compiled, Invocation } from './types.ts';
import { environment, Values } from './variables.ts';

const BASH = ['bash', '--norc', '--noprofile', '-o', 'pipefail', '-c'];

function fill(words: readonly PlannedArgument[], values: Values): string[] {
  if (words.length === 0)
    throw new UserError('With these arguments the command is empty. Give the one that names the program.');
  return words.map(({ segments }) =>
    segments
      .map((part) => (part.kind === 'text' ? part.text : (part.kind === 'value' && values.get(part.placeholder)) || ''))
      .join(''),
  );
}

/** Whether a plain command or pipeline must run as a script all the same, since only that would show its failure. */
function needsScript({ programs }: Plan, ignoreExitCodes: readonly number[]): boolean {
  if (!programs || (programs.length > 1 && ignoreExitCodes.length > 0)) return true;
  return programs.some((words) => lastActionOf(words.map(({ text }) => text)) !== undefined);
}

function compile(
  sources: readonly string[],
  parameters: readonly ParameterConfig[],
  form: Form,
  surroundings: Surroundings<string>,
  programsOf: (plan: Plan, values: Values) => readonly (readonly string[])[],
  isScript = (_plan: Plan) => false,
): Compiled<Invocation> {
  const { problems, planFor } = createPlanner(sources, parameters, form, surroundings);
  return {
    problems,
    render(args) {
      const plan = planFor(args);
      const error = [...problems, ...plan.problems].find(({ severity }) => severity === 'error');
      if (error) throw new UserError(`The command cannot run until its config is mended. ${error.message}`);
      const values = new Values(args);
      const env = environment(parameters, plan.variables, values, form === 'file');
      applyGuards(plan.guards ?? [], values);
      const [argv = [], ...pipedTo] = programsOf(plan, values);
      const script = isScript(plan) ? plan.script : undefined;
      return { argv, env, ...(script && { script }), ...(pipedTo.length > 0 && { pipedTo }) };
    },
  };
}

function compileFile(
  path: string,
  parameters: readonly ParameterConfig[],
  surroundings: Surroundings<string>,
): Compiled<Invocation> {
  const { shell = [], source = '' } = readShellScript(path) ?? {};
  const { problems, render } = source.includes('{{')
    ? compile([source], parameters, 'file', surroundings, ({ script }) => [[...shell, '-c', script, path]])
    : compile([source.includes('_MCP_VAR_') ? source : ''], parameters, 'file', surroundings, () => [[path]]);
  return {
    problems: problems.map((problem) =>
      problem.path ? problem : { severity: problem.severity, message: `In ${path}: ${problem.message}` },
    ),
    render,
  };
}

/**
 * Compiles a bash script, the path of an executable file (relative to `directory`), or an argv. The templates in
 * `surroundings` are only checked, for what the command does with their values.
 */
export function compileCommand(
  command: string | readonly string[],
  parameters: readonly ParameterConfig[],
  directory: string,
  surroundings: Surroundings<string> = {},
  ignoreExitCodes: readonly number[] = [],
): Compiled<Invocation> {
  if (typeof command !== 'string') {
    const [name = '', ...rest] = command;
    const program = (name.includes('/') && executableAt(name, directory)) || name;
    return compile([program, ...rest], parameters, 'list', surroundings, ({ programs }, values) => [
      fill(programs?.[0] ?? [], values),
    ]);
  }
  const path = executableAt(command, directory);
  if (path) return compileFile(path, parameters, surroundings);
  const scripts = new WeakMap<Plan, string>();
  const isScript = (plan: Plan) => needsScript(plan, ignoreExitCodes);
  const programsOf = (plan: Plan, values: Values) => {
    if (plan.programs && !isScript(plan)) return plan.programs.map((words) => fill(words, values));
    const script = scripts.get(plan) ?? stoppingOnFailure(plan.script, ignoreExitCodes);
    scripts.set(plan, script);
    return [[...BASH, script]];
  };
  return compile([command], parameters, 'script', surroundings, programsOf, isScript);
}
