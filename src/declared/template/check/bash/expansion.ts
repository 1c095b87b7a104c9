// Turns the words of a script into the arguments or the text that bash would make of them.

import { forEachChild, type SyntaxNode } from 'unbash';
import { MARKS } from '../../contexts.ts';
import { YIELDS_NOTHING } from '../../words.ts';
import {
  type Alternatives,
  behindPrefix,
  blur,
  combinations,
  oneOf,
  reformed,
  spreading,
  withoutFinalNewlines,
} from '../changes.ts';
import { checkDocuments } from '../programs/documents.ts';
import type { Shell } from '../shell.ts';
import { hasFreeText } from '../trust.ts';
import { concat, fixed, holding, isNumeric, NUMBER, type Part, tracesIn, UNKNOWN, type Word, wordOf } from '../word.ts';
import { expandParameter, parameter } from './parameters.ts';
import { evaluateArithmetic, fieldOf, write } from './variables.ts';

const only = (word: Word): Alternatives => [[word]];

/** Text of a script, with the holes that were pasted into it. */
export const literal = ({ pasted }: Shell, text: string): Word =>
  text.search(MARKS) < 0
    ? fixed(text)
    : wordOf(text.split(MARKS).map((piece, at) => (at % 2 === 0 ? piece : (pasted[Number(piece)] ?? ''))));

/** Joins lists of fields that stand side by side in a word: the last of each runs into the first of the next. */
function glue(lists: readonly (readonly Word[])[]): Word[] {
  const fields: Word[][] = [];
  for (const list of lists) {
    for (const [at, word] of list.entries()) {
      const open = at === 0 ? fields.at(-1) : undefined;
      if (open) open.push(word);
      else fields.push([word]);
    }
  }
  return fields.map((words) => {
    const { parts, text } = concat(words);
    return { parts, text, spreads: words.some(({ spreads }) => spreads) };
  });
}

/** Splits the result of an unquoted expansion. Free text makes two fields: its first word, and any later one. */
function split(shell: Shell, word: Word): Word[] {
  const fieldsOfPart = (part: Part): Word[] => {
    if (typeof part === 'string') return part.split(/\s+/).map((text) => wordOf(text ? [text] : []));
    const whole = wordOf([{ ...part, isUnquoted: true }]);
    if (!hasFreeText(whole)) return [part.is ? whole : spreading(whole)];
    const later = tracesIn(fieldOf(shell, whole)).map((trace) => ({
      ...trace,
      leads: false,
      route: trace.route === 'direct' ? 'carried' : trace.route,
    }));
    return [spreading(whole), spreading(holding(later))];
  };
  return glue(word.parts.map(fieldsOfPart));
}

function pipeOf(shell: Shell, script: SyntaxNode | undefined): Word {
  const output = shell.subshell(() => shell.walk(script));
  checkDocuments(shell, [output]);
  return reformed(behindPrefix([output]), 'piped');
}

function childrenOf(node: SyntaxNode): SyntaxNode[] {
  const children: SyntaxNode[] = [];
  forEachChild(node, (child) => void children.push(child));
  return children;
}

export function walkArithmetic(shell: Shell, node: SyntaxNode | undefined): void {
  if (!node) return;
  if (node.type === 'ArithmeticWord' || node.type === 'ArithmeticCommandExpansion') {
    evaluateArithmetic(shell, textOf(shell, node));
  } else if (node.type === 'ArithmeticBinary' && node.operator === '=' && isPlainName(node.left)) {
    walkArithmetic(shell, node.right);
    write(shell, node.left.value, only(NUMBER));
  } else {
    for (const child of childrenOf(node)) walkArithmetic(shell, child);
  }
}

const isPlainName = (node: SyntaxNode): node is SyntaxNode & { value: string } =>
  node.type === 'ArithmeticWord' && /^\w+$/.test(node.value);

function expand(shell: Shell, node: SyntaxNode, isQuoted: boolean): Alternatives {
  const sideBySide = (parts: readonly SyntaxNode[], quoted: boolean) =>
    combinations(parts.map((part) => expand(shell, part, quoted))).map(glue);
  const result = (lists: Alternatives) =>
    isQuoted ? lists : lists.map((list) => list.flatMap((word) => split(shell, word)));

  switch (node.type) {
    case 'ArithmeticWord':
      if (node.parts) return sideBySide(node.parts, true);
      // The parser leaves a lone `$name` as text here.
      return node.value.startsWith('$') ? parameter(shell, node.value.slice(1)) : only(literal(shell, node.value));
    case 'Word':
      return node.parts ? sideBySide(node.parts, isQuoted) : only(literal(shell, node.value));
    case 'HereDocBody':
      return node.parts ? sideBySide(node.parts, true) : only(literal(shell, node.text.replace(/\\([$`\\])/g, '$1')));
    case 'Literal':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return only(literal(shell, node.value.replaceAll('\0', '')));
    case 'DoubleQuoted':
    case 'LocaleString':
      return node.parts.length > 0 ? sideBySide(node.parts, true) : only(fixed(''));
    case 'Glob': {
      const pattern =
        node.parts && node.text.includes('$')
          ? [fixed('['), ...node.parts.map((part) => textOf(shell, part)), fixed(']')]
          : [literal(shell, node.text)];
      return only(concat([...pattern, ...(isQuoted ? [] : shell.files.listed)]));
    }
    case 'SimpleExpansion':
      return result(parameter(shell, node.text.slice(1)));
    case 'ParameterExpansion': {
      // The operand of `${a:+…}` has quotes of its own, which hold.
      const keepsQuotes =
        node.operation?.type === 'Default' &&
        !node.parameter.startsWith('_MCP_') &&
        node.operation.operator.endsWith('+');
      const operandOf = (operand: SyntaxNode) => expand(shell, operand, isQuoted || !keepsQuotes);
      const lists = expandParameter(shell, node, (child) => textOf(shell, child), operandOf);
      return keepsQuotes || YIELDS_NOTHING.test(node.text) ? lists : result(lists);
    }
    case 'CommandExpansion':
    case 'ArithmeticCommandExpansion':
      return result(only(withoutFinalNewlines(shell.subshell(() => shell.walk(node.script)))));
    case 'ArithmeticExpansion':
      walkArithmetic(shell, node.expression);
      return only(NUMBER);
    case 'ProcessSubstitution':
      if (node.operator === '<') return only(pipeOf(shell, node.script));
      if (node.script) shell.readers.push(node.script);
      return only(fixed('/dev/null'));
    case 'Assignment':
      return only(concat([fixed(`${node.name}=`), textOf(shell, node.value)]));
    default: {
      const inner = childrenOf(node).map((child) => textOf(shell, child));
      return only(spreading(inner.every(isNumeric) ? UNKNOWN : blur(inner)));
    }
  }
}

/** The texts that a word may be where it is not split, as in an assignment. */
export const textsOf = (shell: Shell, node: SyntaxNode): Word[] =>
  expand(shell, node, true).map((list) => concat(list, ' '));

export const textOf = (shell: Shell, node: SyntaxNode): Word => oneOf(textsOf(shell, node));

/** The lists of arguments that words may become. */
export function argumentsOf(shell: Shell, nodes: readonly SyntaxNode[]): Word[][] {
  const present = nodes.filter((node) => !('text' in node && YIELDS_NOTHING.test(node.text)));
  return combinations(present.map((node) => expand(shell, node, false))).map((lists) =>
    lists.flat().filter(({ parts }) => parts.length > 0),
  );
}
