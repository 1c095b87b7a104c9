import { readFile } from '../bash/redirects.ts';
import { isReadable, runInChild, unreadable } from '../bash/scripts.ts';
import { exported, namedIn, read } from '../bash/variables.ts';
import { LIMIT_IT } from '../findings.ts';
import type { Shell } from '../shell.ts';
import { concat, EMPTY, type Word } from '../word.ts';
import { INTERPRETER_RULES } from './interpreters.ts';
import { commandOptions, LANGUAGE_RULES } from './languages.ts';
import { outputFiles, splitAtEnd } from './options.ts';
import { followOwnFile } from './own-scripts.ts';
import { isPlain } from './plain.ts';
import { guardRemotePaths } from './remote-paths.ts';
import { SHELL_RULES, SHELLS } from './shells.ts';
import type { CodeUse } from './use.ts';

const RULES = [...SHELL_RULES, ...INTERPRETER_RULES, ...LANGUAGE_RULES];

const ruleFor = (program: string) => RULES.find(([pattern]) => pattern.test(program))?.[1];

export const takesCode = (program: string) => ruleFor(program) !== undefined;

interface CodeRun {
  /** What the shell scripts among the code print. */
  readonly output?: Word;
  /** The arguments that went to a script which was read, so that the script decides whether they may be options. */
  readonly followed: readonly Word[];
}

export function checkUse(shell: Shell, program: string, args: readonly Word[], use: CodeUse): CodeRun {
  const { findings, input } = shell;
  const { code, files = [], positional, evaluator, isDoubt } = use;
  const runsInput = use.runsInput && !args.some(({ text }) => text === '--version');
  const texts = [...code, ...files.map((file) => readFile(shell, file)), ...(runsInput ? [input] : [])];
  if (isDoubt) findings.mayRun([...files, ...texts], use);
  else findings.runs([...files, ...texts], use);

  if (isDoubt) {
    // The check does not read these languages, so a file that such code names may be run too, as by `.read q.sql`.
    const naming = runsInput ? [...args, ...texts] : texts;
    findings.mayRun(shell.files.namedIn(naming), use);
  }
  if (evaluator && texts.some(({ text }) => evaluator(text))) {
    const sink = { place: `code for ${program} that runs commands or evaluates text`, safeForm: LIMIT_IT };
    const written = args.map(({ text }) => shell.files.read(text));
    findings.mayRun([...args, ...written, input, ...namedIn(shell, texts)], sink);
  }
  if (!positional || texts.length === 0) return { followed: [] };

  for (const file of files) followOwnFile(shell, file, positional.slice(1));

  const script = concat(texts, ' ');
  const isRead = isReadable(script) && script.text.trim() !== '';
  if (!isRead) findings.exposes(splitAtEnd('', positional).exposed, program);
  if (code.length > 0 && !isRead) {
    findings.mayRun([...positional, input, ...exported(shell, () => true)], unreadable(program));
  }
  const output = shell.reading(runsInput ? EMPTY : input, () => runInChild(shell, script, positional));
  return isRead ? { output, followed: positional } : { followed: [] };
}

/** make expands its variables, where `$(shell …)` runs a command, and pastes them into shell code. */
function checkMake(shell: Shell, args: readonly Word[]): void {
  shell.findings.guard('make', args);
  // A recipe can read the environment safely, as "$$NAME", so such a value draws a warning and is not refused.
  const environment = exported(shell, () => true);
  shell.findings.mayRun(environment, { place: "make's environment, and so a recipe", safeForm: LIMIT_IT });
}

/** Checks every place where a program is known to take code. */
export function checkCode(shell: Shell, program: string, args: readonly Word[], ownArgs: readonly Word[]): CodeRun {
  if (SHELLS.test(program) && args.some(({ text }) => /^-[a-z]*i[a-z]*$/.test(text))) {
    const startup = ['ENV', 'PS0', 'PS1', 'PS2', 'MAILPATH'].flatMap((name) => read(shell, name).flat());
    shell.findings.runs(startup, { place: 'a variable that an interactive shell expands', safeForm: LIMIT_IT });
  }
  if (/^g?make$/.test(program)) checkMake(shell, args);
  guardRemotePaths(shell.findings, program, args);
  if (!isPlain(program)) shell.findings.guard('outputFile', outputFiles(ownArgs));
  const uses = [ruleFor(program)?.(args, program) ?? [], commandOptions(ownArgs, program)].flat();
  const runs = uses.map((use) => checkUse(shell, program, args, use));
  return { output: runs.find(({ output }) => output)?.output, followed: runs.flatMap(({ followed }) => followed) };
}
