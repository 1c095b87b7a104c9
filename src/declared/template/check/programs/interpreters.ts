// Interpreters of other languages. Their code is not followed: if it can run text at all, its data is doubted.

import { STARTS } from '../sink.ts';
import { mayBeOption } from '../trust.ts';
import { fixed, type Word } from '../word.ts';
import { getopt, has, names, valuesFor } from './getopt.ts';
import type { CodeUse, Rule, Rules } from './use.ts';

interface Language {
  /** The options whose value is code. Without one, the code is the first operand, or the file that it names. */
  readonly inline: string;
  /** The options whose value is a file of code. */
  readonly fromFile?: string;
  /** Its other options that take a value. */
  readonly valued: string;
  readonly safeForm?: string;
  readonly evaluator?: (code: string) => boolean;
  readonly isOperandCode?: boolean;
  readonly permutes?: boolean;
  readonly isSed?: boolean;
  /** The options with which it only checks the syntax of a file. */
  readonly checksOnly?: string;
}

const AS_ARGUMENT = 'Pass it as an argument after the code and "--", and read it there';
const THROUGH_ENVIRON = `x={{}} awk '$0 ~ ENVIRON["x"]'`;

const EVALUATES =
  /\b(system(?!\(\))|popen\d?|eval|exec|execSync|shell_exec|passthru|proc_open|get(status)?output|os\.execute|loadstring|Function)\b|shell\s*[=:]\s*[Tt]rue|['"]-c['"]/;
const evaluates = (code: string) => EVALUATES.test(code);
const evaluatesOrQuotes = (code: string) => evaluates(code) || /`|\b(qx|open)\b|%x|\/[a-z]*ee/.test(code);
const awkEvaluates = (code: string) =>
  /\bsystem\s*\(|\|&?\s*getline|\bprintf?\b[^;{}\n]*[^|]\|[^|]/.test(code.replace(/"(\\.|[^"\\\n])*"/g, '""'));
const sedEvaluates = (code: string) =>
  /(^|[;{\n])\s*(\/[^/]*\/|[\d$,]*)\s*e(\s|;|$)|s(\W)(\\.|(?!\4)[^\\])*\4(\\.|(?!\4)[^\\])*\4[gpiImM\d]*e/.test(code);

const RUNS_ITS_DATA =
  /\b(system|popen|eval|exec|execSync|shell_exec|passthru)[\s("]*(sys\.(argv|stdin)|os\.environ|input\(|process\.(argv|env)|[$@]?ARGV|\$argv|\$ENV|ENVIRON|\$[\d_])|^e$/;

/** Whether code runs an argument, a variable or a line of input as it is, and not as part of a longer command. */
export function runsItsData(code: string, args: readonly Word[]): boolean {
  const [, variable] = /\bsystem\s*\(\s*(\w+)\s*\)/.exec(code) ?? [];
  return RUNS_ITS_DATA.test(code) || args.some(({ text }) => variable && text.startsWith(`${variable}=`));
}

function read(language: Language, args: readonly Word[], program: string): CodeUse & { data: readonly Word[] } {
  const { inline, fromFile = inline, valued, safeForm = AS_ARGUMENT, evaluator = evaluates } = language;
  const options = getopt(args, names(`${inline} ${fromFile} ${valued}`.trim()), language.permutes);
  const isGiven = has(options, names(`${inline} ${fromFile}`));
  const [first] = options.operands;
  const runsNoOperand = isGiven || has(options, names(language.checksOnly ?? '-'));
  const operands = runsNoOperand ? [] : options.operands.slice(0, mayBeOption(first) ? undefined : 1);
  const named = [
    ...(language.fromFile ? valuesFor(options, names(fromFile)) : []),
    ...(language.isOperandCode ? [] : operands),
  ];
  return {
    place: `the code that ${program} runs`,
    safeForm,
    language: language.isSed ? 'sed' : 'code',
    start: language.isSed ? undefined : STARTS.statement,
    evaluator,
    code: [...valuesFor(options, names(inline)), ...(language.isOperandCode ? operands : [])],
    files: named.filter(({ text }) => text !== '-'),
    runsInput: (!isGiven && !first) || named.some(({ text }) => text === '-'),
    data: options.operands.slice(operands.length),
  };
}

const interpreter =
  (language: Language): Rule =>
  (args, program) =>
    read(language, args, program);

const python: Rule = (args, program) => {
  // What follows `-c CODE` or `-m MODULE` belongs to that code.
  const end = args.findIndex(({ text }) => /^-[a-zA-Z]*[cm]$/.test(text));
  const safeForm = "Pass it as an argument: python3 -c 'import sys; print(sys.argv[1])' {{}}";
  return read({ inline: 'c m', valued: 'W X', safeForm }, end < 0 ? args : args.slice(0, end + 2), program);
};

/** `-n`, `-p` and `<>` open each argument in a way that runs `command|`. Editing in place does not. */
const perl: Rule = (args, program) => {
  const use = read({ inline: 'e E', valued: 'I M m', evaluator: evaluatesOrQuotes }, args, program);
  const options = getopt(args, names('e E I M m i F'));
  const opensArguments = has(options, names('n p a F')) || use.code.some(({ text }) => /(?<!<)<(ARGV)?>/.test(text));
  const modules = { ...use, code: valuesFor(options, ['M', 'm']), files: [], runsInput: false };
  if (!opensArguments || args.some(({ text }) => /^-[lanp\d]*i/.test(text))) return [use, modules];
  const place = 'a file name that perl opens, and runs if it ends in "|"';
  return [
    use,
    modules,
    { place, safeForm: 'Give the file as input: perl -ne … < {{}}', code: use.data, isDoubt: true },
  ];
};

const node: Rule = (args, program) => {
  const spelledOut = args.map((arg) => (arg.text === '-pe' ? fixed('-e') : arg));
  return read(
    { inline: 'e p eval print', valued: 'r require import input-type', checksOnly: 'c check' },
    spelledOut,
    program,
  );
};

export const INTERPRETER_RULES: Rules = [
  [/^(python|pypy)[\d.]*$/, python],
  [/^perl[\d.]*$/, perl],
  [/^ruby[\d.]*$/, interpreter({ inline: 'e', valued: 'I r', checksOnly: 'c', evaluator: evaluatesOrQuotes })],
  [/^(lua|luajit|Rscript|tclsh|osascript)[\d.]*$/, interpreter({ inline: 'e', valued: 'I r l' })],
  [/^expect$/, interpreter({ inline: 'c e', fromFile: 'f', valued: '' })],
  [/^(node|nodejs|bun)$/, node],
  [
    /^php[\d.]*$/,
    interpreter({
      inline: 'r B R E',
      fromFile: 'f',
      valued: 'd c S t rf rc ri',
      checksOnly: 'l syntax-check',
      evaluator: evaluatesOrQuotes,
    }),
  ],
  [
    /^[gmn]?awk$/,
    interpreter({
      inline: 'e source',
      fromFile: 'f E file',
      valued: 'v F i l assign field-separator include load',
      safeForm: `Pass it as data: ${THROUGH_ENVIRON}`,
      evaluator: awkEvaluates,
      isOperandCode: true,
    }),
  ],
  [
    /^g?sed$/,
    interpreter({
      inline: 'e expression',
      fromFile: 'f file',
      valued: 'l',
      safeForm: `Use awk, which can take it as data: ${THROUGH_ENVIRON}`,
      evaluator: sedEvaluates,
      isOperandCode: true,
      permutes: true,
      isSed: true,
    }),
  ],
];
