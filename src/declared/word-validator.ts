import { compilePattern } from '../support/pattern.ts';

const CLASS = String.raw`\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*\]`;
const ESCAPE = String.raw`\\[pPx]\{\w+\}|\\[pP]\w|\\x\w\w|\\.`;
const COUNT_OR_GROUP = String.raw`\{\d+,?\d*\}|\(\?(?:P?<\w+>|[a-zA-Z-]*:?)`;
const PART = new RegExp(`${CLASS}|${ESCAPE}|${COUNT_OR_GROUP}|.`, 'gs');
/** Operators, and the parts that stand for "anything", which name no character on purpose. */
const NAMES_NOTHING = /^(?:[$^.|()*+?]|\{\d|\[\^|\\[QEDS])/;
const OUTSIDE_WORDS = [...' !"#$%&\'()*+,-./:;<=>?@[\\]^_`{|}~é'];

/** A character that a valid pattern goes out of its way to allow, and that `type: word` refuses all the same. */
export function characterBeyondWord(validator: string): string | undefined {
  const parts = (validator.match(PART) ?? []).filter((part) => !NAMES_NOTHING.test(part));
  try {
    const patterns = parts.map((part) => compilePattern(`^${part}$`));
    return OUTSIDE_WORDS.find((character) => patterns.some((pattern) => pattern.test(character)));
  } catch {
    // A part that cannot stand alone, as between \Q and \E.
    return undefined;
  }
}
