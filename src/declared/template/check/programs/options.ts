// Which arguments a program would take for options, were they to start with a dash.

import { GAP } from '../../words.ts';
import type { Word } from '../word.ts';
import { byName, getopt, names } from './getopt.ts';

/** Options that always take the next argument as their value, whatever it starts with. */
const VALUED = byName({
  'grep egrep fgrep zgrep': 'e f m A B C regexp file max-count include exclude exclude-dir',
  rg: 'e f g m t A B C regexp glob',
  'awk gawk mawk': 'F v',
  curl: 'A d e H m o u w X data data-raw data-binary data-urlencode header json url user-agent output',
  cut: 'b c d f delimiter fields',
  date: 'd r date reference',
  'head tail': 'c n bytes lines',
  journalctl: 'g p S t u U grep priority since until unit identifier',
  logger: 'p t priority tag',
  'mail mailx': 's',
  ps: 'o p u C',
  psql: 'd h p U v dbname host port username set variable',
  sort: 'k t key field-separator',
  stat: 'c format printf',
  systemctl: 'p t property type state',
  tar: 'C f directory file exclude',
  touch: 'd r t date reference',
  'git:commit git:tag': 'm F message file',
  'git:grep': 'e f',
  'git:log': 'n G S after author before grep since until',
});

const FIND_TESTS =
  /^-([acm](time|min|newer)|newer\w*|i?(name|path|regex|lname|wholename)|size|perm|user|group|[ug]id|links|type|printf|m(ax|in)depth)$/;

/** The arguments that are the value of an option, and so cannot be one. */
function valuesOfOptions(program: string, args: readonly Word[]): Word[] {
  const textAt = (at: number) => args[at]?.text ?? '';
  if (program === 'jq') {
    const isPair = (at: number) => /^--(arg|argjson|rawfile|slurpfile)$/.test(textAt(at));
    return args.filter((_, at) => isPair(at - 1) || (isPair(at - 2) && !args[at - 1]?.spreads));
  }
  if (program === 'find') {
    // In a command for -exec, a value of `;` would end it, and what follows would be find's own again.
    const firstAction = args.findIndex(({ text }) => /^-(exec|ok)/.test(text));
    return args.slice(0, firstAction < 0 ? undefined : firstAction).filter((_, at) => FIND_TESTS.test(textAt(at - 1)));
  }
  const subcommand = program === 'git' ? `:${getopt(args, names('C c')).operands[0]?.text}` : '';
  const valued = names(VALUED.get(program + subcommand) ?? '');
  const { given } = getopt(args, valued, true);
  return given.flatMap(({ name, value }) => (value && valued.includes(name) ? value : []));
}

/** Splits a program's arguments at its `--`: those before it that could be options, and all that follow it. */
export function splitAtEnd(program: string, args: readonly Word[]): { exposed: Word[]; operands: Word[] } {
  const values = new Set(valuesOfOptions(program, args).filter(({ spreads }) => !spreads));
  const endsOptions = ({ text }: Word) => text === '--' || (program === 'git' && text === '--end-of-options');
  const end = program === 'find' ? -1 : args.findIndex((arg) => endsOptions(arg) && !values.has(arg));
  return {
    exposed: args.slice(0, end < 0 ? undefined : end).filter((arg) => !values.has(arg)),
    operands: end < 0 ? [] : args.slice(end + 1),
  };
}

/** The arguments that by custom name a file to write to. For psql, gs and others, `|command` there runs the command. */
export function outputFiles(args: readonly Word[]): Word[] {
  const isOption = (text = '') => /^(-[a-zA-Z]*o|--?s?out(put)?(-?file)?)$/i.test(text);
  // The value may follow as an argument of its own, after "=", or directly, as in `-ofile`.
  return args.filter(
    ({ text }, at) => isOption(args[at - 1]?.text) || isOption(text.split('=')[0]) || isOption(text.split(GAP)[0]),
  );
}
