// JSON, YAML and form data are parsed by whatever gets them, so a value could add fields of its own.

import { GAP } from '../../words.ts';
import type { Shell } from '../shell.ts';
import type { Sink } from '../sink.ts';
import { slice, type Word } from '../word.ts';
import { bare, getopt, names, valuesFor } from './getopt.ts';

const JSON_TEXT: Sink = {
  place: 'text that is read as JSON',
  safeForm: 'Write {{json}}, with no quotes of JSON around it, to pass any text',
  language: 'json',
};

/** The start of an object with a key, or of an array of strings. */
const JSON_START = /\{\s*"[^"\n]*"\s*:|(?<=^|[\n=])\s*\[\s*"/;

export const looksLikeJson = ({ text }: Word) => text.search(JSON_START) === 0;

export function checkJson({ findings }: Shell, words: readonly Word[]): void {
  for (const word of words) {
    const start = word.text.search(JSON_START);
    const end = Math.max(word.text.lastIndexOf('}'), word.text.lastIndexOf(']'));
    if (start >= 0) findings.mayRun([slice(word, start, end > start ? end : undefined)], JSON_TEXT);
  }
}

/** JSON is YAML too, so the safe form is the same. */
export function checkYaml({ findings }: Shell, input: Word): void {
  if (/^[\w-]+:\s/m.test(input.text)) findings.mayRun([input], { ...JSON_TEXT, place: 'text that is read as YAML' });
}

export function guardFormData({ findings }: Shell, args: readonly Word[]): void {
  const options = names('d data data-ascii data-binary json');
  for (const body of valuesFor(getopt(args, options, true), options).map(bare)) {
    if (body.text.startsWith(GAP)) findings.guard('upload', [body]);
    else if (/^[\w.[\]-]+=/.test(body.text)) findings.guard('formField', [body]);
  }
}
