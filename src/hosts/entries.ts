// Which hosts answered alike, and whose answer a reader should see first.
import type { HostOutcome } from '../catalog/job.ts';

export interface Answer extends HostOutcome {
  readonly text: string;
}

/** The hosts that gave the same answer. */
export interface Entry {
  readonly names: string[];
  readonly outcome: HostOutcome['outcome'];
  readonly text: string;
}

/** In the order shown. */
export const LABELS: Record<HostOutcome['outcome'], string> = {
  error: 'failed',
  unknown: 'not known',
  unreachable: 'unreachable',
  cancelled: 'cancelled',
  skipped: 'not touched',
  ok: 'ok',
  stopping: 'stopping',
  started: 'running',
  waiting: 'waiting',
};
const ORDER = Object.keys(LABELS);
const COMPARED_LENGTH = 8192;

/** Scores each text by its rare words. Healthy hosts differ in their figures, but a sick one says something else. */
function oddness(entries: readonly Entry[]): Map<Entry, number> {
  const wordsOf = new Map(
    entries.map((entry) => [entry, new Set(entry.text.slice(0, COMPARED_LENGTH).match(/\p{L}+/gu))]),
  );
  const hostsWith = new Map<string, number>();
  for (const [{ names }, words] of wordsOf) {
    for (const word of words) hostsWith.set(word, (hostsWith.get(word) ?? 0) + names.length);
  }
  const scoreOf = (words: Set<string>) => [...words].reduce((sum, word) => sum + (hostsWith.get(word) ?? 1) ** -2, 0);
  return new Map([...wordsOf].map(([entry, words]) => [entry, scoreOf(words)]));
}

/** Failures first, then the answers that the fewest hosts gave. */
export function entriesOf(answers: readonly Answer[]): Entry[] {
  const alike = new Map<string, Entry>();
  for (const { name, outcome, text } of answers) {
    // A hint names the host to call next. Hosts that differ only in that share the first one's.
    const key = `${outcome} ${text.replaceAll(`"host":"${name}"`, '"host":')}`;
    if (!alike.has(key)) alike.set(key, { names: [], outcome, text });
    alike.get(key)?.names.push(name);
  }
  const entries = [...alike.values()];
  const scores = oddness(entries);
  return entries.sort(
    (a, b) =>
      ORDER.indexOf(a.outcome) - ORDER.indexOf(b.outcome) ||
      a.names.length - b.names.length ||
      (scores.get(b) ?? 0) - (scores.get(a) ?? 0),
  );
}
