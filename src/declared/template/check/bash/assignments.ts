import type { ArrayValue, Assignment, CommandArgument } from 'unbash';
import { type Alternatives, carried, combinations, spreading } from '../changes.ts';
import type { Shell } from '../shell.ts';
import { NO_WORDS } from '../state.ts';
import { concat, EMPTY, fixed, slice, type Word } from '../word.ts';
import { argumentsOf, textOf, textsOf } from './expansion.ts';
import { keysOf } from './parameters.ts';
import { addFlags, evaluateArithmetic, evaluateName, hasFlag, read, write } from './variables.ts';

export const DECLARATIONS = /^(declare|typeset|local|export|readonly)$/;

function useSubscript(shell: Shell, name: string, subscript: Word): void {
  if (hasFlag(shell, name, 'A')) write(shell, keysOf(name), [[carried(subscript)]], true);
  else evaluateArithmetic(shell, subscript);
}

function elementsOf(shell: Shell, name: string, { elements }: ArrayValue): Alternatives {
  const factors = elements.map((element): Alternatives => {
    if (!/^\[.*\]\+?=/s.test(element.text)) return argumentsOf(shell, [element]);
    const word = textOf(shell, element);
    const end = word.text.search(/\]\+?=/);
    const value = slice(word, word.text.indexOf('=', end) + 1);
    useSubscript(shell, name, slice(word, 0, end));
    return [[spreading(value)]];
  });
  const lists = combinations(factors).map((chosen) => chosen.flat());
  // An associative array can be given as `(key value …)`, and has no order.
  if (!hasFlag(shell, name, 'A')) return lists;
  if (!elements[0]?.text.startsWith('[')) write(shell, keysOf(name), lists, true);
  return lists.map((list) => list.map(spreading));
}

/** `before` runs once the value is expanded, so that `local a=$a` reads the outer variable. */
export function assign(shell: Shell, { name, index, value, append }: Assignment, before = () => {}): void {
  if (value.type === 'ArrayValue') {
    const lists = elementsOf(shell, name, value);
    before();
    addFlags(shell, name, 'a');
    write(shell, name, append ? combinations([read(shell, name), lists]).map((chosen) => chosen.flat()) : lists);
    return;
  }
  const lists = textsOf(shell, value).map((word) => [word]);
  before();
  if (index) {
    useSubscript(shell, name, textOf(shell, index));
    addFlags(shell, name, 'a');
  }
  const isElement = /[aA]/.test(shell.state.get(name).flags);
  const appended = () => combinations([read(shell, name), lists]).map((chosen) => [concat(chosen.flat())]);
  write(shell, name, append && !isElement ? appended() : lists, isElement);
}

/** `declare`, `local`, `export` and their kin. An argument is an assignment as written, or a word that may hold one. */
export function declare(shell: Shell, builtin: string, args: readonly (Assignment | Word)[]): Word {
  const isOption = (arg: Assignment | Word) => !('type' in arg) && /^[-+]/.test(arg.text);
  const letters = args.flatMap((arg) => (isOption(arg) && arg.text.startsWith('-') ? arg.text.slice(1) : [])).join('');
  const operands = args.filter((arg) => !isOption(arg));
  // A child shell is taken to know every function already, so their text can be an empty command.
  if (/[fF]/.test(letters)) return fixed(':\n');
  const isExport = builtin === 'export';
  const flags = isExport ? `${letters.replace(/[^aA]/g, '')}x` : letters.replace(/[^inaAx]/g, '');
  const frame = /^(export|readonly)$/.test(builtin) || letters.includes('g') ? undefined : shell.frames.at(-1);

  const prepare = (name: string) => {
    if (frame && !frame.hidden.has(name)) {
      frame.hidden.set(name, shell.state.get(name));
      shell.set(name, NO_WORDS);
    }
    if (flags.includes('n')) shell.set(name, NO_WORDS);
    addFlags(shell, name, flags);
  };
  const checkArrayText = (name: string, value: Word) => {
    if (!/[aA]/.test(/^(export|readonly)$/.test(builtin) ? flags : shell.state.get(name).flags)) return;
    const place = `text that ${builtin} reads as an array, and expands again`;
    shell.findings.runs([value], { place, safeForm: `Write ${name}=({{}})` });
  };

  for (const arg of operands) {
    if ('type' in arg) {
      if (flags.includes('A')) prepare(arg.name);
      // Unlike a plain assignment, this expands the subscript twice, for an associative array too.
      if (arg.index) evaluateName(shell, textOf(shell, arg.index));
      assign(shell, arg, () => prepare(arg.name));
      if (arg.value.type === 'Word' && !arg.index) checkArrayText(arg.name, textOf(shell, arg.value));
      continue;
    }
    const [start = '', target] = /^(\w+(?:\[[^\0]*?\])?)\+?=/.exec(arg.text) ?? [];
    const name = evaluateName(shell, target ? fixed(target) : arg);
    if (!name || letters.includes('p')) continue;
    prepare(name);
    if (target) checkArrayText(name, arg);
    if (target || isExport) write(shell, name, target ? [[slice(arg, start.length)]] : read(shell, name));
  }
  return letters.includes('p') || operands.length === 0 ? shell.anyValue : EMPTY;
}

export const declarationArguments = (shell: Shell, args: readonly CommandArgument[]) =>
  args.flatMap((arg): (Assignment | Word)[] => (arg.type === 'Assignment' ? [arg] : argumentsOf(shell, [arg]).flat()));
