import { distance } from 'fastest-levenshtein';

const MAX_NAME_LENGTH = 200;

const plain = (name: string) => name.toLowerCase().replace(/[-_]/g, '');

/** The candidate that `name` is most likely a slip for, if any is close. */
export function nearest(name: string, candidates: Iterable<string>): string | undefined {
  if (name.length > MAX_NAME_LENGTH) return undefined;
  const wanted = plain(name);
  let best: string | undefined;
  let bestScore = Math.max(1, Math.floor(wanted.length / 3)) + 1;
  for (const candidate of candidates) {
    const known = plain(candidate);
    const overlaps = Math.min(known.length, wanted.length) >= 3 && (known.includes(wanted) || wanted.includes(known));
    const score = Math.min(distance(wanted, known), overlaps ? 1.5 : Number.POSITIVE_INFINITY);
    if (score < bestScore) [best, bestScore] = [candidate, score];
  }
  return best;
}

/** ` Did you mean "x"?`, or nothing. */
export function didYouMean(name: string, candidates: Iterable<string>): string {
  const match = nearest(name, candidates);
  return match === undefined ? '' : ` Did you mean "${match}"?`;
}
