// The builtins that move a value, or evaluate one. Any other is treated as a plain program.

import { behindPrefix, blur, carried, doubted, opaque, spreading } from '../changes.ts';
import { byName, getopt, has, names, valuesFor } from '../programs/getopt.ts';
import type { Shell } from '../shell.ts';
import { LIMIT_IT, type Sink, STARTS } from '../sink.ts';
import { NO_WORDS } from '../state.ts';
import { mayBeOption } from '../trust.ts';
import { concat, EMPTY, fixed, holesIn, type Word } from '../word.ts';
import { declare } from './assignments.ts';
import { shifted } from './parameters.ts';
import { echo, printf } from './printing.ts';
import { readFile } from './redirects.ts';
import { isReadable, runScript, unreadable } from './scripts.ts';
import { evaluateArithmetic, evaluateName, fieldOf, heldValues, read, write, writeNamed } from './variables.ts';

/** Returns what it prints, if anything. */
type Builtin = (shell: Shell, args: readonly Word[], name: string) => Word | undefined;

const textFor = (name: string, safeForm = LIMIT_IT): Sink => ({
  place: `text that ${name} evaluates`,
  safeForm,
  language: 'shell',
});

const evaluates: Builtin = (shell, args, name) => {
  shell.findings.runs(args, { ...textFor(name), start: /(^|[=:])$/ });
  // What an alias or a hashed name stands for is not followed, so its arguments are doubted.
  const defined = name === 'alias' ? args.map(({ text }) => text.split('=')[0] ?? '') : [args.at(-1)?.text ?? ''];
  if (name === 'alias' || name === 'hash') for (const alias of defined) shell.aliases.add(alias);
  return blur(args, 'anywhere');
};

const readInput: Builtin = (shell, args, name) => {
  const isRead = name === 'read';
  const options = getopt(args, names(isRead ? 'a d i n N p t u' : 'd n O s u C c'));
  const [descriptor] = valuesFor(options, ['u']);
  const input = descriptor && descriptor.text !== '0' ? shell.files.read(`&${descriptor.text}`) : shell.input;
  shell.findings.usesPaths([input]);
  const targets = [...options.operands, ...valuesFor(options, ['a'])];
  const isList = !isRead || has(options, ['a']);
  const isSplit = isRead && (isList || targets.length > 1);
  const isCutAnywhere = valuesFor(options, names(isRead ? 'd n N' : 'd')).some(({ text }) => text !== '');
  const piece = isSplit && !isCutAnywhere ? fieldOf(shell, input) : blur([input], isCutAnywhere ? 'anywhere' : 'lines');
  // Where the input has several parts, it is not known which variable gets which.
  const isOneValue = holesIn(input).length === 1 && input.text.trim().length === 1;
  const isWhole =
    isRead && !isSplit && valuesFor(options, ['d']).some(({ text }) => text === '') && holesIn(input).length === 0;
  const value = isWhole ? input : isOneValue ? piece : doubted(piece);
  if (has(options, ['C']))
    shell.findings.runs([...valuesFor(options, ['C']), doubted(opaque(input))], {
      ...textFor(`${name} -C`),
      start: STARTS.program,
    });
  for (const target of targets.length > 0 ? targets : [fixed(isRead ? 'REPLY' : 'MAPFILE')]) {
    writeNamed(shell, target, isList ? spreading(value) : value);
  }
  return undefined;
};

const BINARY_TEST = /^(==?|!=|<|>|-(eq|ne|lt|le|gt|ge|nt|ot|ef))$/;

const test: Builtin = (shell, args, name) => {
  const textAt = (at: number) => args[at]?.text ?? '';
  for (const [at, arg] of args.entries()) {
    if (textAt(at - 1) === '-v' || mayBeOption(args[at - 1])) evaluateName(shell, arg);
    const isCompared = BINARY_TEST.test(textAt(at - 1)) || BINARY_TEST.test(textAt(at + 1));
    if (isCompared) shell.findings.vets([arg]);
    const isLast = at === args.length - (name === '[' ? 2 : 1);
    const isOperand = isCompared || isLast || /^-[b-np-zA-Z]$/.test(textAt(at - 1));
    if (arg.spreads || !isOperand) shell.findings.exposes([arg]);
  }
  return undefined;
};

const set: Builtin = (shell, args) => {
  const { operands } = getopt(args, ['o']);
  if (args.some(({ text }) => /^(-[a-z]*a[a-z]*|allexport)$/.test(text))) shell.options.add('allexport');
  const endsOptions = args.some(({ text }) => text === '--');
  if (!endsOptions) shell.findings.exposes(args);
  if (endsOptions || operands.length > 0) write(shell, '@', [operands.map(carried)]);
  return args.length === 0 ? shell.anyValue : undefined;
};

const shift: Builtin = (shell, [count]) => {
  const lists = read(shell, '@').map((list) => shifted(list, Number(count?.text ?? 1)));
  // In a loop, any argument may come first.
  write(shell, '@', shell.loops > 0 ? lists.map((list) => list.map(spreading)) : lists);
  return undefined;
};

const leave: Builtin = (shell, _, name) => {
  // Outside a function or a loop these only fail, and the script goes on.
  if (name !== 'exit' && (name === 'return' ? shell.frames.length : shell.loops) === 0) return undefined;
  if (name !== 'exit') shell.left[name === 'return' ? 'function' : 'loop'].push(shell.state.copy());
  shell.state.isLeft = true;
  return undefined;
};

const source: Builtin = (shell, args, name) => {
  const [file = EMPTY, ...rest] = getopt(args, ['p']).operands;
  const script = readFile(shell, file);
  const sink = { place: `the code that ${name} runs`, safeForm: LIMIT_IT };
  shell.findings.runs([file], { ...sink, start: STARTS.program });
  shell.findings.runs([script], sink);
  shell.findings.usesPaths([file]);
  shell.findings.exposes(rest);
  shell.sourced.add(file.text);
  if (rest.length > 0) write(shell, '@', [rest.map(carried), ...read(shell, '@')]);
  return runScript(shell, script);
};

const trap: Builtin = (shell, args) => {
  const [action = EMPTY] = getopt(args, []).operands;
  shell.findings.runs([action], textFor('trap', `Set a variable: x={{}}; trap 'rm -- "$x"' EXIT`));
  shell.traps.set(action.text, action);
  shell.subshell(() => runScript(shell, action));
  return undefined;
};

/** A builtin that prints nothing. */
const silent =
  (act: (shell: Shell, args: readonly Word[], name: string) => unknown): Builtin =>
  (shell, args, name) =>
    void act(shell, args, name);

export const BUILTINS = byName<Builtin>({
  ': true false': silent(() => {}),
  'declare typeset local export readonly': (shell, args, name) => declare(shell, name, args),
  'alias bind compgen complete enable fc': evaluates,
  'hash jobs history': (shell, args, name) =>
    args.some(({ text }) => /^-[pxs]$/.test(text)) ? evaluates(shell, args, name) : undefined,
  'read mapfile readarray': readInput,
  'test [': test,
  'exit return break continue': leave,
  'source .': source,
  echo,
  printf,
  set,
  shift,
  trap,
  eval(shell, args) {
    shell.findings.runs(args, textFor('eval'));
    const script = concat(args, ' ');
    if (!isReadable(script)) shell.findings.mayRun(heldValues(shell), unreadable('eval'));
    return runScript(shell, script);
  },
  let: silent((shell, args) => args.map((arg) => evaluateArithmetic(shell, arg))),
  unset: silent((shell, args) => {
    for (const arg of getopt(args, []).operands) {
      if (evaluateName(shell, arg) === arg.text) shell.set(arg.text, NO_WORDS);
    }
  }),
  wait: silent((shell, args) => {
    shell.findings.exposes(args);
    for (const name of valuesFor(getopt(args, ['p']), ['p'])) evaluateName(shell, name);
  }),
  getopts: silent((shell, [, name = EMPTY, ...args]) => {
    evaluateName(shell, name);
    write(shell, 'OPTARG', [[doubted(blur(args.length > 0 ? args : read(shell, '@').flat(), 'anywhere'))]]);
  }),
  'cd pushd': silent((shell, args) => {
    if (args[0]?.text !== '--') shell.findings.exposes(args);
    // With an empty name, cd succeeds and stays where it is.
    const folders = args.map((arg) => concat([arg, fixed('/')]));
    shell.findings.usesPaths(folders, shell.workingFolder);
    shell.workingFolder = 'here';
    const folder = opaque(doubted(behindPrefix([...args, ...read(shell, 'PWD').flat()])));
    for (const variable of names('PWD OLDPWD DIRSTACK')) write(shell, variable, [[folder]]);
  }),
  'pwd dirs': (shell) => blur(read(shell, 'PWD').flat()),
  shopt: silent((shell, args) => {
    for (const { text } of args) shell.options.add(text);
  }),
});
