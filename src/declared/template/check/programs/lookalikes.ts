import { LIMIT_IT } from '../sink.ts';
import { tracesIn, type Word } from '../word.ts';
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

const NAMED_AS_CODE = /^((shell|remote|run)_?)?(cmd|command|sql|script)(_?line)?s?$/i;
/** A program or a subcommand such as `psexec.py`, `run` or `cmd.run`. */
const NAMED_AS_RUNNER = /exec(ute|\.py)?$|(^|[-_.])(run|eval|launch|spawn)(-task)?$/;

/** The author's own name for a parameter may be all that says what it holds. */
const isNamedAsCode = (word: Word) =>
  tracesIn(word).some(({ placeholder }) => NAMED_AS_CODE.test(placeholder.parameter.name));

/** The operands of a program or subcommand that is named for running things, up to a `--`. */
export function operandsOfRunner(program: string, args: readonly Word[]): Word[] {
  // What it runs is a language model, which takes any text.
  if (program === 'ollama') return [];
  const own = args.map(({ text }) => text);
  const verb = [program, ...own].findIndex((text) => !text.startsWith('-') && NAMED_AS_RUNNER.test(text));
  const end = own.includes('--') ? own.indexOf('--') : own.length;
  const isOperand = (at: number) => !own[at]?.startsWith('-') && (at === verb || !/^-[^=]+$/.test(own[at - 1] ?? ''));
  return verb < 0 ? [] : args.filter((_, at) => at >= verb && at < end && isOperand(at));
}

/**
 * What a program that is not known may well run: text that looks like a command line or a query with a value in it,
 * and whatever follows a subcommand named `shell`. Unless its options are known, so are the value of `-c` or `-e`, and
 * a parameter with a name such as `command`.
 */
export function lookalikes(program: string, args: readonly Word[], input: Word, knowsOptions: boolean): CodeUse {
  const shell = args.findIndex(({ text }) => text === 'shell');
  const isInline = ({ text }: Word, at: number) => /^-[ce]$/.test(args[at - 1]?.text ?? '') && !/^\w+=/.test(text);
  return {
    place: `what looks like a command or a query for ${program}`,
    safeForm: `${LIMIT_IT}, or give it an argument of its own`,
    code: args.filter(
      (arg, at) =>
        looksLikeCode(arg) ||
        (!knowsOptions && isNamedAsCode(arg)) ||
        (shell >= 0 && at > shell) ||
        (!knowsOptions && isInline(arg, at)),
    ),
    language: [...args, input].some(({ text }) => LOOKS_LIKE_SQL.test(text)) ? 'sql' : undefined,
    runsInput: shell >= 0 || looksLikeCode(input),
    isDoubt: true,
  };
}
