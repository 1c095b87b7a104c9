// What the check knows of a piece of text before any call is made: fixed parts, and holes that are filled at run time.
// A hole lists the values that may be in it, and what has happened to each on its way there.

import type { Placeholder } from '../expand.ts';
import { GAP } from '../words.ts';

/**
 * How a value got here, which decides between an error and a guard.
 * - `direct`: it was written here, or copied by assignments.
 * - `carried`: by a function's arguments, `read`, the environment and the like.
 * - `filtered`: it went into a program, and this is that program's output.
 * - `doubted`: it cannot be ruled out.
 */
export type Route = 'direct' | 'carried' | 'filtered' | 'doubted';

/**
 * Where a value may have been cut, so that a later piece of it now comes first. Each includes the one before.
 * `marks` is after any character that is no letter or digit.
 */
const CUTS = [undefined, 'lines', 'words', 'marks', 'anywhere'] as const;
export type Cut = (typeof CUTS)[number];

/**
 * What the text is, where it is no longer the value or a piece of it.
 * - `opaque`: what a program made of it, which may hold the value but is seldom just that.
 * - `mixed`: the value among other text, after a filter such as `tr`.
 * - `decoded`: the value after `base64 -d` or the like, so that a plain one can be any text.
 * - `piped`: the name of a pipe that gives it, as `<( )` is.
 * - `json`, `shellQuoted`: the value, escaped for that language.
 * - `basename`, `afterSlash`: the last name in it, as `basename` takes it, or all after its last slash.
 * - `laterLines`: a number, and any lines of the value after its first.
 */
export type Form =
  'opaque' | 'mixed' | 'decoded' | 'piped' | 'json' | 'shellQuoted' | 'basename' | 'afterSlash' | 'laterLines';

export interface Trace {
  readonly placeholder: Placeholder;
  readonly route: Route;
  /** Whether the value's first character may be the hole's. */
  readonly leads: boolean;
  readonly cut?: Cut;
  readonly form?: Form;
  /** An empty value does not get here, as after `${v:-default}`. */
  readonly isFilled?: boolean;
}

export interface Hole {
  readonly traces: readonly Trace[];
  /** `value`: exactly its one trace. `number`: digits only. */
  readonly is?: 'value' | 'number';
  /** Bash splits it into words, and expands globs in them. */
  readonly isUnquoted?: boolean;
}

export type Part = string | Hole;

export interface Word {
  readonly parts: readonly Part[];
  /** The fixed parts, with a GAP for each hole. */
  readonly text: string;
  /** It may stand for several arguments, or for none. */
  readonly spreads?: boolean;
}

/** The script cannot be followed in bounded time and memory. */
export class TooInvolved extends Error {}

/** Bounds on one text or list, which a script can double on each of its lines. */
export const MAX_PARTS = 50_000;
const MAX_TEXT_LENGTH = 4 * 1024 * 1024;

export function wordOf(parts: readonly Part[]): Word {
  if (parts.length > MAX_PARTS) throw new TooInvolved();
  const text = parts.map((part) => (typeof part === 'string' ? part : GAP)).join('');
  if (text.length > MAX_TEXT_LENGTH) throw new TooInvolved();
  return { parts, text };
}

export const fixed = (text: string) => wordOf([text]);
export const holding = (traces: readonly Trace[]) => wordOf([{ traces: distinct(traces, traceKey) }]);
export const exactly = (placeholder: Placeholder, route: Route = 'direct') =>
  wordOf([
    { is: 'value', traces: [{ placeholder, route, leads: true, form: placeholder.asJson ? 'json' : undefined }] },
  ]);

export const EMPTY = fixed('');
export const NUMBER = wordOf([{ is: 'number', traces: [] }]);
/** Text from outside the command, which holds no value. */
export const UNKNOWN = wordOf([{ traces: [] }]);

export const isFixed = ({ text }: Word) => !text.includes(GAP);
export const holesIn = ({ parts }: Word) => parts.filter((part) => typeof part !== 'string');
export const tracesIn = (...words: readonly Word[]) => allTraces(words);

// This and `concat` run for nearly every word of every tool, and flatMap is much slower than a loop.
export function allTraces(words: readonly Word[]): Trace[] {
  const traces: Trace[] = [];
  for (const word of words) {
    for (const hole of holesIn(word)) for (const trace of hole.traces) traces.push(trace);
  }
  return traces;
}

export const isNumeric = ({ parts }: Word) =>
  parts.every((part) => (typeof part === 'string' ? /^[\d\s]*$/.test(part) : part.is === 'number'));

export function concat(words: readonly Word[], separator = ''): Word {
  const parts: Part[] = [];
  for (const [at, word] of words.entries()) {
    if (at > 0 && separator) parts.push(separator);
    for (const part of word.parts) parts.push(part);
  }
  return wordOf(parts);
}

/** The parts between two positions of a word's `text`. */
export function slice(word: Word, from: number, to = word.text.length): Word {
  let at = 0;
  const parts = word.parts.flatMap((part): Part[] => {
    const start = at;
    at += typeof part === 'string' ? part.length : 1;
    if (typeof part === 'string') return [part.slice(Math.max(0, from - start), Math.max(0, to - start))];
    return start >= from && start < to ? [part] : [];
  });
  return wordOf(parts);
}

/** Puts `filling` in place of each `marker` in the fixed parts, as xargs and find do with `{}`. */
export function fillIn(word: Word, marker: string, filling: Word): Word {
  if (!word.text.includes(marker)) return word;
  const fill = (text: string) =>
    text.split(marker).flatMap((piece, at) => (at > 0 ? [...filling.parts, piece] : piece));
  return wordOf(word.parts.flatMap((part) => (typeof part === 'string' ? fill(part) : part)));
}

export const widerCut = (a: Cut, b: Cut) => (CUTS.indexOf(a) > CUTS.indexOf(b) ? a : b);

export function distinct<Item>(items: readonly Item[], keyOf: (item: Item) => string): readonly Item[] {
  return items.length < 2 ? items : [...new Map(items.map((item) => [keyOf(item), item])).values()];
}

export const traceKey = ({ placeholder: { parameter, item, skip }, route, leads, cut, form, isFilled }: Trace) =>
  [parameter.name, item, skip, route, leads, cut, form, isFilled].join();

export const wordKey = (word: Word) => `${word.text}|${word.spreads}|${tracesIn(word).map(traceKey).join(';')}`;
