// Programs that start a command from their arguments, but whose options are known only in part. So what is found in
// that command is likely, and not sure.

import { slice, type Word } from '../word.ts';
import { byName, getopt, names } from './getopt.ts';
import type { Wrapped } from './wrappers.ts';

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
  const endsOwn = end > verb && (isKubectl || !CONTAINER_TOOLS.test(program) || end <= pastOptions(target + 1));
  const start = endsOwn ? end + 1 : isKubectl ? pastOptions(target + 1) : target + 1;
  const own = args.slice(0, start);
  const entrypoint = own.flatMap((arg, at) => {
    if (arg.text.startsWith('--entrypoint=')) return slice(arg, '--entrypoint='.length);
    return own[at - 1]?.text === '--entrypoint' ? arg : [];
  });
  return { own, command: [...entrypoint, ...args.slice(start)] };
}

/** Each one's options that take a value, and how many operands come before the command. */
type Shape = readonly [valued: string, operands?: number];

/** `tool:verb` stands for a tool that runs a command only under that verb. */
const LAUNCHERS = byName<Shape>({
  'fakeroot chronic cronic unbuffer valgrind firejail torsocks torify eatmydata catchsegv dbus-launch': [''],
  'dbus-run-session distrobox-host-exec extrace gamemoderun ifne kde-inhibit mangohud oniux prime-run': [''],
  'boxxy runlim scan-build toybox wine xdg-terminal-exec pw-v4l2': [''],
  'cage kdocker sccache ccache zrun pnpx rr:record blackfire:run heroku:run dep:run wine:start': ['a i app package'],
  'foot footclient': ['a o T w W app-id override title window-size-chars window-size-pixels'],
  'proxychains proxychains4 autoexpect': ['f'],
  'gksu gksudo pbrun': ['u user'],
  'pw-jack pw-container': ['r P remote properties'],
  'npx bunx npm:exec npm:x pnpm:exec yarn:exec': ['p c package call'],
  'mpirun mpiexec srun salloc': [
    'c C J n N p t constraint cpus-per-task job-name jobid mem mem-per-cpu nodes ntasks ntasks-per-node partition time',
  ],
  'gotty ttyd': ['c i p t client-option credential interface port'],
  sshpass: ['d f p P'],
  prlimit: ['o p output pid'],
  setpriv: ['reuid regid ruid rgid euid egid groups inh-caps ambient-caps bounding-set securebits pdeathsig'],
  numactl: ['i m N C p interleave membind cpunodebind physcpubind preferred'],
  ltrace: ['a A D e F l n o p s u w x output library'],
  choom: ['n p adjust pid'],
  cgexec: ['g'],
  cpulimit: ['c e l p P s cpu exe limit path pid signal'],
  daemon: ['A b D E F l L n o O P u attempts chdir delay errlog name output pidfile pidfiles user'],
  daemonize: ['c e E l o p u'],
  retry: ['d t delay times until while'],
  rlwrap: ['b C f H P s S'],
  schroot: ['c d u chroot directory user'],
  'gum:spin': ['s spinner title'],
  reflex: ['g G r R glob inverse-regex regex'],
  trickle: ['d u'],
  watchexec: ['d e f i s w debounce exts filter ignore poll signal stop-signal watch'],
  'xvfb-run': ['e f n p s w auth-file error-file server-args server-num'],
  'systemd-cat': ['t p identifier priority'],
  'systemd-inhibit': ['what who why mode'],
  'arch-chroot faketime logsave setarch setlock': ['u', 1],
  'apptainer:exec singularity:exec': ['B bind env', 1],
  'npm:explore rustup:run limactl:shell pct:ex homectl:with nixos-container:run jexec': ['', 1],
  'machinectl:shell': ['E setenv uid', 1],
  'abduco dtach switch_root systemctl:switch-root': ['e r', 1],
  'abrt-watch-log': ['F', 1],
  'flatpak-builder:--run': ['', 2],
  'systemd-nspawn': ['D E i M u bind bind-ro chdir directory hostname image machine network-bridge port setenv user'],
  'salt:cmd.run salt:cmd.shell salt-call:cmd.run salt-ssh:cmd.run': [''],
  rexec: ['h p P u host password port user username'],
  'toolbox:run': ['c d r container distro release'],
  'perf:record perf:stat perf:trace': [
    'c C e F G I o p r t u x count cpu event freq output pid repeat tid uid call-graph',
  ],
  'trace-cmd:record samply:record': ['e g l o p P output rate'],
  'bundle:exec uv:run poetry:run pipenv:run pyenv:exec rbenv:exec asdf:exec conda:run mamba:run micromamba:run devcontainer:exec':
    ['n p name prefix project python with with-requirements workspace-folder'],
  'doppler:run dotenvx:run foreman:run op:run railway:run': ['c e f p config env env-file project'],
  'pueue:add switcherooctl:launch libtool:execute': ['g gpu group'],
});

/** Arguments after which the rest are a command. */
const STARTS_COMMAND = byName({
  'fd fdfind': '-x -X --exec --exec-batch',
  'gdb lldb': '--args',
  'xterm urxvt konsole alacritty st ghostty lxterminal': '-e',
  'bwrap distrobox distrobox-enter gamescope gnome-terminal lxc-attach lxc-execute multipass ptyxis': '--',
  'bear keep-header sequin wait4x watchman': '--',
});

function shapeOf(launcher: string, args: readonly Word[]): Shape | undefined {
  // It takes a whole context first, unless options give the parts of one.
  if (launcher === 'runcon') return args[0]?.text.startsWith('-') ? ['l r t u range role type user'] : ['', 1];
  return LAUNCHERS.get(launcher);
}

/** bwrap's options have up to two values each, and its command needs no `--`. */
function pastBwrapOptions(args: readonly Word[]): number {
  const takesTwo = /^--((ro-|dev-)?bind(-try|-data)?|symlink|setenv|chmod|file)$/;
  const takesNone = /^--(unshare-.*|share-net|die-with-parent|new-session|clearenv|as-pid-1|.*abled?-userns)$/;
  const textAt = (at: number) => args[at]?.text ?? '';
  let at = 0;
  while (textAt(at).startsWith('--')) at += takesNone.test(textAt(at)) ? 1 : takesTwo.test(textAt(at)) ? 3 : 2;
  return at;
}

const splitAt = (args: readonly Word[], start: number): Wrapped => ({
  own: args.slice(0, start),
  command: args.slice(start),
});

/** Where the command most likely starts, for a program that runs one. */
export function likelyCommand(program: string, args: readonly Word[]): Wrapped | undefined {
  const starters = STARTS_COMMAND.get(program)?.split(' ') ?? [];
  const starter = args.findIndex(({ text }) => starters.includes(text));
  if (starter >= 0) return { own: args.slice(0, starter), command: args.slice(starter + 1) };
  if (program === 'bwrap') return splitAt(args, pastBwrapOptions(args));

  const verb = args.findIndex(({ text }) => LAUNCHERS.has(`${program}:${text}`));
  const shape = shapeOf(verb < 0 ? program : `${program}:${args[verb]?.text}`, args);
  if (!shape) return unwrapExec(program, args);
  const [valued, skipped = 0] = shape;
  let rest = getopt(args.slice(verb + 1), names(valued)).operands;
  if (skipped > 0) rest = getopt(rest.slice(skipped), names(valued)).operands;
  return splitAt(args, args.length - rest.length);
}
