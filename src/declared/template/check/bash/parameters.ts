// `$name` and `${name…}`.

import type { ParameterExpansionPart, SyntaxNode } from 'unbash';
import { type Alternatives, blur, carried, either, reformed, retraced, shellQuoted } from '../changes.ts';
import type { Shell } from '../shell.ts';
import { LIMIT_IT } from '../sink.ts';
import { concat, EMPTY, exactly, isFixed, NUMBER, UNKNOWN, type Word } from '../word.ts';
import { evaluateArithmetic, evaluateName, hasFlag, read, write } from './variables.ts';

type TextOf = (node: SyntaxNode) => Word;

const NUMERIC = /^([#?$!]|RANDOM|SECONDS|LINENO|E?UID|PPID|BASHPID|EPOCHSECONDS|OPTIND)$/;
export const NOT_DIGITS = /^\[[!^](0-9|\[:digit:\])\]$/;

/** The name under which the keys of an associative array are kept. */
export const keysOf = (name: string) => `${name} keys`;

/** The words that may be at `index`. Past a word that spreads, or with no index, any may. */
function elementsAt(lists: Alternatives, index: number | undefined): Alternatives {
  const words = lists.flatMap((list) => {
    const firstLoose = index === undefined ? 0 : list.findIndex(({ spreads }) => spreads);
    const isLoose = firstLoose >= 0 && firstLoose <= (index ?? 0);
    return isLoose && list.length > 0 ? list.slice(firstLoose) : [list[index ?? 0] ?? EMPTY];
  });
  return either(words.map(({ parts, text }) => [{ parts, text }]));
}

const joined = (lists: Alternatives) => lists.map((list) => [concat(list, ' ')]);

/** `$name`, where `position` is that of the `$` in the script. */
export function parameter(shell: Shell, name: string, position = -1): Alternatives {
  const written = shell.sources.references.get(position);
  const start = shell.initial(name);
  // Every placeholder of a parameter reads one variable, but a message must point at the one that is here.
  if (written && written.parameter === shell.sources.variables.get(name)?.parameter) {
    return shell.state.get(name).lists.map((list) => (list === start.lists[0] ? [exactly(written)] : list));
  }
  if (NUMERIC.test(name)) return [[NUMBER]];
  if (name === '@') return read(shell, '@');
  if (name === '*') return joined(read(shell, '@'));
  if (/^[1-9]\d*$/.test(name)) return elementsAt(read(shell, '@'), Number(name) - 1);
  return elementsAt(read(shell, name), 0);
}

function subscripted(shell: Shell, name: string, index: Word): Alternatives {
  if (index.text === '@') return read(shell, name);
  if (index.text === '*') return joined(read(shell, name));
  if (!hasFlag(shell, name, 'A')) evaluateArithmetic(shell, index);
  return elementsAt(read(shell, name), /^\d+$/.test(index.text) ? Number(index.text) : undefined);
}

/** `${!name}`: the value is the name of another variable. */
function indirect(shell: Shell, names: Alternatives): Alternatives {
  return names.flat().flatMap((word) => {
    const name = evaluateName(shell, word);
    return name && isFixed(word) && !/^\d/.test(name) ? read(shell, name) : [[shell.anyValue]];
  });
}

function subject(shell: Shell, node: ParameterExpansionPart, textOf: TextOf): Alternatives {
  const { parameter: name, prefix, index, operation } = node;
  if (operation?.type === 'Names') return [[UNKNOWN]];
  if (prefix === '!' && /^[@*]$/.test(index?.text ?? '')) {
    return shell.state.variables.get(keysOf(name))?.lists ?? [[NUMBER]];
  }
  const lists = index ? subscripted(shell, name, textOf(index)) : parameter(shell, name, node.pos);
  if (prefix === '#') return [[NUMBER]];
  return prefix === '!' ? indirect(shell, lists) : lists;
}

const rewritten = (word: Word) => reformed(blur([word]));
const whenFilled = (word: Word) => (word.text.length === 1 ? retraced(word, () => ({ isFilled: true })) : word);

export function expandParameter(
  shell: Shell,
  node: ParameterExpansionPart,
  textOf: TextOf,
  fieldsOf: (node: SyntaxNode) => Alternatives,
): Alternatives {
  const lists = subject(shell, node, textOf);
  const { operation, parameter: name } = node;
  const each = (change: (word: Word) => Word) => lists.map((list) => list.map(change));
  const cutAnywhere = (...added: Word[]) => each((word) => blur([word, ...added], 'anywhere'));
  if (operation?.type === 'Remove' || operation?.type === 'Replace') shell.findings.vets(lists.flat());
  // What follows keeps the values of a word, but not the folder that they were joined to.
  if (operation && operation.type !== 'Default') shell.findings.usesPaths(lists.flat());

  switch (operation?.type) {
    case 'Default': {
      if (name.startsWith('_MCP_') && operation.operand.text === '') return lists;
      const operand = fieldsOf(operation.operand);
      if (operation.operator.endsWith('?')) return lists;
      if (operation.operator.endsWith('+')) return [[], ...operand];
      const isSet = lists.flat().length > 0 && lists.flat().every((word) => isFixed(word) && word.text !== '');
      if (isSet) return lists;
      const assigned = [...lists, ...operand.map((list) => list.map(carried))];
      if (operation.operator.endsWith('=')) write(shell, name, assigned, node.index !== undefined);
      const filled = operation.operator.startsWith(':') ? each(whenFilled) : lists;
      return either([...filled, ...operand]);
    }
    case 'Remove': {
      const pattern = textOf(operation.operand).text;
      if (operation.operator.startsWith('%')) return each(rewritten);
      const rest = (word: Word) => blur([word], /[/:=.,@_ ]$/.test(pattern) ? 'marks' : 'anywhere');
      const isLastName = operation.operator === '##' && pattern === '*/';
      return each((word) => (isLastName ? reformed(rest(word), 'afterSlash') : rest(word)));
    }
    case 'Replace': {
      const [pattern, replacement] = [textOf(operation.pattern), textOf(operation.replacement)];
      if (operation.operator === '//' && NOT_DIGITS.test(pattern.text) && replacement.text === '') return [[NUMBER]];
      return /^[^-\0\s&]+$/.test(replacement.text) ? each(rewritten) : cutAnywhere(replacement);
    }
    case 'Slice': {
      for (const bound of [operation.offset, operation.length]) if (bound) evaluateArithmetic(shell, textOf(bound));
      if (name === '@' || node.index?.text === '@') {
        const offset = /^[1-9]\d*$/.test(operation.offset.text) ? Number(operation.offset.text) : Number.NaN;
        const skipped = offset - (name === '@' ? 1 : 0);
        return lists.map((list) => shifted(list, skipped));
      }
      return operation.offset.text === '0' ? each(rewritten) : cutAnywhere();
    }
    case 'Transform':
      if (operation.operand.text === 'P') shell.findings.runs(lists.flat(), { place: 'a prompt', safeForm: LIMIT_IT });
      return operation.operand.text === 'Q' ? each(shellQuoted) : cutAnywhere();
    case 'CaseModification':
      if (operation.operand) textOf(operation.operand);
      return each((word) => blur([word]));
    default:
      return lists;
  }
}

/** A list without its first `count` words. A word that spreads may be several, so it stays. */
export function shifted(list: readonly Word[], count: number): readonly Word[] {
  if (Number.isNaN(count)) return list.map((word) => ({ ...word, spreads: true }));
  const firstLoose = list.findIndex(({ spreads }) => spreads);
  return list.slice(firstLoose < 0 ? count : Math.min(count, firstLoose));
}
