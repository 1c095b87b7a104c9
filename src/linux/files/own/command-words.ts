// A rough reading of a command, good enough to tell which programs and files it names. It may see too much, as in a
// here-document, which only makes its users more careful.
import { basename } from 'node:path';

const TOKEN = /#[^\n]*|(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s"'`;|&()<>\\])+|[\n;|&()`]/gs;
const QUOTED = /"((?:\\.|[^"\\])*)"|'([^']*)'|\\(.)/gs;
const SEPARATOR = /^[\n;|&()`]$/;
const SUBSTITUTION = /(?<=\$\()[^)]*/g;
const MAX_NESTING = 3;

const isShell = (word: string): boolean => /^(ba|da|z|k|a)?sh$/.test(basename(word));

function split(script: string): string[][] {
  const commands: string[][] = [[]];
  for (const token of script.replaceAll('\\\n', '').match(TOKEN) ?? []) {
    if (SEPARATOR.test(token)) commands.push([]);
    else if (!token.startsWith('#')) commands.at(-1)?.push(token.replace(QUOTED, '$1$2$3'));
  }
  return commands.filter((words) => words.length > 0);
}

/** The scripts that stand inside a command's words: that of `sh -c`, and a substitution between quotes. */
function nestedScripts(words: readonly string[]): string[] {
  const runsShell = words.some(isShell);
  return words.flatMap((word, at) =>
    runsShell && /^-\w*c$/.test(words[at - 1] ?? '') ? word : (word.match(SUBSTITUTION) ?? []),
  );
}

/** Each simple command as its words, without their quotes. */
export function simpleCommands(command: string | readonly string[], depth = 0): (readonly string[])[] {
  const commands = typeof command === 'string' ? split(command) : [command];
  if (depth === MAX_NESTING) return commands;
  return commands.flatMap((words) => [
    words,
    ...nestedScripts(words).flatMap((script) => simpleCommands(script, depth + 1)),
  ]);
}
