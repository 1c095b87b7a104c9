// JSON, YAML, XML and the parts of an HTTP request are parsed by whatever gets them, so a value could add fields of its own.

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

const MAX_CONTEXT = 500;

export const looksLikeJson = ({ text }: Word) => text.search(JSON_START) === 0;

/** Each hole of a word as a word of its own, if `isAt` holds for the text before and after it. */
export function holesWhere(word: Word, isAt: (before: string, after: string) => boolean): Word[] {
  const { text } = word;
  return [...text.matchAll(/\0/g)]
    .filter(({ index }) =>
      isAt(text.slice(Math.max(0, index - MAX_CONTEXT), index), text.slice(index + 1, index + MAX_CONTEXT)),
    )
    .map(({ index }) => slice(word, index, index + 1));
}

/** A closing tag, or one that closes itself. A lone `<name>` is as likely to be part of a usage message. */
const XML_END = /<\/[\w:.\0-]+>|<[\w:.-]+\s[^<>]*\/>/;

function guardXml({ findings }: Shell, word: Word): void {
  if (!XML_END.test(word.text)) return;
  const xml = slice(word, word.text.indexOf('<'), word.text.lastIndexOf('>'));
  findings.guard('xmlText', [xml]);
  findings.guard(
    'xmlTag',
    holesWhere(xml, (before) => before.lastIndexOf('<') > before.lastIndexOf('>')),
  );
}

/** Finds JSON and XML by their look, whatever gets them. */
export function checkDocuments(shell: Shell, words: readonly Word[]): void {
  const { findings } = shell;
  for (const word of words) {
    guardXml(shell, word);
    const start = word.text.search(JSON_START);
    const end = Math.max(word.text.lastIndexOf('}'), word.text.lastIndexOf(']'));
    if (start >= 0) findings.mayRun([slice(word, start, end > start ? end : undefined)], JSON_TEXT);
  }
}

/** JSON is YAML too, so the safe form is the same. */
export function checkYaml({ findings }: Shell, input: Word): void {
  if (/^[\w-]+:\s/m.test(input.text)) findings.mayRun([input], { ...JSON_TEXT, place: 'text that is read as YAML' });
}

function guardFormData({ findings }: Shell, args: readonly Word[]): void {
  const options = names('d data data-ascii data-binary json');
  for (const body of valuesFor(getopt(args, options, true), options).map(bare)) {
    if (body.text.startsWith(GAP)) findings.guard('upload', [body]);
    else if (/^[\w.[\]-]+=/.test(body.text)) findings.guard('formField', [body]);
  }
}

/** Keeps a value in its own header, or its own part of the URL. */
export function guardRequest(shell: Shell, program: string, args: readonly Word[]): void {
  const { findings } = shell;
  if (program === 'curl') guardFormData(shell, args);
  const headers = names('H header');
  findings.guard('header', valuesFor(getopt(args, headers, true), headers));
  const expandsUrls = program === 'curl' && !args.some(({ text }) => /^(-[a-zA-Z]*g[a-zA-Z]*|--globoff)$/.test(text));
  for (const url of args.filter(({ text }) => /^(https?:\/\/|\0[\w.:-]*\/|[\w.-]+(:\d+)?\/)/.test(text))) {
    findings.guard(
      'queryField',
      holesWhere(url, (before) => /[?&][^=&?]+=[^&]*$/.test(before)),
    );
    if (!url.text.startsWith('http')) continue;
    const isInPath = (before: string) => /^https?:\/\/[^/]*\/[^?]*$/.test(before);
    findings.guard(
      'urlPath',
      holesWhere(url, (before, after) => isInPath(before) && after.startsWith('/')),
    );
    if (expandsUrls) findings.guard('urlRange', holesWhere(url, isInPath));
  }
}
