import { type Command, parse, type SyntaxNode } from 'unbash';
import type { ParameterConfig } from '../../config/types.ts';
import { descendants } from './bash.ts';
import type { Placeholder } from './expand.ts';
import { Flow, type Holdings } from './flow.ts';
import { codeUses, LIMIT_IT } from './programs.ts';
import type { TemplateProblem } from './types.ts';
import type { Variables } from './variables.ts';
import { argumentsOf, GAP } from './words.ts';

/** Variables whose value a shell, an interpreter or the loader runs, or evaluates as arithmetic. */
const CODE_VARIABLE =
  /^(BASH_ENV|ENV|PS4|PROMPT_COMMAND|LD_PRELOAD|NODE_OPTIONS|PERL5OPT|GIT_SSH_COMMAND|RANDOM|SRANDOM|OPTIND|HISTCMD)$/;

const isHarmless = ({ allowCode, enum: choices, type, items }: ParameterConfig) =>
  allowCode || choices !== undefined || ['number', 'integer', 'boolean', 'word'].includes(items ?? type);

function problemFor({ parameter, written }: Placeholder, place: string, safeForm: string): TemplateProblem {
  const where = `${written} is in ${place}`;
  if (parameter.validator !== undefined) {
    const message = `${where}, and only its validator keeps it from running as code. If that is strict enough, set "allowCode: true" on "${parameter.name}".`;
    return { severity: 'warning', message, excerpt: written };
  }
  const fix = safeForm.replace('{{}}', () => written);
  const message = `${where}, so a caller could run any code. ${fix}. If running code is the purpose, set "allowCode: true" on "${parameter.name}".`;
  return { severity: 'error', message, excerpt: written };
}

/** The parts of a node that bash evaluates as arithmetic, or as a variable name that may carry a subscript. */
function arithmeticIn(node: SyntaxNode, integers: ReadonlySet<string>): (SyntaxNode | undefined)[] {
  switch (node.type) {
    case 'ArithmeticWord':
    case 'ArithmeticCommandExpansion':
    case 'Slice':
      return [node];
    case 'ParameterExpansion':
      return [node.index, node.prefix === '!' && !node.index ? node : undefined];
    case 'Assignment':
      return [node.index, integers.has(node.name) ? node.value : undefined];
    case 'ArrayValue':
      return node.elements.map((word) =>
        /^\[.*\]\+?=/s.test(word.text) && word.parts?.[0]?.type === 'Glob'
          ? word.parts[0]
          : /^\[[^\]]*\$.*\]\+?=/s.test(word.text)
            ? word
            : undefined,
      );
    case 'TestBinary':
      return /^-(eq|ne|lt|le|gt|ge)$/.test(node.operator) ? [node.left, node.right] : [];
    case 'TestUnary':
      return node.operator === '-v' ? [node.operand] : [];
    default:
      return [];
  }
}

function integerVariables(nodes: readonly SyntaxNode[]): Set<string> {
  const declarations = nodes.filter(
    (node): node is Command =>
      node.type === 'Command' &&
      /^(declare|typeset|local)$/.test(node.name?.value ?? '') &&
      node.args.some(({ text }) => /^-\w*[in]/.test(text)),
  );
  return new Set(declarations.flatMap(({ args }) => args.map((arg) => (arg.type === 'Word' ? arg.value : arg.name))));
}

const isOutputSubstitution = (node: SyntaxNode) => node.type === 'ProcessSubstitution' && node.operator === '>';

/** The `>( )` scripts that a command may write to. */
const substitutionsOf = (command: SyntaxNode) =>
  descendants(command, ({ type }) => type !== 'Script').filter(isOutputSubstitution);

/** Finds free text in places where it would be run. `nodes` is every node of the script. */
export function checkCode(nodes: readonly SyntaxNode[], variables: Variables): TemplateProblem[] {
  if ([...variables.values()].every(({ parameter }) => isHarmless(parameter))) return [];
  const problems = new Map<ParameterConfig, TemplateProblem>();
  findCode(nodes, variables, new Map(), (placeholders, place, safeForm) => {
    for (const placeholder of placeholders) {
      const { parameter } = placeholder;
      if (isHarmless(parameter) || problems.has(parameter)) continue;
      problems.set(parameter, problemFor(placeholder, place, safeForm));
    }
  });
  return [...problems.values()];
}

type Report = (placeholders: readonly Placeholder[], place: string, safeForm: string) => void;

function findCode(nodes: readonly SyntaxNode[], variables: Variables, inherited: Holdings, report: Report): void {
  const flow = new Flow(nodes, variables, inherited);
  const integers = integerVariables(nodes);
  const usesOf = (node: SyntaxNode) => (node.type === 'Command' ? codeUses(argumentsOf(node, variables)) : []);
  const checkInput = (reader: SyntaxNode, sources: readonly SyntaxNode[]) => {
    const placeholders = sources.flatMap((source) => flow.within(source, (node) => node !== reader));
    if (placeholders.length === 0) return;
    const readers = [reader, ...substitutionsOf(reader)];
    const commands = readers.flatMap((root) => descendants(root, ({ type }) => type !== 'Command')).flatMap(usesOf);
    const use = commands.find(({ runsInput }) => runsInput);
    if (use) report(placeholders, use.place, use.safeForm);
  };

  for (const node of nodes) {
    for (const part of arithmeticIn(node, integers)) {
      if (part) report(flow.intoArithmetic(part), 'arithmetic or a subscript', 'Give it "type: integer"');
    }
    if (node.type === 'Assignment' && CODE_VARIABLE.test(node.name)) report(flow.into(node.value), node.name, LIMIT_IT);
    if (node.type === 'ParameterExpansion' && node.text.endsWith('@P}')) report(flow.into(node), 'a prompt', LIMIT_IT);
    if (node.type === 'Pipeline') {
      for (const [at, command] of node.commands.entries()) checkInput(command, node.commands.slice(0, at));
    }
    if (node.type === 'Command' || node.type === 'Redirected') {
      const inputs = node.redirects.filter(({ operator }) => operator.startsWith('<'));
      checkInput(node, inputs);
      for (const substitution of substitutionsOf(node)) checkInput(substitution, [node]);
    }
    for (const { args, place, safeForm, script } of usesOf(node)) {
      for (const { node: word } of args) report(flow.within(word), place, safeForm);
      if (!script) continue;
      const holdings = flow.handedTo(script.positional.map((arg) => arg.node));
      findCode(descendants(parse(script.text.replaceAll(GAP, '0'))), variables, holdings, report);
    }
    for (const { text, node: word } of node.type === 'Command' ? argumentsOf(node, variables) : []) {
      const name = /^(\w+)=/.exec(text)?.[1] ?? '';
      if (CODE_VARIABLE.test(name)) report(flow.into(word), name, LIMIT_IT);
    }
    if (node.type === 'Command' && node.name?.value === 'let') {
      for (const word of node.args) report(flow.intoArithmetic(word), 'arithmetic', 'Give it "type: integer"');
    }
  }
}
