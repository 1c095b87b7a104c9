import { getopt, has, names } from './getopt.ts';
import type { Argument } from './words.ts';

/** Programs that run another: their options that take a value, and how many operands come before the command. */
const WRAPPERS = new Map<string, readonly [valued: string, operands?: number]>([
  [
    'sudo',
    ['u g C h p r t T U D R user group host prompt role type chdir chroot close-from other-user command-timeout'],
  ],
  ['doas', ['u C']],
  ['pkexec', ['user']],
  ['run0', ['u g D user group chdir setenv unit property']],
  ['runuser', ['u g G user group supp-group']],
  ['env', ['u C S a unset chdir split-string argv0']],
  ['xargs', ['a d E I L n P s arg-file delimiter max-args max-procs max-chars']],
  ['timeout', ['k s kill-after signal', 1]],
  ['nice', ['n adjustment']],
  ['ionice', ['c n p class classdata pid']],
  ['stdbuf', ['i o e input output error']],
  ['time', ['f o format output']],
  ['exec', ['a']],
  ['flock', ['w E timeout wait conflict-exit-code', 1]],
  ['chroot', ['userspec groups', 1]],
  ['taskset', ['', 1]],
  ['chrt', ['', 1]],
  ['nsenter', ['t S G target']],
  ['strace', ['e o p s u E P']],
  ['systemd-run', ['u p E M H unit property setenv machine host uid gid slice description working-directory']],
  ...names('command builtin nohup setsid unshare busybox').map((name) => [name, ['']] as const),
]);

export const programOf = (args: readonly Argument[]) => args[0]?.text.split('/').at(-1) ?? '';

function findActions(args: readonly Argument[]): Argument[][] {
  return args.flatMap(({ text }, at) => {
    if (!/^-(exec|ok)(dir)?$/.test(text)) return [];
    const end = args.findIndex((arg, index) => index > at && (arg.text === ';' || arg.text === '+'));
    return [args.slice(at + 1, end < 0 ? undefined : end)];
  });
}

/** The commands that this one runs in turn, such as `rm x` for `sudo -u me rm x`. */
export function innerCommands(args: readonly Argument[]): (readonly Argument[])[] {
  const program = programOf(args);
  if (program === 'find') return findActions(args);
  const [valued, skipped = 0] = WRAPPERS.get(program) ?? [];
  if (valued === undefined) return [];
  const options = getopt(args.slice(1), names(valued));
  if (program === 'command' && has(options, ['v', 'V'])) return [];
  const operands = options.operands.slice(skipped);
  const setsVariables = program === 'env' || program === 'sudo';
  const start = operands.findIndex(({ text }) => !(setsVariables && /^(\w+=|-$)/.test(text)));
  return start < 0 ? [] : [operands.slice(start)];
}

/** A command and every command that it runs in turn, outermost first. */
export const commandChain = (args: readonly Argument[]): (readonly Argument[])[] => [
  args,
  ...innerCommands(args).flatMap(commandChain),
];
