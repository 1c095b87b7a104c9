import { isFullRoot } from '../../config/profiles.ts';
import type { ProfileConfig } from '../../config/types.ts';
import { accountOf, homeOf, SCRATCH_GROUP, socketOf, unitOf } from '../layout.ts';
import { rightsDigest, type Surroundings } from '../needs.ts';
import { mountLines, type Paths } from './mounts.ts';
import { fileText, type Line, privateSocket } from './text.ts';

/** What the worker itself and its launchers take, on top of the profile's limits. */
const OWN_MEMORY_BYTES = 96 * 1024 * 1024;
const OWN_TASKS = 64;

/** The system calls beyond an ordinary service's that a capability is of no use without. */
const SYSTEM_CALLS: Readonly<Record<string, string>> = {
  CAP_BPF: 'bpf',
  CAP_PERFMON: 'perf_event_open',
  CAP_SYS_ADMIN: '@privileged @mount',
  CAP_SYS_BOOT: '@reboot',
  CAP_SYS_CHROOT: 'chroot',
  CAP_SYS_MODULE: '@module',
  CAP_SYS_PACCT: 'acct',
  CAP_SYS_RAWIO: '@raw-io',
  CAP_SYS_TIME: '@clock',
};

/** With these a preview gives up its right to write. Before systemd 254, no group has them. */
const LANDLOCK = 'landlock_create_ruleset landlock_add_rule landlock_restrict_self';

function privilegeLines(profile: ProfileConfig): Line[] {
  if (isFullRoot(profile)) return [];
  const { user, groups, capabilities } = profile;
  const addsRights = user !== undefined || groups.length > 0 || capabilities.length > 0;
  const calls = capabilities.flatMap((capability) => SYSTEM_CALLS[capability] ?? []);
  return [
    'NoNewPrivileges=yes',
    `CapabilityBoundingSet=${capabilities.join(' ')}`,
    capabilities.length > 0 && `AmbientCapabilities=${capabilities.join(' ')}`,
    !addsRights && 'PrivateDevices=yes',
    !capabilities.includes('CAP_SYS_ADMIN') && 'RestrictNamespaces=yes',
    'RestrictSUIDSGID=yes',
    'LockPersonality=yes',
    // The kernel decides who may read its log, which is what "syslog" does.
    `SystemCallFilter=${['@system-service @pkey syslog', LANDLOCK, ...calls].join(' ')}`,
    'SystemCallErrorNumber=EPERM',
  ];
}

/** Not PrivateNetwork, which would have `ip` and `ss` describe another machine. */
function networkLines({ network, capabilities }: ProfileConfig): Line[] {
  if (network) return [];
  const packets = capabilities.includes('CAP_NET_RAW') ? ' AF_PACKET' : '';
  return [`RestrictAddressFamilies=AF_UNIX AF_NETLINK${packets}`, 'IPAddressDeny=any'];
}

export interface WorkerPlan {
  readonly profile: ProfileConfig;
  /** The profile's, with `~` filled in. */
  readonly paths: Paths;
}

/** `program` is how a unit starts sysgate. */
export function workerService({ profile, paths }: WorkerPlan, surroundings: Surroundings, program: string): string {
  const { name, user, groups, memoryMax, maxProcesses } = profile;
  const ownGroups = [accountOf(name), ...(surroundings.tmpDir ? [SCRATCH_GROUP] : [])];
  return fileText([
    '[Unit]',
    `Description=sysgate worker for the profile ${name}`,
    `Requires=${unitOf(name, 'socket')}`,
    '# At shutdown it stops first, so that the gateway can still record how its tasks ended.',
    `After=${unitOf(name, 'socket')} sysgate.service`,
    'PartOf=sysgate.socket',
    'StartLimitIntervalSec=0',
    '',
    '[Service]',
    'Type=exec',
    `ExecStart=${program} worker ${name}`,
    `Environment=SYSGATE_RIGHTS=${rightsDigest(profile)} XDG_STATE_HOME=${homeOf(name)} TMPDIR=${homeOf(name)}/tmp`,
    `StateDirectory=sysgate-workers/${name} sysgate-workers/${name}/tmp`,
    'StateDirectoryMode=0700',
    '# The worker ends its own commands first, and reports them.',
    'KillMode=mixed',
    'OOMPolicy=continue',
    memoryMax !== undefined && `MemoryMax=${memoryMax + OWN_MEMORY_BYTES}`,
    maxProcesses !== undefined && `TasksMax=${maxProcesses + OWN_TASKS}`,
    // Holds where there is no pids controller. It counts all of a user's processes, so the user must be this one's own.
    maxProcesses !== undefined && user === undefined && `LimitNPROC=${maxProcesses + OWN_TASKS}`,
    '',
    `User=${user ?? accountOf(name)}`,
    `SupplementaryGroups=${[...ownGroups, ...groups].join(' ')}`,
    `UMask=${user === 'root' ? '0022' : '0027'}`,
    'SystemCallArchitectures=native',
    ...privilegeLines(profile),
    ...networkLines(profile),
    ...mountLines(paths, surroundings),
  ]);
}

export const workerSocket = (name: string): string =>
  privateSocket(`sysgate worker socket for the profile ${name}`, socketOf(name), [
    '# If the worker cannot start, the call fails instead of waiting.',
    'FlushPending=yes',
  ]);
