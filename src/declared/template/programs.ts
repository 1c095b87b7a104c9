import { getopt, has, names, valuesFor } from './getopt.ts';
import { type Argument, GAP } from './words.ts';
import { commandChain, innerCommands, programOf } from './wrappers.ts';

/** What a program runs as code. */
export interface CodeUse {
  /** Completes "{{x}} is in …". */
  readonly place: string;
  readonly safeForm: string;
  readonly args: readonly Argument[];
  readonly runsInput?: boolean;
  /** Shell code among `args`, and the arguments that it gets from `$0` on. */
  readonly script?: { readonly text: string; readonly positional: readonly Argument[] };
}

type Rule = (args: readonly Argument[], program: string) => CodeUse;

export const LIMIT_IT = 'Limit it with "enum", or with "type: word" or "type: integer"';
const AS_ARGUMENT = `Pass it as an argument: sh -c 'echo "$1"' sh {{}}`;

const mayBeOption = (arg: Argument | undefined) =>
  arg?.text.startsWith(GAP) &&
  arg.segments.some(
    (segment) =>
      segment.kind === 'value' &&
      (segment.placeholder.parameter.allowLeadingDash ||
        segment.placeholder.parameter.enum?.some((choice) => String(choice).startsWith('-'))),
  );

/** A program that takes code from the `code` options, or else from its first operand, or else from its input. */
const interpreter =
  (code: string, valued: string, safeForm: string, permute = false): Rule =>
  (args, program) => {
    const options = getopt(args, names(`${code} ${valued}`.trim()), permute);
    const [first] = options.operands;
    const isInline = has(options, names(code));
    const readsInput = !isInline && (!first || first.text === '-' || first.text === '/dev/stdin');
    const script = isInline ? [] : options.operands.slice(0, mayBeOption(first) ? undefined : 1);
    const found = [...valuesFor(options, names(code)), ...script];
    const runsInput = readsInput || found.some(({ text }) => text === '-' || text === '/dev/stdin');
    return { place: `the code that ${program} runs`, safeForm, args: found, runsInput };
  };

const shell: Rule = (args, program) => {
  const options = getopt(args, names('o O rcfile init-file command'));
  const use = interpreter('command', 'o O rcfile init-file', AS_ARGUMENT)(args, program);
  const files = valuesFor(options, names('rcfile init-file'));
  const [code, ...positional] = options.operands;
  const script = code && has(options, ['c']) ? { text: code.text, positional } : undefined;
  return has(options, ['s']) && !has(options, ['c'])
    ? { ...use, args: files, runsInput: true }
    : { ...use, args: [...use.args, ...files], script };
};

const python: Rule = (args, program) => {
  // What follows `-c CODE` or `-m MODULE` belongs to that code.
  const end = args.findIndex(({ text }) => /^-[a-zA-Z]*[cm]$/.test(text));
  const safeForm = "Pass it as an argument: python3 -c 'import sys; print(sys.argv[1])' {{}}";
  return interpreter('c m', 'W X', safeForm)(end < 0 ? args : args.slice(0, end + 2), program);
};

const evaluates =
  (pick: (args: readonly Argument[]) => readonly Argument[], safeForm = LIMIT_IT, runsInput = false): Rule =>
  (args, program) => ({ place: `text that ${program} evaluates`, safeForm, args: pick(args), runsInput });

const runsAsScript =
  (rule: Rule): Rule =>
  (args, program) => {
    const use = rule(args, program);
    return { ...use, script: { text: use.args.map(({ text }) => text).join(' '), positional: [] } };
  };

const xargs: Rule = (args) => {
  const [command = []] = innerCommands([{ ...args[0], text: 'xargs' } as Argument, ...args]);
  const own = args.slice(0, args.length - command.length).map(({ text }) => text);
  const markers = own.flatMap((text, at) => {
    const [, option, attached] = /^(-[0oprtx]*[Ii]|--replace=?)(.*)$/s.exec(text) ?? [];
    return option ? attached || (option.endsWith('I') && own[at + 1]) || '{}' : [];
  });
  const code = codeUses(command).flatMap((use) => use.args);
  return {
    place: 'input that xargs puts into code',
    safeForm: `Pass it as an argument: xargs -I % sh -c 'echo "$1"' sh %`,
    args: [],
    runsInput: code.some(({ text }) => markers.some((marker) => text.includes(marker))),
  };
};

const optionValues = (wanted: string, permute = false) =>
  evaluates((args) => valuesFor(getopt(args, names(wanted), permute), names(wanted)));

const ssh: Rule = (args) => {
  const valued = names('B b c D E e F I i J L l m O o P p Q R S W w');
  const before = getopt(args, valued);
  const after = getopt(before.operands.slice(1), valued);
  return {
    place: 'the command that ssh runs',
    safeForm: `Send it as input: ssh host 'read -r x; echo "$x"' <<< {{}}`,
    args: [...valuesFor(before, ['o', 'F']), ...valuesFor(after, ['o', 'F']), ...after.operands],
    runsInput: after.operands.length === 0 || codeUses(after.operands).some((use) => use.runsInput),
  };
};

const su: Rule = (args, program) => {
  const code = names('c command session-command s shell');
  const options = getopt(args, [...code, ...names('g G u w group user')], true);
  const extra = has(options, ['u', 'user']) ? [] : options.operands.filter(({ text }) => text !== '-').slice(1);
  return {
    place: `the script that ${program} runs`,
    safeForm: 'Run the program directly: runuser -u USER -- program {{}}',
    args: [...valuesFor(options, code), ...(has(options, ['c', 'command']) ? [] : extra)],
    runsInput: !has(options, names('c command session-command u user')),
  };
};

const sudo: Rule = (args, program) => {
  const own = args.slice(
    0,
    args.length - (commandChain([{ ...args[0], text: 'sudo' } as Argument, ...args])[1]?.length ?? 0),
  );
  const usesShell = own.some(({ text }) => /^(-[a-zA-Z]*[is]|--login|--shell)$/.test(text));
  return evaluates(
    () => (usesShell ? args.slice(own.length) : []),
    'Drop -i and -s',
    usesShell && own.length === args.length,
  )(args, program);
};

const declaration: Rule = (args, program) => {
  const evaluatesValues = args.some(({ text }) => /^-\w*[inaA]/.test(text));
  const isCode = ({ text, node }: Argument) =>
    (evaluatesValues && !(node.type === 'Assignment' && node.value.type === 'ArrayValue')) || !/^\w+\+?=/.test(text);
  return evaluates(() => args.filter(isCode))(args, program);
};

const FROM_ENVIRONMENT = 'Pass it as an argument after the code and "--", and read it there';

const RULES: readonly (readonly [RegExp, Rule])[] = [
  [/^((ba|da|z|k|mk|a|c|tc|rba)?sh|fish)$/, shell],
  [/^(python|pypy)[\d.]*$/, python],
  [/^perl[\d.]*$/, interpreter('e E', 'I M m', FROM_ENVIRONMENT)],
  [/^(ruby|lua|luajit|Rscript|tclsh|expect|osascript)[\d.]*$/, interpreter('e', 'I r l', FROM_ENVIRONMENT)],
  [/^(node|nodejs|bun)$/, interpreter('e p eval print', 'r require import input-type', FROM_ENVIRONMENT)],
  [/^php[\d.]*$/, interpreter('r B R E f', 'd c', FROM_ENVIRONMENT)],
  [
    /^[gmn]?awk$/,
    interpreter('e f E source file', 'v F assign field-separator', `Pass it as data: x={{}} awk '$0 ~ ENVIRON["x"]'`),
  ],
  [
    /^g?sed$/,
    interpreter('e f expression file', 'l', `Use awk, which can take it as data: x={{}} awk '$0 ~ ENVIRON["x"]'`, true),
  ],
  [/^ssh$/, ssh],
  [/^(su|runuser)$/, su],
  [/^sudo$/, sudo],
  [/^(source|\.)$/, interpreter('', 'p', LIMIT_IT)],
  [/^xargs$/, xargs],
  [/^eval$/, runsAsScript(evaluates((args) => args))],
  [/^(let|alias|unset|compgen|enable|parallel)$/, evaluates((args) => args)],
  [/^(at|batch|crontab)$/, evaluates(() => [], LIMIT_IT, true)],
  [/^watch$/, evaluates((args) => getopt(args, names('n q interval equexit')).operands)],
  [
    /^trap$/,
    runsAsScript(
      evaluates((args) => getopt(args, []).operands.slice(0, 1), `Set a variable: x={{}}; trap 'rm -- "$x"' EXIT`),
    ),
  ],
  [/^(declare|typeset|local|export|readonly)$/, declaration],
  [/^printf$/, optionValues('v')],
  [/^wait$/, optionValues('p')],
  [/^(flock|script)$/, optionValues('c command', true)],
  [/^env$/, evaluates((args) => valuesFor(getopt(args, names('u C S split-string')), names('S split-string')))],
  [
    /^(test|\[)$/,
    evaluates((args) => args.filter((_, at) => args[at - 1]?.text === '-v' || mayBeOption(args[at - 1]))),
  ],
  [/^getopts$/, evaluates((args) => args.slice(1, 2))],
  [
    /^(read|mapfile|readarray)$/,
    evaluates((args) => {
      const options = getopt(args, names('a d i n N p u C c O'));
      const isTimeout = (arg: Argument) => args[args.indexOf(arg) - 1]?.text === '-t' && /^[\d.]+$/.test(arg.text);
      return [...valuesFor(options, ['a', 'C']), ...options.operands.filter((arg) => !isTimeout(arg))];
    }),
  ],
];

const ruleFor = (program: string) => RULES.find(([pattern]) => pattern.test(program))?.[1];

/** The programs that a command name may stand for: itself, or each choice of an `enum`. */
function candidates(args: readonly Argument[]): string[] {
  const program = programOf(args);
  if (!program.includes(GAP)) return [program];
  const choices = args[0]?.segments.flatMap((part) => (part.kind === 'value' && part.placeholder.parameter.enum) || []);
  const known = (choices ?? []).map((choice) => String(choice).split('/').at(-1) ?? '');
  return known.length === 0 && args[1]?.text === '-c' ? ['sh'] : known;
}

/** Every place where a command, or one that it runs in turn, takes code. */
export function codeUses(command: readonly Argument[]): CodeUse[] {
  return commandChain(command).flatMap((args): CodeUse[] => {
    const uses = candidates(args).flatMap((program) => ruleFor(program)?.(args.slice(1), program) ?? []);
    // Any other program may be a wrapper too, as in `docker exec box sh -c …`.
    const nested = args.findIndex(
      (arg, at) =>
        at > 0 &&
        /^((ba|da|z|a)?sh|python[\d.]*|perl|ruby|node)$/.test(programOf([arg])) &&
        /^-[a-z]*[ce]$/.test(args[at + 1]?.text ?? ''),
    );
    return [
      { place: "the command's name", safeForm: 'List the programs allowed in "enum"', args: args.slice(0, 1) },
      ...uses,
      ...(uses.length === 0 && nested > 0 ? codeUses(args.slice(nested)) : []),
    ];
  });
}
