// The secrets whose values this process knows. They are masked in all that it returns, logs or stores. The list only
// grows, so that a value stays masked after the config has replaced it.
import { MASK } from './rule.ts';
import { linesOf, spellingsOf } from './spellings.ts';

let known: readonly string[] = [];
let pattern: RegExp | undefined;
const asGiven = new Set<string>();

export function rememberSecrets(values: readonly string[]): void {
  for (const value of values.flatMap((text) => (text.includes('\n') ? linesOf(text) : text))) asGiven.add(value);
  const all = new Set([...known, ...spellingsOf(values)]);
  if (all.size === known.length) return;
  known = [...all];
  // The mask is among them, so that a secret is not found again inside one.
  const longestFirst = [...known, MASK].sort((a, b) => b.length - a.length);
  pattern = new RegExp(longestFirst.map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|'), 'g');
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

const maskEachLine = (secret: string) => secret.replace(/[^\n]+/g, MASK);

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
