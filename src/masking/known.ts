// The secrets whose values this process knows. They are masked in all that it returns, logs or stores. The list only
// grows, so that a value stays masked after the config has replaced it.
import { literalPattern } from '../support/quoting.ts';
import { MASK } from './rule.ts';
import { linesOf, spellingsOf } from './spellings.ts';

export const MAX_SECRET_BYTES = 64 * 1024;

let known: readonly string[] = [];
let pattern: RegExp | undefined;
const asGiven = new Set<string>();

export function rememberSecrets(values: readonly string[]): void {
  for (const value of values.flatMap((text) => (text.includes('\n') ? linesOf(text) : text))) asGiven.add(value);
  const all = new Set([...known, ...spellingsOf(values)]);
  if (all.size === known.length) return;
  known = [...all];
  pattern = patternOf(known);
}

/** Finds each of `secrets`, and the mask too, so that a secret is not found again inside one. */
export function patternOf(secrets: readonly string[]): RegExp {
  const longestFirst = [...secrets, MASK].sort((a, b) => b.length - a.length);
  return new RegExp(longestFirst.map(literalPattern).join('|'), 'g');
}

/** For tests that take turns in one process. */
export function forgetSecrets(): void {
  known = [];
  asGiven.clear();
  pattern = undefined;
}

/** In their own spelling alone, and line by line. */
export const knownValues = (): string[] => [...asGiven].filter((value) => value.length > 1);

/** In each of their spellings. */
export const knownSecrets = (): readonly string[] => known;

/** Those that stand in `text`, in the spelling that they have there. */
export const knownSecretsIn = (text: string): string[] => known.filter((secret) => text.includes(secret));

export const maskEachLine = (secret: string): string => secret.replace(/[^\n]+/g, MASK);

export const maskKnown = (text: string): string => (pattern ? text.replace(pattern, maskEachLine) : text);

/** A copy of plain data with each of its strings masked. */
export function maskIn<Data>(data: Data, mask: (text: string) => string): Data {
  if (typeof data === 'string') return mask(data) as Data;
  if (Array.isArray(data)) return data.map((item) => maskIn(item, mask)) as Data;
  const isPlain =
    typeof data === 'object' && data !== null && [Object.prototype, null].includes(Object.getPrototypeOf(data));
  if (!isPlain) return data;
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, maskIn(value, mask)])) as Data;
}

/** With no secret known, it is the data itself. */
export const maskKnownIn = <Data>(data: Data): Data => (pattern ? maskIn(data, maskKnown) : data);
