// Programs that are known to run a command from their arguments, and where that command starts.

import { behindPrefix, blur, doubted, spreading } from '../changes.ts';
import { fillIn, fixed, slice, type Word } from '../word.ts';
import { byName, getopt, has, names, valuesFor } from './getopt.ts';

/** Each one's options that take a value, and how many operands come before the command. */
const WRAPPERS = byName<readonly [valued: string, operands?: number]>({
  sudo: ['u g C h p r t T U D R user group host prompt role type chdir chroot close-from other-user command-timeout'],
  doas: ['u C'],
  pkexec: ['user'],
  run0: ['u g D user group chdir setenv unit property'],
  runuser: ['u g G user group supp-group'],
  env: ['u C S a unset chdir split-string argv0'],
  xargs: ['a d E I L n P s arg-file delimiter max-args max-procs max-chars'],
  timeout: ['k s kill-after signal', 1],
  nice: ['n adjustment'],
  ionice: ['c n p class classdata pid'],
  stdbuf: ['i o e input output error'],
  time: ['f o format output'],
  exec: ['a'],
  flock: ['w E timeout wait conflict-exit-code', 1],
  chroot: ['userspec groups', 1],
  'taskset chrt gosu su-exec': ['', 1],
  nsenter: ['t S G target'],
  strace: ['e o p s u E P'],
  'systemd-run': ['u p E M H unit property setenv machine host uid gid slice description working-directory'],
  'command builtin nohup setsid unshare busybox': [''],
});

export const isWrapper = (program: string) => WRAPPERS.has(program);

export interface Wrapped {
  /** The wrapper's own arguments. */
  readonly own: readonly Word[];
  readonly command: readonly Word[];
}

export function unwrap(program: string, args: readonly Word[]): Wrapped | undefined {
  const [valued, skipped = 0] = WRAPPERS.get(program) ?? [];
  if (valued === undefined) return undefined;
  const options = getopt(args, names(valued));
  const runsNothing =
    (program === 'command' && has(options, ['v', 'V'])) || (program === 'runuser' && !has(options, ['u', 'user']));
  if (runsNothing) return undefined;
  const operands = options.operands.slice(skipped);
  const setsVariables = program === 'env' || program === 'sudo';
  const start = operands.findIndex(({ text }) => !(setsVariables && /^(\w+=|-$)/.test(text)));
  const command = start < 0 ? [] : operands.slice(start);
  return { own: args.slice(0, args.length - command.length), command };
}

/** The command of xargs, with its input put in. */
export function xargsCommand({ own, command }: Wrapped, input: Word): Word[] {
  const options = getopt(own, names(WRAPPERS.get('xargs')?.[0] ?? ''));
  const [marker] = own.flatMap(({ text }, at) => {
    const [, option, attached] = /^(-[0oprtx]*[Ii]|--replace=?)(.*)$/s.exec(text) ?? [];
    return option ? attached || (option.endsWith('I') && own[at + 1]?.text) || '{}' : [];
  });
  const delimiters = valuesFor(options, ['d', 'delimiter']);
  const isByLine = marker !== undefined || has(options, ['0', 'null']) || delimiters.length > 0;
  const isCutAnywhere = delimiters.some(({ text }) => !/(\\[n0]|\n)$/.test(text));
  const item = blur([input], isCutAnywhere ? 'anywhere' : isByLine ? 'lines' : 'words');
  const words = command.length > 0 ? command : [fixed('echo')];
  // Two items, since the second may land in another place than the first, as in `xargs ssh`.
  return marker ? words.map((word) => fillIn(word, marker, item)) : [...words, spreading(item), spreading(item)];
}

/** The commands of find's -exec and its kin, with the names that it finds put in. */
export function findCommands(args: readonly Word[], listed: readonly Word[]): Word[][] {
  const isAction = ({ text }: Word) => /^-(exec|ok)(dir)?$/.test(text);
  const found = doubted(behindPrefix([...args.slice(0, args.findIndex(isAction)), ...listed]));
  return args.flatMap((arg, at) => {
    if (!isAction(arg)) return [];
    const end = args.findIndex(({ text }, index) => index > at && (text === ';' || text === '+'));
    return [args.slice(at + 1, end < 0 ? undefined : end).map((word) => fillIn(word, '{}', found))];
  });
}

export const CONTAINER_TOOLS = /^(docker|podman|nerdctl|kubectl|oc)(-compose)?$/;
const SWITCHES = /^(-[ditTqP]+|--(rm|interactive|tty|stdin|detach|privileged|init|read-only|no-deps|quiet)|-.*=.*)$/s;

/** The command in `TOOL exec [OPTIONS] TARGET COMMAND…`, the shape that container and namespace tools share. */
function unwrapExec(program: string, args: readonly Word[]): Wrapped | undefined {
  const verbs = CONTAINER_TOOLS.test(program) ? /^(exec|run|debug)$/ : /^exec$/;
  const verb = args.findIndex(({ text }) => verbs.test(text));
  if (verb < 0) return undefined;
  const isOption = (at: number) => args[at]?.text.startsWith('-') && args[at]?.text !== '--';
  const pastOptions = (from: number) => {
    let at = from;
    while (isOption(at)) at += SWITCHES.test(args[at]?.text ?? '') ? 1 : 2;
    return at;
  };
  const target = pastOptions(verb + 1);
  // kubectl takes options after the target too, up to a `--`.
  const isKubectl = /^(kubectl|oc)$/.test(program);
  const end = args.findIndex(({ text }) => text === '--');
  const endsOwn = end > verb && (isKubectl || end <= pastOptions(target + 1));
  const start = endsOwn ? end + 1 : isKubectl ? pastOptions(target + 1) : target + 1;
  const own = args.slice(0, start);
  const entrypoint = own.flatMap((arg, at) => {
    if (arg.text.startsWith('--entrypoint=')) return slice(arg, '--entrypoint='.length);
    return own[at - 1]?.text === '--entrypoint' ? arg : [];
  });
  return { own, command: [...entrypoint, ...args.slice(start)] };
}

/** Programs whose first operand is a command, but whose options are not known here. */
const RUNS_OPERAND =
  /^(prlimit|setpriv|sshpass|firejail|fakeroot|numactl|proxychains4?|torsocks|chronic|unbuffer|ltrace|valgrind|npx|systemd-(cat|inhibit)|[\w-]+-(run(-session)?|attach))$/;
/** Tools of a project, whose `exec` or `run` has no target. */
const RUNS_IN_PROJECT = /^(bundle|uv|poetry|pipenv|pyenv|rbenv|asdf|conda)$/;

/** Where the command most likely starts, for a program that runs one. */
export function likelyCommand(program: string, args: readonly Word[]): Wrapped | undefined {
  const hasVerb = RUNS_IN_PROJECT.test(program) && /^(exec|run)$/.test(args[0]?.text ?? '');
  if (!hasVerb && !RUNS_OPERAND.test(program)) return unwrapExec(program, args);
  const count = getopt(args.slice(hasVerb ? 1 : 0), names('f n p t')).operands.length;
  const start = args.length - count;
  return { own: args.slice(0, start), command: args.slice(start) };
}
