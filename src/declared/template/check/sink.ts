// Places where text is parsed, and what a value must be like to mean nothing there.

import { GAP } from '../words.ts';
import type { Trace } from './word.ts';

/** A place where text is run or parsed. */
export interface Sink {
  /** Completes "{{x}} is in …". */
  readonly place: string;
  /** What to write instead. `{{}}` stands for the placeholder. */
  readonly safeForm: string;
  /** `code` is any other language. With none, the text is taken for a command line of unknown rules. */
  readonly language?: 'shell' | 'sql' | 'json' | 'sed' | 'code';
  /** Matches the text before a value where even a plain word would be run. */
  readonly start?: RegExp;
}

export const LIMIT_IT = 'Limit it with "enum", or with "type: word" or "type: integer"';

/** An option whose value is in the same argument. */
const ATTACHED = '(--[\\w-]+=|-[a-zA-Z])?';
const COMMAND_KEY =
  'command|cmd|exec|pager|editor|invoke|hook|helper|fsmonitor|askpass|program|driver|textconv|external|alias\\.|' +
  'clean|smudge|(upload|receive)pack|Dir::Bin|\\0';

/** Patterns for a sink's `start`. */
export const STARTS = {
  /** A name in one of the author's own folders can only choose among the programs there. */
  program: /^((\/usr(\/local)?)?\/s?bin\/)?$/,
  statement: new RegExp(`(^${ATTACHED}|;|\\\\!|\\.shell|\\.system)\\s*$`),
  line: new RegExp(`(^${ATTACHED}|[;\\n!])\\s*$`),
  /** The key of `key=value`, or the value of a key that names a command. */
  setting: new RegExp(`^${ATTACHED}([^=\\s]*(${COMMAND_KEY})[^=\\s]*[=\\s][\\s!]*)?$`, 'i'),
  /** The command in a line of a crontab, a unit file or a script. */
  job: /(^|\n)[ \t]*(((([\d*,/\0-]+ +){5}|@\w+ +)(root +)?)|Exec\w+=[-+@!]*)?$/,
};

/** The values that a guard lets through. */
export interface Plain {
  /** Completes "may hold only …". */
  readonly words: string;
  readonly pattern: RegExp;
  /** Every ordinary value passes, so `check` need not mention it. */
  readonly isWide?: boolean;
}

const alphabets = new Map<string, Plain>();

const MARKS = '_.,:/@+';
const MARKS_OF_A_NAME = '_.';

/** A dash may not start an option, nor a comment outside quotes. `_MCP_` would name another value's variable. */
function lettersAnd(marks: string): Plain {
  const isName = marks === MARKS_OF_A_NAME;
  const plain = alphabets.get(marks) ?? {
    words: `letters, digits and ${[...marks, '-'].join(' ')} (no space or quote, and no "-" first${isName ? ' or twice in a row' : ''})`,
    pattern: new RegExp(`^(?!-\\D|.*_MCP_${isName ? '|.*--' : ''})[\\p{L}\\p{M}\\p{N}${marks}-]*$`, 'u'),
  };
  alphabets.set(marks, plain);
  return plain;
}

const NUMBER: Plain = { words: 'a number', pattern: /^-?\d+(\.\d+)?$/ };
const LINE_NUMBERS: Plain = { words: 'line numbers', pattern: /^\d+(,\d+)?$/ };
const ONE_LINE: Plain = { words: 'one line', pattern: /^[^\n]*$/, isWide: true };
/** `printf %q` writes a control character in `$'…'`, where a shell other than bash ends the text at a quote. */
const QUOTABLE: Plain = {
  words: 'text that has no quote beside a control character',
  pattern: /^([^']*|\P{C}*)$/u,
  isWide: true,
};

/** Where a hole stands in a text. */
export interface Position {
  /** The end of the text before it. */
  readonly before: string;
  readonly isQuoted: boolean;
}

const MAX_LOOK_BACK = 200;
/** Holes and quotes, and the text in which a quote does not count: an escape, or a line that is a comment. */
const TOKENS = /\\[\\"]|['"\0]|^[ \t]*# [^\n\0]*/gm;
const SQL_TOKENS = /['"\0]|(^|;)[ \t]*--\s[^\n\0]*/gm;

/** The position of each hole in a word's text. */
export function positionsIn(text: string, { language }: Sink): Position[] {
  const positions: Position[] = [];
  let quote: string | undefined;
  for (const { 0: found, index } of text.matchAll(language === 'sql' ? SQL_TOKENS : TOKENS)) {
    if (found === GAP) {
      const before = index > MAX_LOOK_BACK ? `…${text.slice(index - MAX_LOOK_BACK, index)}` : text.slice(0, index);
      positions.push({ before, isQuoted: quote !== undefined });
    } else if (found === quote) quote = undefined;
    else if (found.length === 1) quote ??= found;
  }
  return positions;
}

/** Whether the value is escaped in the way that this place calls for. */
function isEscapedFor({ language }: Sink, { form }: Trace, { before, isQuoted }: Position): boolean {
  if (isQuoted || before.endsWith('\\')) return false;
  return (language === 'json' && form === 'json') || (language === 'shell' && form === 'shellQuoted');
}

function plainInSed({ before }: Position): Plain {
  const isAtCommand = new RegExp(`(^${ATTACHED}|[;{\\n])[\\s\\d,$!\\0]*$`).test(before);
  const isAfterCommand = /(^|[;{\n])\s*(\/[^/]*\/|[\d,$\0]*s([^\w\s])((?!\3).)*\3((?!\3).)*\3\w*)$/.test(before);
  if (isAtCommand || isAfterCommand) return LINE_NUMBERS;
  const delimiters = [...before.matchAll(/(?:^|[;{\s\d$\0/])[sy]([^\w\s])|(?:^|[;{,\s])(\/)/g)];
  const isDelimiter = (mark: string) => delimiters.some(([, first, second]) => (first ?? second) === mark);
  return lettersAnd([...MARKS].filter((mark) => !isDelimiter(mark)).join(''));
}

/** What a value must be to stay data at this position. Nothing, if any value does. */
export function plainAt(sink: Sink, trace: Trace, position: Position): Plain | undefined {
  const { language } = sink;
  if (trace.form === 'laterLines') return ONE_LINE;
  if (isEscapedFor(sink, trace, position)) return language === 'shell' ? QUOTABLE : undefined;
  if (language === 'sed') return plainInSed(position);
  if (position.isQuoted || language === undefined || language === 'shell') return lettersAnd(MARKS);
  // A word here would name a column, and `where id = id` holds for every row.
  const isCompared = language === 'sql' && /([=<>]|\bin\s*\([\0\s,]*)\s*$/i.test(position.before);
  return isCompared ? NUMBER : lettersAnd(MARKS_OF_A_NAME);
}
