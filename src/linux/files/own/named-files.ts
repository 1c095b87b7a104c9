import { homedir } from 'node:os';
import { basename, resolve } from 'node:path';
import { expandHome } from '../../../support/paths.ts';
import { simpleCommands } from './command-words.ts';

const INTERPRETER =
  /^(\.|source|(ba|da|z|k|a|tc|fi)?sh|(python|pypy|perl|ruby|php|lua)[\d.]*|node(js)?|Rscript|tclsh)$/;
/** These run the file that follows `-f`. */
const RUNS_FILE_OPTION = /^([gm]?awk|sed|make|jq|psql|expect)$/;
const SCRIPT_ENDING = /\.(sh|bash|py|[cm]?js|ts|pl|rb|php|lua)$/;
const VARIABLE = /\$(?:(\w+)|\{(\w+)\})/g;
const MAX_FOLDERS = 64;

/** A tool or a resource, as far as it tells which files get run. */
export interface CommandEntry {
  readonly command?: string | readonly string[];
  readonly preview?: string | readonly string[];
  readonly verify?: string | readonly string[];
  readonly undo?: string | readonly string[];
  readonly workingDir?: string;
  /** A pack's commands are long, and run no script file. */
  readonly isFromPack?: boolean;
  readonly env?: Readonly<Record<string, string>>;
  readonly origin: { readonly directory: string };
}

export interface NamedFiles {
  /** Every word that may be a path. Most are data, so only the executable ones count as scripts. */
  readonly mentioned: Set<string>;
  /** What an interpreter is given to run, which runs whatever its mode. */
  readonly interpreted: Set<string>;
}

/** Which of an interpreter's arguments it runs. A bare word after an option, as in `-o pipefail`, is that option's value. */
function scriptsAmong(args: readonly string[]): string[] {
  const scripts: string[] = [];
  for (const [at, word] of args.entries()) {
    const previous = args[at - 1] ?? '';
    if (/^[-+]/.test(word)) continue;
    const isInlineCode =
      previous === '-c' || (/^-(\w*[eEpr]|-eval|-print)$/.test(previous) && /[;(='"]|^[^./~].*\s/.test(word));
    if (isInlineCode) break;
    if (previous === '-m') return [`${word.replaceAll('.', '/')}.py`, `${word.replaceAll('.', '/')}/__main__.py`];
    scripts.push(word);
    if (!/^[-+]/.test(previous)) break;
    // This may have been the script, as after `-u`, or a module to load first, as after `-r`.
    if (/[./]/.test(word)) return [...scripts, ...args.slice(at + 1).filter((later) => SCRIPT_ENDING.test(later))];
  }
  return scripts;
}

/** `earlier` is the command before this one, which may pipe a script into it. */
function scriptsRunBy(words: readonly string[], earlier: readonly string[]): string[] {
  return words.flatMap((word, at) => {
    const [program, args] = [basename(word), words.slice(at + 1)];
    if (RUNS_FILE_OPTION.test(program)) {
      return args.filter((_, index) => /^(-f|--file)$/.test(args[index - 1] ?? ''));
    }
    // As an argument, "." is a folder.
    if (!INTERPRETER.test(program) || (program === '.' && at > 0 && !/^(then|do|else|\{)$/.test(words[at - 1] ?? ''))) {
      return [];
    }
    const scripts = scriptsAmong(args);
    return scripts.length === 0 && earlier[0] === 'cat' ? earlier.slice(1) : scripts;
  });
}

function addFilesOf({ command = [], workingDir, env, origin }: CommandEntry, named: NamedFiles) {
  const variables = new Map(Object.entries({ HOME: homedir(), ...env }));
  const expanded = (word: string) =>
    expandHome(word.replace(VARIABLE, (whole, bare, braced) => variables.get(bare ?? braced) ?? whole));
  // Which "cd" is in force is not worked out: a relative path counts in every folder that the command may be in.
  const folders = new Set([origin.directory, workingDir ?? origin.directory]);
  const pathsOf = (word: string) => [...folders].map((folder) => resolve(folder, word));
  const add = (files: Set<string>, word: string) => {
    for (const path of pathsOf(word)) files.add(path);
  };

  if (typeof command === 'string') named.mentioned.add(resolve(origin.directory, command.trim()));
  let earlier: readonly string[] = [];
  for (const written of simpleCommands(command)) {
    const words = written.map(expanded);
    const searchPath = variables.get('PATH')?.split(':') ?? [];
    for (const [at, word] of words.entries()) {
      const [, name, value = ''] = /^(\w+)=(.*)$/s.exec(word) ?? [];
      if (name) variables.set(name, expandHome(value));
      if (word.includes('/')) add(named.mentioned, word.replace(/^[\w-]+=/, ''));
      else for (const folder of searchPath) add(named.mentioned, `${folder}/${word}`);
      const entersFolder = /^(cd|pushd|-C)$/.test(words.slice(0, at).findLast((other) => other !== '--') ?? '');
      if (entersFolder && word !== '--' && folders.size < MAX_FOLDERS)
        for (const path of pathsOf(word)) folders.add(path);
    }
    for (const script of scriptsRunBy(words, earlier)) add(named.interpreted, script);
    earlier = words;
  }
}

interface FilesEntry extends Pick<CommandEntry, 'origin'> {
  readonly profile?: string;
  readonly hosts?: readonly string[];
  readonly options: {
    readonly followedRoots?: readonly Partial<Record<'path' | 'check' | 'apply' | 'verify', string>>[];
  };
}

export interface WithRoots {
  readonly builtins?: { readonly files?: FilesEntry };
}

/** The commands that follow an edit, as entries. */
export function commandsOfRoots({ builtins: { files } = {} }: WithRoots) {
  if (!files) return [];
  const { origin, profile, hosts, options } = files;
  // A root that is one file is there to be edited, though its commands name it and it is executable, as nftables.conf is.
  const commands = (options.followedRoots ?? []).flatMap(({ path, check, apply, verify }) =>
    [check, apply, verify].map((script) =>
      script?.replace(/[^\s"'=;|&<>()]+/g, (word) => (word === path ? '-' : word)),
    ),
  );
  return commands.flatMap((command) => (command ? { command, origin, profile, hosts, workingDir: '/' } : []));
}

/** The files that commands name in so many words. A path that a command computes is not seen. */
export function filesNamedBy(entries: readonly CommandEntry[]): NamedFiles {
  const named = { mentioned: new Set<string>(), interpreted: new Set<string>() };
  for (const entry of entries.filter(({ isFromPack }) => !isFromPack)) {
    for (const command of [entry.command, entry.preview, entry.verify, entry.undo]) {
      if (command) addFilesOf({ ...entry, command }, named);
    }
  }
  return named;
}
