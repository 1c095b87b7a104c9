// Programs that are known to run a command from their arguments, and where that command starts.

import { behindPrefix, blur, doubted, opaque, spreading } from '../changes.ts';
import { fillIn, fixed, type Word } from '../word.ts';
import { byName, getopt, has, names, valuesFor } from './getopt.ts';

/** Each one's options that take a value, and how many operands come before the command. */
const WRAPPERS = byName<readonly [valued: string, operands?: number]>({
  sudo: ['u g C h p r t T U D R user group host prompt role type chdir chroot close-from other-user command-timeout'],
  'doas dzdo': ['u C'],
  pkexec: ['user'],
  run0: ['u g D user group chdir setenv unit property'],
  runuser: ['u g G user group supp-group'],
  env: ['u C S a unset chdir split-string argv0'],
  xargs: ['a d E I L n P s arg-file delimiter max-args max-procs max-chars process-slot-var'],
  timeout: ['k s kill-after signal', 1],
  nice: ['n adjustment'],
  ionice: ['c n p P u class classdata pid pgid uid'],
  stdbuf: ['i o e input output error'],
  time: ['f o format output'],
  exec: ['a'],
  flock: ['w E timeout wait conflict-exit-code', 1],
  chroot: ['userspec groups', 1],
  'taskset gosu su-exec': ['', 1],
  chrt: ['T P D sched-runtime sched-period sched-deadline', 1],
  nsenter: ['t S G target'],
  strace: [
    'a b e I o O p P s S u U E X attach output user env trace trace-path string-limit columns signal status inject fault summary-sort-by',
  ],
  'systemd-run': [
    'u p E M H unit property setenv machine host uid gid slice description working-directory nice service-type timer-property on-active on-boot on-calendar on-unit-active',
  ],
  unshare: ['R w S G root wd setuid setgid propagation map-user map-group map-users map-groups'],
  'command builtin nohup setsid busybox': [''],
});

/** Options with which a wrapper runs no command, and takes files or process IDs. */
const RUNS_NOTHING = byName({
  command: 'v V',
  'sudo dzdo': 'e l edit list',
  'taskset chrt ionice': 'p pid',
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
    has(options, names(RUNS_NOTHING.get(program) ?? '-')) || (program === 'runuser' && !has(options, ['u', 'user']));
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
  const found = opaque(doubted(behindPrefix([...args.slice(0, args.findIndex(isAction)), ...listed])));
  return args.flatMap((arg, at) => {
    if (!isAction(arg)) return [];
    const end = args.findIndex(({ text }, index) => index > at && (text === ';' || text === '+'));
    return [args.slice(at + 1, end < 0 ? undefined : end).map((word) => fillIn(word, '{}', found))];
  });
}
