// What becomes of the values in a word when it is stored, cut, merged with others or given to a program.

import {
  allTraces,
  type Cut,
  distinct,
  EMPTY,
  type Form,
  holding,
  isNumeric,
  NUMBER,
  type Route,
  type Trace,
  type Word,
  widerCut,
  wordKey,
  wordOf,
} from './word.ts';

/** The most alternatives that are kept apart. More are merged into one that stands for them all. */
const MAX_ALTERNATIVES = 12;
const MAX_COMBINATIONS = 32;

/** The lists of words that a variable or an expansion may be: one list for each way through the script. */
export type Alternatives = readonly (readonly Word[])[];

export function retraced(word: Word, change: (trace: Trace) => Partial<Trace>): Word {
  if (allTraces([word]).length === 0) return word;
  const parts = word.parts.map((part) =>
    typeof part === 'string' ? part : { ...part, traces: part.traces.map((trace) => ({ ...trace, ...change(trace) })) },
  );
  return { ...word, parts };
}

/** No later step gives the value back as it was. */
const isLasting = (form: Form | undefined) => form === 'opaque' || form === 'decoded' || form === 'laterLines';
const isEscaped = (form: Form | undefined) => form === 'json' || form === 'shellQuoted';

/** With no `form`, the values are rewritten in a way that undoes any escaping. */
export const reformed = (word: Word, form?: Form) =>
  retraced(word, (trace) => ({ form: isLasting(trace.form) && form !== 'opaque' ? trace.form : form }));
export const opaque = (word: Word) => reformed(word, 'opaque');

const reroute = (word: Word, routes: Partial<Record<Route, Route>>) =>
  retraced(word, ({ route }) => ({ route: routes[route] ?? route }));

export const stored = (word: Word) => reroute(word, { filtered: 'doubted' });
export const carried = (word: Word) => reroute(word, { direct: 'carried', filtered: 'doubted' });
export const filtered = (word: Word) => reroute(word, { direct: 'filtered', carried: 'doubted' });
export const doubted = (word: Word) => reroute(word, { direct: 'doubted', carried: 'doubted', filtered: 'doubted' });

const ENDS_PIECE = { lines: /\n[ \t]*$/, words: /\s["']*$/, marks: /$/, anywhere: /$/ };

/** The values in any one piece of a word that is cut at `cut`, or in all of it. */
function piecesOf(word: Word, cut: Cut): Trace[] {
  let isAtStart = true;
  return word.parts.flatMap((part) => {
    if (typeof part !== 'string') {
      return part.traces.map((trace) => ({
        ...trace,
        leads: trace.leads && isAtStart,
        cut: isAtStart || cut ? widerCut(trace.cut, cut) : undefined,
        form: isEscaped(trace.form) && cut && cut !== 'lines' ? undefined : trace.form,
      }));
    }
    if (part !== '') isAtStart = cut !== undefined && ENDS_PIECE[cut].test(isAtStart ? `\n${part}` : part);
    return [];
  });
}

/** One hole that stands for any of the words, or for any piece of them. */
export function blur(words: readonly Word[], cut?: Cut): Word {
  return words.every(isNumeric) ? NUMBER : holding(words.flatMap((word) => piecesOf(word, cut)));
}

/** A hole that holds the words' values, but starts with something else, as a full path does. */
export const behindPrefix = (words: readonly Word[]) =>
  holding(allTraces(words).map((trace) => ({ ...trace, leads: false, cut: undefined })));

export function oneOf(words: readonly Word[]): Word {
  const [first = EMPTY, ...others] = distinct(words, wordKey);
  return others.length === 0 ? first : blur(words);
}

/** What several branches or turns of a loop print, in any order. */
export function anyOutput(outputs: readonly Word[]): Word {
  const printed = outputs.filter(({ text }) => text !== '');
  return printed.length > 1 ? blur(printed, 'lines') : (printed[0] ?? EMPTY);
}

export const spreading = (word: Word): Word => ({ ...word, spreads: true });

/** One list that stands for all. A `--` that some lists lack would protect too much, so it goes. */
function merge(lists: Alternatives): readonly Word[] {
  if (lists.every((list) => list.length === 1)) return [blur(lists.flat())];
  const isEnd = ({ text }: Word) => text === '--';
  const alwaysEnds = lists.every((list) => list.some(isEnd));
  const before = lists.flatMap((list) => (alwaysEnds ? list.slice(0, list.findIndex(isEnd)) : list));
  const after = alwaysEnds ? lists.flatMap((list) => list.slice(list.findIndex(isEnd))) : [];
  return [before.filter((word) => !isEnd(word)), after].flatMap((words) => distinct(words.map(spreading), wordKey));
}

export function either(lists: Alternatives): Alternatives {
  const different = distinct(lists, (list) => list.map(wordKey).join('\n'));
  return different.length > MAX_ALTERNATIVES ? [merge(different)] : different;
}

/** Every way to choose one list from each factor. */
export function combinations(factors: readonly Alternatives[]): (readonly Word[])[][] {
  let chosen: (readonly Word[])[][] = [[]];
  for (const factor of factors) {
    const lists = chosen.length * factor.length > MAX_COMBINATIONS ? [merge(factor)] : factor;
    if (lists.length > 1) chosen = chosen.flatMap((start) => lists.map((list) => [...start, list]));
    else for (const start of chosen) start.push(lists[0] ?? []);
  }
  return chosen;
}

export function withoutFinalNewlines({ parts }: Word): Word {
  const end = parts.findLastIndex((part) => typeof part !== 'string' || /[^\n]/.test(part));
  const last = parts[end] ?? '';
  return wordOf([...parts.slice(0, Math.max(end, 0)), typeof last === 'string' ? last.replace(/\n+$/, '') : last]);
}

/** What `printf %q` and `${v@Q}` make of a word. It holds for one shell, and only outside other quotes. */
export const shellQuoted = (word: Word) => reformed(doubted(blur([word])), 'shellQuoted');
