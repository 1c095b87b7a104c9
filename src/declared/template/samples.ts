import type { Arguments, Value } from '../../catalog/parameter.ts';
import type { ParameterConfig } from '../../config/types.ts';
import type { TemplateNode } from './syntax.ts';

const MAX_COMBINATIONS = 256;

type Choices = Map<ParameterConfig, Set<Value | undefined>>;

const ARRAYS = [['x'], ['x', 'x'], ['', 'x', 'x'], []];

function collect(nodes: readonly TemplateNode[], choices: Choices): Choices {
  for (const node of nodes) {
    if (typeof node === 'string') continue;
    const { parameter } = node.subject;
    const values = choices.get(parameter) ?? new Set<Value | undefined>(parameter.type === 'array' ? ARRAYS : ['x']);
    choices.set(parameter, values);
    if (parameter.type !== 'array') {
      if (parameter.split) values.add('x x').add('');
      if (node.kind === 'if') values.add('');
      if (!parameter.required && parameter.default === undefined) values.add(undefined);
    }
    if (node.kind !== 'value') collect([...node.body, ...node.otherwise], choices);
  }
  return choices;
}

/**
 * Arguments that lead a template through its combinations of branches, absent values and array lengths.
 * Past a bound, each parameter varies alone; a combination missed here is still checked when a call reaches it.
 */
export function sampleArguments(nodes: readonly TemplateNode[]): Arguments[] {
  const choices = [...collect(nodes, new Map())].map(([{ name }, values]) => ({ name, values: [...values] }));
  const vary = (bases: Arguments[], { name, values }: (typeof choices)[number]): Arguments[] =>
    bases.flatMap((base) => values.map((value) => ({ ...base, [name]: value })));
  if (choices.reduce((count, { values }) => count * values.length, 1) <= MAX_COMBINATIONS) {
    return choices.reduce(vary, [{}]);
  }
  const extremes = [0, -1].map((at) => Object.fromEntries(choices.map(({ name, values }) => [name, values.at(at)])));
  return choices.flatMap((choice) => vary(extremes, choice));
}
