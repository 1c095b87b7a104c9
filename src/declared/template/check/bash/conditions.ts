// `[[ ]]` and `case`. Where a script has made sure that a variable holds a number or a fixed word, it is no free text;
// where it has ruled out `-*`, it is no option.

import type { Case, SyntaxNode, TestExpression } from 'unbash';
import { anyOutput, behindPrefix, blur, doubted, either, spreading } from '../changes.ts';
import type { Shell } from '../shell.ts';
import type { State } from '../state.ts';
import { EMPTY, isFixed, NUMBER, type Word } from '../word.ts';
import { textOf } from './expansion.ts';
import { NOT_DIGITS } from './parameters.ts';
import { evaluateArithmetic, evaluateName } from './variables.ts';

/** The state if a command succeeds, and if it fails. */
export interface Outcomes {
  readonly yes: State;
  readonly no: State;
}

const DIGITS = String.raw`(\[0-9\]|\[1-9\]|\[\[:digit:\]\])([+*]|\{[\d,]+\})?`;
const ONLY_DIGITS = new RegExp(String.raw`^\^(-\?)?(${DIGITS})+\$$`);
const GROUP_OF_DIGITS = new RegExp(String.raw`^\((${DIGITS})+\)$`);

/** A copy of the state in which the variable that `node` expands holds what `narrow` leaves of each of its values. */
function narrowed(state: State, node: SyntaxNode, narrow: (word: Word) => readonly Word[]): State {
  const [, name] = /^"?\$\{?([A-Za-z_]\w*|[1-9])\}?"?$/.exec('text' in node ? node.text : '') ?? [];
  const known = state.copy();
  if (!name || /[aAn]/.test(state.get(name).flags)) return known;
  if (/\d/.test(name)) {
    const at = Number(name) - 1;
    const lists = state.get('@').lists.flatMap((list) => {
      const word = list[at];
      const isPlaceKnown = word && !list.slice(0, at + 1).some(({ spreads }) => spreads);
      return isPlaceKnown ? narrow(word).map((narrower) => list.with(at, narrower)) : [list];
    });
    known.variables.set('@', { flags: '', lists: either(lists) });
    return known;
  }
  const { flags, lists } = state.get(name);
  const words = lists.flatMap(([word = EMPTY]) => narrow(word));
  known.variables.set(name, { flags, lists: either(words.map((word) => [word])) });
  return known;
}

const knowing = (state: State, node: SyntaxNode, words: readonly Word[]) => narrowed(state, node, () => words);
const withoutDash = (state: State, node: SyntaxNode) =>
  narrowed(state, node, (word) => [isFixed(word) ? word : behindPrefix([word])]);

const isLiteral = (pattern: Word) => isFixed(pattern) && !/[*?[(]/.test(pattern.text);

function setMatch(shell: Shell, text: Word, pattern: string): void {
  const piece = doubted(blur([text], 'anywhere'));
  const groups = pattern.match(/\([^()]*\)/g) ?? [];
  const isFlat = groups.length === pattern.split('(').length - 1 && !/[\\\0]/.test(pattern);
  const captures = isFlat ? groups.map((group) => (GROUP_OF_DIGITS.test(group) ? NUMBER : piece)) : [spreading(piece)];
  shell.set('BASH_REMATCH', { lists: [[piece, ...captures]], flags: '' });
}

export function walkTest(shell: Shell, node: TestExpression): Outcomes {
  switch (node.type) {
    case 'TestGroup':
      return walkTest(shell, node.expression);
    case 'TestNot': {
      const { yes, no } = walkTest(shell, node.operand);
      return node.negations.length % 2 === 1 ? { yes: no, no: yes } : { yes, no };
    }
    case 'TestLogical':
      return chain(
        shell,
        node.operands,
        () => node.operator,
        (operand) => walkTest(shell, operand),
      );
    case 'TestUnary': {
      const operand = textOf(shell, node.operand);
      if (node.operator === '-v') evaluateName(shell, operand);
      return undecided(shell);
    }
  }
  const [left, right] = [textOf(shell, node.left), textOf(shell, node.right)];
  if (/^-(eq|ne|lt|le|gt|ge)$/.test(node.operator)) for (const side of [left, right]) evaluateArithmetic(shell, side);
  else shell.findings.vets([left]);
  if (node.operator === '=~') setMatch(shell, left, right.text);
  const { yes, no } = undecided(shell);
  // A quoted pattern matches as plain text, which is no number.
  const isNumber = node.operator === '=~' && ONLY_DIGITS.test(right.text) && !/^["'].*\^/.test(node.right.text);
  if (isNumber) return { yes: knowing(yes, node.left, [NUMBER]), no };
  if (node.right.text === '-*' && /^(==?|!=)$/.test(node.operator)) {
    return node.operator === '!=' ? { yes: withoutDash(yes, node.left), no } : { yes, no: withoutDash(no, node.left) };
  }
  if (/^==?$/.test(node.operator) && isLiteral(right)) return { yes: knowing(yes, node.left, [right]), no };
  if (node.operator === '!=' && isLiteral(right)) return { yes, no: knowing(no, node.left, [right]) };
  return { yes, no };
}

export const undecided = ({ state }: Shell): Outcomes => ({ yes: state.copy(), no: state.copy() });

/** Items joined by `&&` and `||`. `operatorBefore` gives the one that comes before an item. */
export function chain<Item>(
  shell: Shell,
  items: readonly Item[],
  operatorBefore: (at: number) => string | undefined,
  test: (item: Item) => Outcomes,
): Outcomes {
  let outcomes: Outcomes | undefined;
  for (const [at, item] of items.entries()) {
    const isAnd = operatorBefore(at) === '&&';
    if (outcomes) shell.state = isAnd ? outcomes.yes : outcomes.no;
    const { yes, no } = test(item);
    if (!outcomes) outcomes = { yes, no };
    else outcomes = isAnd ? { yes, no: no.join(outcomes.no) } : { yes: yes.join(outcomes.yes), no };
  }
  return outcomes ?? undecided(shell);
}

export function walkCase(shell: Shell, { word, items }: Case): Word {
  shell.findings.vets([textOf(shell, word)]);
  let unmatched = shell.state.copy();
  let fallingThrough: State | undefined;
  const ends: State[] = [];
  const outputs = items.map(({ pattern, body, terminator }) => {
    shell.state = unmatched;
    const patterns = pattern.map((node) => textOf(shell, node));
    const matched = patterns.every(isLiteral) ? knowing(unmatched, word, patterns) : unmatched.copy();
    shell.state = fallingThrough ? matched.join(fallingThrough) : matched;
    const output = shell.walk(body);
    ends.push(shell.state);
    fallingThrough = terminator === ';&' ? shell.state : undefined;
    if (terminator === ';;&') unmatched = unmatched.join(shell.state);
    else if (pattern.some(({ text }) => text === '*')) unmatched.isLeft = true;
    else if (pattern.some(({ text }) => /^\*.*\*$/.test(text) && NOT_DIGITS.test(text.slice(1, -1)))) {
      unmatched = knowing(unmatched, word, [NUMBER]);
    }
    if (terminator !== ';;&' && pattern.some(({ text }) => text === '-*')) unmatched = withoutDash(unmatched, word);
    return output;
  });
  shell.state = ends.reduce((state, end) => state.join(end), unmatched);
  return anyOutput(outputs);
}
