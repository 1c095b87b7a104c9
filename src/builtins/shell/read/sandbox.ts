// The sandbox of shell_read. Unlike a profile's it keeps the machine's own processes, /run, /tmp and network namespace in
// sight, so that `ps` and `ss` tell the truth, and takes away the means to act on them.
import { readFileSync } from 'node:fs';
import { programNamed } from '../../../hosts/profile/bubblewrap.ts';
import { mountWords, type View } from '../../../hosts/profile/mounts.ts';
import { writingOnlyTo } from '../../../linux/landlock.ts';
import { installCommand } from '../../../linux/packages.ts';
import type { Command } from '../../../process/command.ts';
import { UserError } from '../../../support/errors.ts';
import { seccompProgram } from './seccomp.ts';

/** The only folder that can be written. It is gone after the call. */
export const PRIVATE_FOLDER = '/dev/shm';
const BUS_FOLDER = '/dev/sysgate';

/** No process has both, so none can be reached through /proc. */
const [NOBODY, NO_GROUP] = ['65534', '65533'];
const [CAP_DAC_READ_SEARCH, CAP_SYS_ADMIN] = [2n, 21n];

/** In KiB for a file and for a process's data, then processes, and seconds of CPU. A lower limit that is in force stays. */
const WITH_LIMITS =
  '{ ulimit -c 0 -f 262144; ulimit -d 2097152; ulimit -u 2048; ulimit -t 60; } 2>&-; exec -a bash "$BASH" --norc -c -- "$0"';

/** Takes the filter as printf's escapes. The output pipes are opened to the sandbox's user, for `> /dev/stderr`. */
const WITH_FILTER = 'chmod a+w /proc/$$/fd/[12] 2> /dev/null; exec "$@" 7< <(printf "$0")';

function hasCapability(bit: bigint): boolean {
  const [, effective = '0'] = /^CapEff:\s*(\w+)/m.exec(readFileSync('/proc/self/status', 'utf8')) ?? [];
  return ((BigInt(`0x${effective}`) >> bit) & 1n) === 1n;
}

/** Root needs no user namespace, in which every other user would show as "nobody". */
export const seesOwners = (): boolean =>
  process.geteuid?.() === 0 &&
  hasCapability(CAP_SYS_ADMIN) &&
  Number(readFileSync('/proc/self/uid_map', 'utf8').trim().split(/\s+/).at(-1)) > Number(NOBODY);

/** Whether commands can read what the gateway's user can. Those of the installed service have only their groups. */
export const keepsReadingRights = (): boolean => !seesOwners() || hasCapability(CAP_DAC_READ_SEARCH);

/** bubblewrap's options, and the words that start the command inside. */
function identityWords(): { options: string[]; inside: string[] } {
  if (!seesOwners()) return { options: ['--unshare-user'], inside: [] };
  const kept = keepsReadingRights() ? ['dac_read_search'] : [];
  const only = ['-all', ...kept.map((name) => `+${name}`)].join();
  return {
    options: ['setuid', 'setgid', 'setpcap', ...kept].flatMap((name) => ['--cap-add', `CAP_${name.toUpperCase()}`]),
    inside: [
      ...[required('setpriv', 'util-linux'), `--reuid=${NOBODY}`, `--regid=${NO_GROUP}`, '--keep-groups'],
      ...[`--inh-caps=${only}`, `--ambient-caps=${only}`, `--bounding-set=${only}`, '--'],
    ],
  };
}

function required(program: string, itsPackage: string): string {
  const path = programNamed(program);
  if (!path) throw new UserError(`${program} is not installed. Run: ${installCommand(itsPackage)}`);
  return path;
}

/** Throws a UserError that says what this machine lacks, as far as that shows without a trial. */
export function sandboxParts() {
  const filter = seccompProgram();
  if (!filter) throw new UserError(`it has no system call filter for ${process.arch}`);
  return {
    filter,
    bwrap: required('bwrap', 'bubblewrap'),
    bash: required('bash', 'bash'),
    perl: required('perl', 'perl'),
  };
}

interface ReadRequest extends Pick<Command, 'env' | 'cwd' | 'timeoutSeconds'> {
  readonly script: string;
  readonly view: Pick<View, 'hide' | 'secrets' | 'covered'>;
  /** The folder of the call's BusLines. */
  readonly busFolder?: string;
}

export function readingCommand({ script, view, busFolder, env, cwd, timeoutSeconds }: ReadRequest): Command {
  const { filter, bwrap, bash, perl } = sandboxParts();
  const { options, inside } = identityWords();
  const argv = [
    ...[bash, '--norc', '-c', WITH_FILTER, filter.toString('hex').replace(/../g, '\\x$&')],
    ...[
      bwrap,

      '--unshare-ipc',
      '--seccomp',
      '7',
      '--cap-drop',
      'ALL',
      ...options,
    ],
    ...mountWords({ ...view, write: [], show: [], freeze: [], seesMachine: true }),
    ...['--perms', '1777', '--tmpfs', PRIVATE_FOLDER],
    ...(busFolder ? ['--ro-bind', busFolder, BUS_FOLDER] : []),
    ...['--remount-ro', '/dev', '--chdir', cwd, '--', ...inside],
    ...writingOnlyTo(perl, ['/dev']),
    ...[bash, '--norc', '-c', WITH_LIMITS, script],
  ];
  const variables = {
    TMPDIR: PRIVATE_FOLDER,
    DBUS_SYSTEM_BUS_ADDRESS: `unixexec:path=${perl},argv1=${BUS_FOLDER}/bridge,argv2=${BUS_FOLDER}`,
    // systemctl takes a sandbox for a chroot.
    SYSTEMD_IGNORE_CHROOT: '1',
    SYSTEMCTL_FORCE_BUS: '1',
  };
  return { argv, env: { ...env, ...variables }, cwd: '/', timeoutSeconds };
}
