import type { Option } from 'commander';
import { didYouMean } from '../support/nearest.ts';
import { UsageError } from './exit.ts';

/** What follows `tool NAME`. Only the tool's schema can tell which of these words are values. */
export interface ToolWords {
  /** The tool's words, in runs that our own flags split. */
  readonly runs: readonly (readonly string[])[];
  /** The flags after the name that were taken as ours. */
  readonly taken: readonly string[];
}

const TARGETS = ['config', 'server', 'command'];

export function parseFlag(word: string): { name: string; value?: string } | undefined {
  const [, name, value] = /^--?([A-Za-z_][^=\s]*)(?:=(.*))?$/s.exec(word) ?? [];
  return name === undefined ? undefined : { name, value };
}

/** Go's spellings of a boolean. */
export function parseBoolean(text: string): boolean | undefined {
  if (/^(1|t|true)$/i.test(text)) return true;
  return /^(0|f|false)$/i.test(text) ? false : undefined;
}

function switchWord(name: string, value = 'true'): string {
  const on = parseBoolean(value);
  if (on === undefined) throw new UsageError(`--${name} takes true or false, not ${JSON.stringify(value)}.`);
  return on ? `--${name}` : `--no-${name}`;
}

function unknownFlag(name: string, options: readonly Option[]): UsageError {
  const known = options.flatMap(({ long, hidden }) => (long && !hidden ? [long] : []));
  return new UsageError(`There is no flag --${name}.${didYouMean(name, known)}\nRun "sysgate --help" for the flags.`);
}

/**
 * Rewrites a Go-style command line (one dash, `-flag=true`, flags before the command) as commander expects it,
 * and sets a tool's parameters aside. `otherOptions` are never taken from a tool, which may have a parameter of that name.
 */
export function readCommandLine(
  words: readonly string[],
  options: readonly Option[],
  otherOptions: readonly Option[] = [],
) {
  const queue = [...words];
  const operands: string[] = [];
  const flags: string[] = [];
  const seenBeforeName = new Set<string>();
  const runs: string[][] = [[]];
  const taken: string[] = [];
  let flagsEnded = false;

  // A parameter named "command" must never start a program here, nor one named "server" redirect a call and its token.
  const isToolsOwn = (name: string) =>
    name === 'command' ||
    name === 'version' ||
    seenBeforeName.has(name) ||
    (TARGETS.includes(name) && TARGETS.some((target) => seenBeforeName.has(target)));

  for (let word = queue.shift(); word !== undefined; word = queue.shift()) {
    if (word === '--' && !flagsEnded) {
      flagsEnded = true;
      runs.push([]);
      continue;
    }
    const afterName = operands[0] === 'tool' && operands.length === 2;
    const flag = flagsEnded ? undefined : parseFlag(word);
    const known = afterName ? options : [...options, ...otherOptions];
    const option = flag && known.find(({ long, short }) => long === `--${flag.name}` || short === word);

    if (!flag || !option || (afterName && isToolsOwn(flag.name))) {
      if (afterName) runs.at(-1)?.push(word);
      else if (flag) throw unknownFlag(flag.name, known);
      else operands.push(word);
      continue;
    }
    if (afterName) {
      taken.push(flag.name);
      runs.push([]);
    } else seenBeforeName.add(flag.name);

    if (option.required) {
      const value = flag.value ?? queue.shift();
      if (value === undefined) throw new UsageError(`${option.long} needs a value: ${option.flags}.`);
      flags.push(`${option.long}=${value}`);
    } else flags.push(switchWord(option.long?.slice(2) ?? flag.name, flag.value));
  }

  const [command, ...rest] = operands;
  const toolWords: ToolWords = { runs, taken };
  return { command, argv: [...flags, ...(rest.length > 0 ? ['--', ...rest] : [])], operands: rest, toolWords };
}
