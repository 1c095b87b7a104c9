import type { Arguments } from '../../catalog/parameter.ts';
import type { ParameterConfig } from '../../config/types.ts';
import { singleQuote } from '../../support/quoting.ts';
import type { Surroundings } from './check/index.ts';
import { expand, type Piece, valuesOf } from './expand.ts';
import { type Form, makePlan, type Plan } from './plan.ts';
import { sampleArguments } from './samples.ts';
import { parseTemplate, type TemplateNode } from './syntax.ts';
import type { TemplateProblem } from './types.ts';
import { itemsOf } from './variables.ts';

const MAX_CACHED_PLANS = 32;
const MAX_CACHED_SHAPE_LENGTH = 64 * 1024;

/** One item of an argv list as a shell word, so that lists and scripts share their checks. */
function asWord(nodes: readonly TemplateNode[], args: Arguments): Piece[] {
  const isFixed = nodes.every((node) => typeof node === 'string');
  const pieces = expand(nodes, args).filter((piece) => isFixed || piece !== '');
  return [...pieces.map((piece) => (typeof piece === 'string' ? singleQuote(piece) : piece)), ' '];
}

/** The parser, and each walk through its tree, go one call deeper for each level of a script. */
function withinStack(plan: () => Plan): Plan {
  try {
    return plan();
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    const message = 'The command is too involved to check: it nests too deeply. Use variables for its inner parts.';
    return { problems: [{ severity: 'error', message }], script: '', variables: new Map() };
  }
}

interface Planner {
  readonly problems: readonly TemplateProblem[];
  planFor(args: Arguments): Plan;
}

/** Parses a command's templates (one, unless it is a list), and checks every shape that they can take. */
export function createPlanner(
  sources: readonly string[],
  parameters: readonly ParameterConfig[],
  form: Form,
  surroundings: Surroundings<string>,
): Planner {
  const templates = sources.map((source, index) => parseTemplate(source, parameters, form === 'list' ? { index } : {}));
  const nodes = templates.flatMap((template) => template.nodes);
  const stdin = parseTemplate(surroundings.stdin ?? '', parameters, { path: ['stdin'] }).nodes;
  const env = Object.entries(surroundings.env ?? {}).map(
    ([name, source]) => [name, parseTemplate(source, parameters, { path: ['env', name] }).nodes] as const,
  );
  const plans = new Map<string, Plan>();

  function planFor(args: Arguments): Plan {
    const pieces = form === 'list' ? templates.flatMap((item) => asWord(item.nodes, args)) : expand(nodes, args);
    const given = {
      ...surroundings,
      stdin: expand(stdin, args),
      env: Object.fromEntries(env.map(([name, template]) => [name, expand(template, args)])),
    };
    const count = (parameter: ParameterConfig) => (parameter.split ? itemsOf : valuesOf)(args, parameter).length;
    const shapeOf = (piece: Piece) =>
      typeof piece === 'string' ? piece : [piece.parameter.name, piece.item, piece.asJson, count(piece.parameter)];
    const shape = JSON.stringify([pieces, given.stdin, ...Object.values(given.env)].map((list) => list.map(shapeOf)));
    const known = plans.get(shape);
    if (known) return known;
    const plan = withinStack(() => makePlan(pieces, count, parameters, form, given));
    if (plans.size >= MAX_CACHED_PLANS) plans.clear();
    if (shape.length + plan.script.length <= MAX_CACHED_SHAPE_LENGTH) plans.set(shape, plan);
    return plan;
  }

  let problems = templates.flatMap((template) => template.problems);
  if (sources.some((source) => /[\0\uFDD0\uFDD1]/.test(source))) {
    problems.push({ severity: 'error', message: 'The command holds a NUL, U+FDD0 or U+FDD1 character. Remove it.' });
  }
  if (problems.length === 0 && !surroundings.isFromPack) {
    const allNodes = [...nodes, ...stdin, ...env.flatMap(([, template]) => template)];
    problems = sampleArguments(allNodes).flatMap((args) => planFor(args).problems);
  }
  return { problems: [...new Map(problems.map((problem) => [problem.message, problem])).values()], planFor };
}
