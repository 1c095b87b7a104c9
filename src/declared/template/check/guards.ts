// The part of the check that runs at each call. Where only some values would do harm, the command loads, and those
// values are refused.

import type { ParameterConfig } from '../../../config/types.ts';
import { UserError } from '../../../support/errors.ts';
import type { Values } from '../variables.ts';
import { isFreeText, mayLead } from './trust.ts';
import { type Trace, tracesIn, type Word } from './word.ts';

export interface Guard {
  readonly against: 'option' | 'echo' | keyof typeof SECOND_EXPANSIONS;
  readonly word: Word;
}

interface SecondExpansion {
  /** Its match, or its group if it has one, is what a refusal names. */
  readonly special: RegExp;
  /** Replaces `special` for a value that the script cuts, so that any piece of it may come first. */
  readonly whenCut?: RegExp;
  readonly why: string;
}

const REMOTE_SHELL = 'older rsync and scp give to the remote shell. The config can allow it with "rsync -s"';

/** Places that read their text again, with the characters that they would act on. */
const SECOND_EXPANSIONS = {
  redirect: { special: /[$`\\'"(){}*?[~]/, why: 'bash would expand after ">&". The config can write "&>" instead' },
  make: { special: /[$`;&|<>\n]/, why: 'make would expand, or paste into the shell code of a recipe' },
  remotePath: { special: /[$`;&|<>\n]/, why: REMOTE_SHELL },
  hostAndPath: { special: /^[^:]*:[^$`;&|<>\n]*([$`;&|<>\n])/, why: REMOTE_SHELL },
  outputFile: {
    special: /^\s*(\||%pipe%)/,
    whenCut: /\||%pipe%/,
    why: 'some programs take for the start of a command to write to',
  },
};

/** A dash at the start of a later piece. `read` and xargs drop the blanks, backslashes and quotes before it. */
const LATER_DASH = { lines: /\n[\s\\'"]*-/, words: /\s[\\'"]*-/ };

function refuseDash(parameter: ParameterConfig, how: string): void {
  if (mayLead(parameter)) return;
  throw new UserError(
    `"${parameter.name}" ${how}, so the program would take it for an option. Send another value; for a file, start ` +
      'with "./". The config can allow it with "--" before the placeholder, or with "allowLeadingDash: true".',
  );
}

function checkStart({ placeholder: { parameter }, leads, cut }: Trace, value: string): void {
  if ([parameter.default].flat().includes(value)) return;
  if (leads && (cut ? /^[\s\\'"]*-/ : /^-/).test(value)) refuseDash(parameter, 'starts with "-"');
  if (cut && cut !== 'anywhere' && LATER_DASH[cut].test(value)) {
    refuseDash(parameter, `has a ${cut === 'lines' ? 'line' : 'word'} that starts with "-"`);
  }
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

/** Throws if a call's values would become an option, or be expanded again. */
export function applyGuards(guards: readonly Guard[], values: Values): void {
  for (const { against, word } of guards) {
    if (against === 'option') {
      checkOption(word, values);
      continue;
    }
    for (const { placeholder, cut } of tracesIn(word)) {
      const { parameter } = placeholder;
      const value = values.get(placeholder) ?? '';
      if (against === 'echo') {
        if (/^-[neE]+$/.test(value)) checkOption(word, values);
        continue;
      }
      const { special, whenCut = special, why }: SecondExpansion = SECOND_EXPANSIONS[against];
      const found = (cut ? whenCut : special).exec(value)?.at(-1);
      if (found && isFreeText(parameter) && !parameter.allowCode) {
        throw new UserError(`"${parameter.name}" holds ${JSON.stringify(found)}, which ${why}. Send another value.`);
      }
    }
  }
}
