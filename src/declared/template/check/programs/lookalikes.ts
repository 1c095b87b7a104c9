import { LIMIT_IT } from '../sink.ts';
import type { Word } from '../word.ts';
import { looksLikeJson } from './documents.ts';
import type { CodeUse } from './use.ts';

const LOOKS_LIKE_SQL = /^(--?[\w-]+=)?\s*(select\s.*\sfrom|insert\s+into|update\s.*\sset|delete\s+from)\s/is;

const LOOKS_LIKE_CODE = [
  // A program's name, then arguments.
  /^(--?[\w-]+=)?\s*[a-z_./][\w./+-]*\s/,
  /^(--?[\w-]+=)?\s*(SELECT|INSERT|UPDATE|DELETE|CREATE|DROP|ALTER|GRANT|WITH|SHOW|RUN)\s/m,
  /\s(\||&&)\s|;\s|\$\(/,
  // An LDAP filter.
  /\(\w+[~<>]?=[^()]*\0/,
  // A call with the value among its arguments.
  /\w\([^()]*\0/,
];

const looksLikeCode = (word: Word) =>
  !looksLikeJson(word) && LOOKS_LIKE_CODE.some((pattern) => pattern.test(word.text));

/**
 * What a program that is not known may well run: text that looks like a command line or a query with a value in it,
 * and whatever follows a subcommand named `shell`. Unless its options are known, so is the value of `-c` or `-e`.
 */
export function lookalikes(program: string, args: readonly Word[], input: Word, knowsOptions: boolean): CodeUse {
  const shell = args.findIndex(({ text }) => text === 'shell');
  const isInline = ({ text }: Word, at: number) => /^-[ce]$/.test(args[at - 1]?.text ?? '') && !/^\w+=/.test(text);
  return {
    place: `what looks like a command or a query for ${program}`,
    safeForm: `${LIMIT_IT}, or give it an argument of its own`,
    code: args.filter(
      (arg, at) => looksLikeCode(arg) || (shell >= 0 && at > shell) || (!knowsOptions && isInline(arg, at)),
    ),
    language: [...args, input].some(({ text }) => LOOKS_LIKE_SQL.test(text)) ? 'sql' : undefined,
    runsInput: shell >= 0 || looksLikeCode(input),
    isDoubt: true,
  };
}
