// One command, once its words are expanded: a builtin, a wrapper around another command, or a program.

import { BUILT_IN } from '../../bash.ts';
import { GAP } from '../../words.ts';
import { BUILTINS } from '../bash/builtins.ts';
import { anyOutput, doubted, opaque } from '../changes.ts';
import type { Shell } from '../shell.ts';
import { LIMIT_IT, STARTS } from '../sink.ts';
import { concat, EMPTY, fixed, tracesIn, type Word } from '../word.ts';
import { checkCode, takesCode } from './code.ts';
import { getopt, programOf, valuesFor } from './getopt.ts';
import { CONTAINER_TOOLS } from './launchers.ts';
import { splitAtEnd } from './options.ts';
import { outputOf } from './output.ts';
import { followOwnProgram } from './own-scripts.ts';
import { isPlain } from './plain.ts';
import { guessCommands, passEnvironment } from './unknown.ts';
import { findCommands, unwrap, type Wrapped, xargsCommand } from './wrappers.ts';

function runWrapped(shell: Shell, program: string, wrapped: Wrapped): Word {
  const { own, command } = wrapped;
  // runuser takes options from anywhere before a `--`.
  shell.findings.exposes(splitAtEnd(program, program === 'runuser' ? [...own, ...command] : own).exposed);
  if (program === 'command' || program === 'builtin') return shell.invoke(command);
  return shell.subshell(() => {
    passEnvironment(shell, own);
    if (program !== 'xargs') return shell.invoke(command);
    const files = valuesFor(getopt(own, ['a', 'arg-file'], true), ['a', 'arg-file']);
    const input = concat([
      shell.input,
      ...files.flatMap((file) => [opaque(doubted(file)), shell.files.read(file.text)]),
    ]);
    shell.findings.usesPaths([input]);
    return shell.reading(EMPTY, () => shell.invoke(xargsCommand(wrapped, input)));
  });
}

function runProgram(shell: Shell, name: Word, program: string, args: readonly Word[]): Word {
  const builtin = /^(\/usr)?(\/bin\/)?[^/]+$/.test(name.text) ? BUILTINS.get(program) : undefined;
  const isProcess = shell.sources.isList || name.text.includes('/') || !(builtin || BUILT_IN.has(program));
  if (isProcess) shell.findings.shows(args, program);
  if (builtin) return builtin(shell, args, program) ?? EMPTY;
  const wrapped = unwrap(program, args);
  const { output, followed, data } = checkCode(shell, program, args, wrapped?.own ?? args);
  if (wrapped && (wrapped.command.length > 0 || program === 'xargs')) {
    return anyOutput([output ?? EMPTY, runWrapped(shell, program, wrapped)]);
  }

  const isFollowed = new Set(followed);
  const rest = args.filter((arg) => !isFollowed.has(arg));
  shell.findings.exposes(splitAtEnd(program, rest).exposed);
  if (output) return output;
  const isKnown = isPlain(program) || takesCode(program) || CONTAINER_TOOLS.test(program);
  if (!isKnown) followOwnProgram(shell, name, args);
  const inner =
    program === 'find'
      ? findCommands(args, shell.files.listed).map((words) => shell.subshell(() => shell.invoke(words)))
      : guessCommands(shell, program, args, data);
  return anyOutput([outputOf(shell, name, program, args), ...inner]);
}

/** The programs that a command's name may stand for: itself, or each choice of an `enum`. None, if that is not known. */
function candidates(shell: Shell, name: Word, args: readonly Word[]): string[] {
  const program = programOf(name);
  if (shell.aliases.has(program)) return [];
  if (!program.includes(GAP)) return [program];
  const choices = tracesIn(name).flatMap(({ placeholder }) => placeholder.parameter.enum ?? []);
  const firstWords = choices.map((choice) => String(choice).split(/\s/)[0] ?? '');
  const known = firstWords.map((choice) => programOf(fixed(program.replace(GAP, () => choice))));
  return program === GAP && known.length === 0 && args[0]?.text === '-c' ? ['sh'] : known;
}

export function invoke(shell: Shell, [name, ...args]: readonly Word[]): Word {
  if (!name) return EMPTY;
  const { findings } = shell;
  const safeForm = 'List the programs allowed in "enum"';
  findings.runs([name], { place: "the command's name", safeForm, start: STARTS.program });
  findings.usesPaths([name]);
  if (name.text.includes('/')) {
    const sink = { place: 'a file that the command runs', safeForm: LIMIT_IT, start: STARTS.job };
    findings.mayRun([shell.files.read(name.text)], sink);
  }
  const programs = candidates(shell, name, args);
  if (programs.length === 0) {
    const sink = {
      place: 'a program whose name is not fixed',
      safeForm: 'Write its name out, or list the names in "enum"',
    };
    findings.mayRun([...args, shell.input], sink);
    return runProgram(shell, name, 'a program', args);
  }
  return shell.anyOf(programs, (program) => runProgram(shell, name, program, args));
}
