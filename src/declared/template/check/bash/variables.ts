// Reading and setting variables, and the places where bash evaluates a variable's name or value.

import { type Alternatives, blur, carried, either, stored } from '../changes.ts';
import type { Shell } from '../shell.ts';
import { LIMIT_IT, type Sink, STARTS } from '../sink.ts';
import { needsCheck } from '../trust.ts';
import { isFixed, NUMBER, slice, type Trace, tracesIn, type Word } from '../word.ts';

/** Variables whose value a shell, an interpreter or the loader runs, or evaluates as arithmetic. */
const RUN_BY_NAME =
  /^(BASH_(ENV|ALIASES|CMDS|FUNC_.*)|PS4|PROMPT_COMMAND|LD_PRELOAD|NODE_OPTIONS|PERL5OPT|GIT_SSH_COMMAND|S?RANDOM|OPTIND|HISTCMD)$/;

/** Variables that by custom name a program to run, its options, or the place to load code from. */
const RUN_BY_CUSTOM =
  /(^|_)(COMMAND|CMD|SHELL|R?SSH|RSH|VISUAL|DIFF)$|(EDITOR|PAGER|BROWSER|ASKPASS|OPTS?|OPTIONS|FLAGS)$|^(PATH|LD_\w+|LESS(OPEN|CLOSE)|(PYTHON|NODE_)(PATH|STARTUP)|(PERL5?|RUBY)LIB|GIT_CONFIG\w*)$/;

/** Those among both kinds whose first word is run or loaded. */
const NAMES_PROGRAM =
  /(COMMAND|CMD|SSH|RSH|VISUAL|EDITOR|PAGER|ASKPASS)$|^(BASH_(ENV|ALIASES|CMDS)|LD_PRELOAD|PATH|SHELL)$/;

const ARITHMETIC: Sink = { place: 'arithmetic or a subscript', safeForm: 'Give it "type: integer"' };
const ARITHMETIC_ON_OUTPUT: Sink = {
  ...ARITHMETIC,
  safeForm: `${ARITHMETIC.safeForm}, or test what is computed from it first: [[ $n =~ ^[0-9]+$ ]] || exit 1`,
};

export const hasFlag = (shell: Shell, name: string, flag: string) => shell.state.get(name).flags.includes(flag);

/** The variable that a name stands for, which differs after `declare -n`. Nothing if that is not known. */
function resolve(shell: Shell, name: string): string | undefined {
  if (!hasFlag(shell, name, 'n')) return name;
  const [target, ...others] = shell.state.get(name).lists.flat();
  return target && others.length === 0 ? /^\w+(?=$|\[)/.exec(target.text)?.[0] : undefined;
}

export function read(shell: Shell, name: string): Alternatives {
  const target = resolve(shell, name);
  return target === undefined ? [[shell.anyValue]] : shell.state.get(target).lists;
}

/** A plain value is harmless itself, but can be the name of a variable that holds another. */
const mayNameVariable = ({ placeholder, form }: Trace) =>
  needsCheck(placeholder.parameter) && form !== 'opaque' && form !== 'laterLines';

/** Bash evaluates the text as arithmetic, and so in turn the value of each variable that it names. */
export function evaluateArithmetic(shell: Shell, word: Word, seen = new Set<string>()): void {
  const traces = tracesIn(word);
  const isFollowed = traces.every(({ route }) => route === 'direct' || route === 'carried');
  shell.findings.runs([stored(word)], isFollowed ? ARITHMETIC : ARITHMETIC_ON_OUTPUT);
  if (traces.some(mayNameVariable)) {
    const safeForm = 'Give the parameter that is written there "type: integer"';
    shell.findings.mayRun(heldValues(shell), { ...ARITHMETIC, safeForm });
  }
  for (const name of word.text.match(/[A-Za-z_]\w*/g) ?? []) {
    if (seen.has(name)) continue;
    seen.add(name);
    for (const value of read(shell, name).flat()) evaluateArithmetic(shell, value, seen);
  }
}

/** Bash takes the text for a variable's name, and evaluates a subscript in it. Returns the name, if it is fixed. */
export function evaluateName(shell: Shell, word: Word): string | undefined {
  shell.findings.runs([word], { place: "a variable's name, whose subscript bash evaluates", safeForm: LIMIT_IT });
  const [, name, bracket] = /^(\w+)(\[|$)/.exec(word.text) ?? [];
  if (name && bracket && !hasFlag(shell, name, 'A')) evaluateArithmetic(shell, slice(word, name.length));
  return name;
}

/** Sets a variable. With `isPartial`, as for one element of an array, what it held may remain. */
export function write(shell: Shell, given: string, lists: Alternatives, isPartial = false): void {
  const words = lists.flat();
  const name = resolve(shell, given) ?? given;
  if (shell.options.has('allexport')) addFlags(shell, name, 'x');
  const { flags, lists: before } = shell.state.get(name);
  if (flags.includes('n')) for (const word of words) evaluateName(shell, word);
  if (flags.includes('i')) for (const word of words) evaluateArithmetic(shell, word);
  if (flags.includes('x')) shell.findings.usesPaths(words);
  const start = NAMES_PROGRAM.test(name) ? STARTS.program : undefined;
  const sink = { place: `the variable ${name}`, safeForm: LIMIT_IT, start };
  if (RUN_BY_NAME.test(name)) shell.findings.runs(words, sink);
  else if (RUN_BY_CUSTOM.test(name) && (flags.includes('x') || name === 'PATH')) shell.findings.mayRun(words, sink);

  const after = flags.includes('i') ? [[NUMBER]] : lists.map((list) => list.map(stored));
  // Where an element was set, the order of the array is no longer known.
  const mixed = () => before.map((list) => [...list, ...after.flat()].map((word) => ({ ...word, spreads: true })));
  shell.set(name, { flags, lists: either(isPartial ? mixed() : after) });
}

/** Sets the variable that a builtin's argument names, as `read` and `printf -v` do. */
export function writeNamed(shell: Shell, nameWord: Word, value: Word): void {
  const name = evaluateName(shell, nameWord);
  if (name) write(shell, name, [[carried(value)]], nameWord.text !== name);
  else shell.findings.mayRun([value], { place: 'a variable whose name is not fixed', safeForm: 'Use a fixed name' });
}

export function addFlags(shell: Shell, name: string, flags: string): void {
  const variable = shell.state.get(name);
  shell.set(name, { ...variable, flags: [...new Set(variable.flags + flags)].join('') });
}

export function exportVariable(shell: Shell, name: string, value: Word): void {
  shell.set(name, { lists: [[value]], flags: 'x' });
  write(shell, name, [[value]]);
}

/** All that the script's own variables hold. */
export const heldValues = ({ state }: Shell): Word[] =>
  [...state.variables].flatMap(([name, { lists }]) => (name === '_' ? [] : lists.flat()));

/** The values in the exported variables whose names pass `isWanted`. */
export function exported(shell: Shell, isWanted: (name: string) => boolean): Word[] {
  const names = [...shell.state.variables.keys()].filter((name) => hasFlag(shell, name, 'x') && isWanted(name));
  return names.flatMap((name) => read(shell, name).flat());
}

/** The values in the variables that code in another language may read, since it names them. */
export function namedIn(shell: Shell, code: readonly Word[]): Word[] {
  const names = new Set(code.flatMap(({ text }) => text.match(/\w+/g) ?? []));
  const ours = [...names].filter((name) => shell.sources.variables.has(name));
  return [...exported(shell, (name) => names.has(name)), ...ours.flatMap((name) => read(shell, name).flat())];
}

/** One field of text that is split by IFS, as `read` and an unquoted expansion split it. */
export function fieldOf(shell: Shell, text: Word): Word {
  const separators = shell.state.variables.get('IFS')?.lists.flat() ?? [];
  const isBlank = separators.every((word) => isFixed(word) && word.text.trim() === '');
  const areMarks = separators.every((word) => /^[^\w\0]*$/.test(word.text));
  return blur([text], isBlank ? 'words' : areMarks ? 'marks' : 'anywhere');
}
