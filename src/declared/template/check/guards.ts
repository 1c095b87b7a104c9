// The part of the check that runs at each call. Where only some values would do harm, the command loads, and those
// values are refused.

import { SECRET_MASK } from '../../../catalog/arguments.ts';
import type { ParameterConfig } from '../../../config/types.ts';
import { UserError } from '../../../support/errors.ts';
import type { Values } from '../variables.ts';
import { checkPath, type PathGuard } from './paths.ts';
import type { Plain, Sink } from './sink.ts';
import { isClosed, isFreeText, mayLead } from './trust.ts';
import { type Trace, tracesIn, type Word } from './word.ts';

export interface WordGuard {
  readonly against: 'option' | 'echo' | 'everything' | 'secondSign' | keyof typeof SECOND_EXPANSIONS;
  readonly word: Word;
}

/** Only a plain value may go where text might be parsed. */
export interface PlainGuard {
  readonly against: 'parsing';
  readonly trace: Trace;
  readonly sink: Sink;
  readonly plain: Plain;
}

export type Guard = WordGuard | PlainGuard | PathGuard;

export function safeFormOf({ trace, sink }: PlainGuard): string {
  const { written, parameter } = trace.placeholder;
  const tag = written.startsWith('{{') ? written : `"$${written}"`;
  return sink.safeForm.replaceAll('{{}}', () => tag).replaceAll('{{json}}', `{{json ${parameter.name}}}`);
}

function checkPlain(guard: PlainGuard, values: Values): void {
  const { trace, sink, plain } = guard;
  const { parameter } = trace.placeholder;
  const value = values.asSent(trace.placeholder);
  if (value === undefined || plain.pattern.test(value)) return;
  // The mask stands for a secret in a preview.
  if ([parameter.default].flat().includes(value) || (parameter.secret && value === SECRET_MASK)) return;
  throw new UserError(
    `"${parameter.name}" may hold only ${plain.words}, since it may reach ${sink.place}. Send another value. ` +
      `For the config's author: ${safeFormOf(guard)}; or set "allowCode: true" if any text is safe there.`,
  );
}

interface SecondExpansion {
  /** Its match, or its group if it has one, is what a refusal names. */
  readonly special: RegExp;
  /** Replaces `special` for a value that the script cuts, so that any piece of it may come first. */
  readonly whenCut?: RegExp;
  readonly why: string;
}

const REMOTE_SHELL = 'older rsync and scp give to the remote shell. The config can allow it with "rsync -s"';

const IN_XML = 'is markup in XML. The config can escape the value, and then allow it with "allowCode: true"';

/** Places that read their text again, with the characters that they would act on. */
const SECOND_EXPANSIONS = {
  redirect: { special: /[$`\\'"(){}*?[~]/, why: 'bash would expand after ">&". The config can write "&>" instead' },
  socket: { special: /^\/?dev\/(?:tcp|udp)\//, why: 'bash would take for a connection to another machine' },
  upload: { special: /^@/, why: 'curl would take for a file to send. The config can allow it with "--data-raw"' },
  formField: { special: /&/, why: 'would start another field. The config can allow it with "--data-urlencode"' },
  queryField: {
    special: /[&#]/,
    why: 'would end its field of the URL. The config can allow it with "curl -G --data-urlencode"',
  },
  urlPath: { special: /[?#]/, why: 'would cut off the rest of the path in the URL' },
  urlRange: { special: /[[{]/, why: 'curl would expand to several URLs. The config can allow it with "curl -g"' },
  header: { special: /[\r\n](?!$)/, why: 'would start another header' },
  xmlText: { special: /[<>]|&(?!#?\w+;)/, why: IN_XML },
  xmlTag: { special: /["']/, why: IN_XML },
  remotePath: { special: /[$`;&|<>\n]/, why: REMOTE_SHELL },
  hostAndPath: { special: /^[^:]*:[^$`;&|<>\n]*([$`;&|<>\n])/, why: REMOTE_SHELL },
  outputFile: {
    special: /^\s*(\||%pipe%)/,
    whenCut: /\||%pipe%/,
    why: 'some programs take for the start of a command to write to',
  },
};

/** A dash at the start of a later piece. `read` and xargs drop the blanks, backslashes and quotes before it. */
const LATER_DASH = {
  lines: { pattern: /\n[\s\\'"]*-/, how: 'has a line that starts with "-"' },
  words: { pattern: /\s[\\'"]*-/, how: 'has a word that starts with "-"' },
  marks: { pattern: /[^\p{L}\p{N}]-/u, how: 'has a part that starts with "-", and the command cuts it into parts' },
  anywhere: { pattern: /-/, how: 'holds a "-", which may come first once the command has cut or rewritten it' },
};

function refuseDash(parameter: ParameterConfig, how: string): void {
  if (mayLead(parameter)) return;
  throw new UserError(
    `"${parameter.name}" ${how}, so the program would take it for an option. Send another value; for a file, start ` +
      'with "./". The config can allow it with "--" before the placeholder, or with "allowLeadingDash: true".',
  );
}

function checkStart({ placeholder: { parameter }, leads, cut, form }: Trace, value: string): void {
  if ([parameter.default].flat().includes(value)) return;
  if (leads && (cut ? /^[\s\\'"]*-/ : /^-/).test(value)) refuseDash(parameter, 'starts with "-"');
  if (!cut || (parameter.allowCode && (cut === 'marks' || cut === 'anywhere'))) return;
  // A program that prints a part of what it was given does not start that part within a word.
  const { pattern, how } = LATER_DASH[form === 'opaque' && cut === 'anywhere' ? 'marks' : cut];
  if (pattern.test(value)) refuseDash(parameter, how);
}

function checkOption({ parts }: Word, values: Values): void {
  let emptyBefore: ParameterConfig | undefined;
  for (const part of parts) {
    if (part === '') continue;
    if (typeof part === 'string') {
      if (emptyBefore && part.startsWith('-')) {
        refuseDash(emptyBefore, 'is empty, which leaves a "-" at the start of its argument');
      }
      return;
    }
    for (const trace of part.traces) {
      const { parameter } = trace.placeholder;
      const value = values.get(trace.placeholder) ?? '';
      checkStart(trace, value);
      if (part.is === 'value' && value !== '') return;
      const endsPiece = trace.cut === 'words' && /\s$/.test(value);
      if (((part.is === 'value' && value === '') || endsPiece) && !mayLead(parameter)) emptyBefore = parameter;
    }
  }
}

function checkSelection(word: Word, values: Values): void {
  for (const { placeholder, form, isFilled } of tracesIn(word)) {
    const { parameter } = placeholder;
    const value = values.asSent(placeholder) ?? '';
    const isAuthorsChoice =
      value === parameter.default || (isClosed(parameter) && value !== '') || (isFilled && !value);
    if (isAuthorsChoice || form === 'opaque' || !/^[\s*%./]*$/.test(value)) continue;
    throw new UserError(
      `"${parameter.name}" is empty, absent or only a wildcard, so the command would act on everything. Name what it ` +
        'is to act on. The config can allow that with {{#if}} around the pattern, or with a "default".',
    );
  }
}

function checkSign(word: Word, values: Values): void {
  const negative = tracesIn(word).find(({ placeholder }) => values.get(placeholder)?.startsWith('-'));
  if (!negative) return;
  const { name } = negative.placeholder.parameter;
  throw new UserError(`"${name}" is negative, and follows a "+", so find would match every file. Send 0 or more.`);
}

function checkWord({ against, word }: WordGuard, values: Values): void {
  if (against === 'everything' || against === 'secondSign') {
    const check = against === 'everything' ? checkSelection : checkSign;
    check(word, values);
    return;
  }
  const textOf = ({ placeholder }: Trace) => values.get(placeholder) ?? '';
  if (against === 'option' || against === 'echo') {
    const isExposed = against === 'option' || tracesIn(word).some((trace) => /^-[neE]+$/.test(textOf(trace)));
    if (isExposed) checkOption(word, values);
    return;
  }
  const { special, whenCut = special, why }: SecondExpansion = SECOND_EXPANSIONS[against];
  for (const trace of tracesIn(word)) {
    const { parameter } = trace.placeholder;
    const found = (trace.cut ? whenCut : special).exec(textOf(trace))?.at(-1);
    if (found && isFreeText(parameter) && !parameter.allowCode) {
      throw new UserError(`"${parameter.name}" holds ${JSON.stringify(found)}, which ${why}. Send another value.`);
    }
  }
}

/** Throws if a call's values would become an option or code, or lead a path astray. */
export function applyGuards(guards: readonly Guard[], values: Values): void {
  for (const guard of guards) {
    if (guard.against === 'parsing') checkPlain(guard, values);
    else if (guard.against === 'path') checkPath(guard, values);
    else checkWord(guard, values);
  }
}
