import { readFile } from '../bash/redirects.ts';
import { isReadable, runInChild, unreadable } from '../bash/scripts.ts';
import { exported, namedIn, read } from '../bash/variables.ts';
import type { Shell } from '../shell.ts';
import { LIMIT_IT, STARTS } from '../sink.ts';
import { concat, EMPTY, type Word } from '../word.ts';
import { guardArchiveMembers } from './archives.ts';
import { commandOptions } from './command-options.ts';
import { checkDocuments, checkYaml, guardRequest } from './documents.ts';
import { bare } from './getopt.ts';
import { INTERPRETER_RULES, runsItsData } from './interpreters.ts';
import { LANGUAGE_RULES } from './languages.ts';
import { outputFiles, splitAtEnd } from './options.ts';
import { followOwnFile } from './own-scripts.ts';
import { isPlain } from './plain.ts';
import { guardRemotePaths } from './remote-paths.ts';
import { guardSelections, guardSqlPatterns } from './selections.ts';
import { SHELL_RULES, SHELLS } from './shells.ts';
import type { CodeUse } from './use.ts';

const RULES = [...SHELL_RULES, ...INTERPRETER_RULES, ...LANGUAGE_RULES];

/** After `cd /srv/sites`, a value that these get is meant to name something there. */
const CHANGES_FILES = /^(rm|rmdir|unlink|shred|truncate|mv|chown|chgrp|chmod)$/;

const READS_YAML = /^(kubectl|oc|helm|(docker|podman)(-compose)?)$/;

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
  const isForShell = positional !== undefined || use.areCommandLines;
  findings.assuming(isDoubt ? 'likely' : undefined, () => {
    // A query's file is chosen as `cat` would choose it. A script's file is a program.
    findings.runs(files, { ...use, language: undefined, start: isDoubt ? undefined : STARTS.program });
    findings.runs(texts, isForShell ? { ...use, language: 'shell' } : use);
    if (use.areCommandLines) for (const line of texts) shell.reading(EMPTY, () => runInChild(shell, bare(line), []));
  });

  if (use.language === 'sql') guardSqlPatterns(shell, texts);
  if (isDoubt) {
    // The check does not read these languages, so a file that such code names may be run too, as by `.read q.sql`.
    const naming = runsInput ? [...args, ...texts] : texts;
    findings.mayRun(shell.files.namedIn(naming), use);
  }
  if (evaluator && texts.some(({ text }) => evaluator(text))) {
    const place = `code for ${program} that runs commands or evaluates text`;
    const start = texts.some(({ text }) => runsItsData(text, args)) ? /^(\w+=)?$/ : undefined;
    const written = args.map(({ text }) => shell.files.read(text));
    findings.mayRun([...args, ...written, input, ...namedIn(shell, texts)], { place, safeForm: LIMIT_IT, start });
  }
  if (!positional || texts.length === 0) return { followed: [] };

  for (const file of files) followOwnFile(shell, file, positional.slice(1));

  const script = concat(texts, ' ');
  const isRead = isReadable(script) && script.text.trim() !== '';
  if (!isRead) findings.exposes(splitAtEnd('', positional).exposed);
  if (code.length > 0 && !isRead) {
    findings.mayRun([...positional, input, ...exported(shell, () => true)], unreadable(program));
  }
  const run = () => shell.reading(runsInput ? EMPTY : input, () => runInChild(shell, script, positional));
  const output = findings.assuming(isDoubt ? 'likely' : undefined, run);
  return isRead ? { output, followed: positional } : { followed: [] };
}

/** make expands its variables, where `$(shell …)` runs a command, and pastes them into shell code. */
function checkMake(shell: Shell, args: readonly Word[]): void {
  shell.findings.mayRun(args, { place: 'a recipe, into whose shell code make pastes it', safeForm: LIMIT_IT });
  const environment = exported(shell, () => true);
  shell.findings.mayRun(environment, { place: "make's environment, and so a recipe", safeForm: LIMIT_IT });
}

/** Checks every place where a program is known to take code. `data` is the rest of its own arguments. */
export function checkCode(
  shell: Shell,
  program: string,
  args: readonly Word[],
  ownArgs: readonly Word[],
): CodeRun & { data: readonly Word[] } {
  if (SHELLS.test(program) && args.some(({ text }) => /^-[a-z]*i[a-z]*$/.test(text))) {
    const startup = ['ENV', 'PS0', 'PS1', 'PS2', 'MAILPATH'].flatMap((name) => read(shell, name).flat());
    shell.findings.runs(startup, { place: 'a variable that an interactive shell expands', safeForm: LIMIT_IT });
  }
  if (/^g?make$/.test(program)) checkMake(shell, args);
  guardRemotePaths(shell.findings, program, args);
  if (!isPlain(program)) shell.findings.guard('outputFile', outputFiles(ownArgs));
  const uses = [ruleFor(program)?.(args, program) ?? [], commandOptions(ownArgs, program)].flat();
  const code = new Set(uses.flatMap((use) => use.code));
  const data = ownArgs.filter((arg) => !code.has(arg));
  checkDocuments(shell, [...data, shell.input]);
  // In the code of other languages, a slash is as likely to end a pattern.
  shell.findings.usesPaths(/^(python|node|php)/.test(program) ? ownArgs : data);
  if (READS_YAML.test(program)) checkYaml(shell, shell.input);
  if (program === 'curl' || program === 'wget') guardRequest(shell, program, args);
  guardSelections(shell, program, args);
  if (CHANGES_FILES.test(program)) shell.findings.usesPaths(data, shell.workingFolder);
  guardArchiveMembers(shell, program, args);
  if (program === 'tee') shell.findings.usesPaths(data, 'here');
  const runs = uses.map((use) => checkUse(shell, program, args, use));
  return {
    output: runs.find(({ output }) => output)?.output,
    followed: runs.flatMap(({ followed }) => followed),
    data,
  };
}
