// Text that looks like JSON is parsed by whatever gets it, so a quote in a value would add fields of its own.

import type { Shell } from '../shell.ts';
import type { Sink } from '../sink.ts';
import { slice, type Word } from '../word.ts';

export const JSON_TEXT: Sink = {
  place: 'text that is read as JSON',
  safeForm: 'Write {{json}}, with no quotes of JSON around it, to pass any text',
  language: 'json',
};

/** The start of an object with a key, or of an array of strings. */
const JSON_START = /\{\s*"[^"\n]*"\s*:|(?<=^|[\n=])\s*\[\s*"/;

export function checkJson({ findings }: Shell, words: readonly Word[]): void {
  for (const word of words) {
    const start = word.text.search(JSON_START);
    const end = Math.max(word.text.lastIndexOf('}'), word.text.lastIndexOf(']'));
    if (start >= 0) findings.mayRun([slice(word, start, end > start ? end : undefined)], JSON_TEXT);
  }
}
