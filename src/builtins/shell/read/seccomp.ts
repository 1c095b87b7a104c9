// The system calls that shell_read refuses, as a classic BPF program for seccomp(2). Read-only mounts, its own IPC
// namespace and the lack of capabilities stop the rest.
import { constants } from 'node:os';

const { EPERM, ENOSYS } = constants.errno;

/** Each call's number on x86-64, and on arm64. */
const NUMBERS = {
  socket: [41, 198],
  socketpair: [53, 199],
  bind: [49, 200],
  clone: [56, 220],
  clone3: [435, 435],
  setpgid: [109, 154],
  setpriority: [141, 140],
  ioprio_set: [251, 30],
  fcntl: [72, 25],
  ioctl: [16, 29],
} as const;

/** Allowed only with 0 for the process: the caller itself or, for kill, its own group, which is how `timeout` works. */
const ONLY_ON_ITSELF = {
  kill: [62, 129],
  prlimit64: [302, 261],
  sched_setparam: [142, 118],
  sched_setscheduler: [144, 119],
  sched_setaffinity: [203, 122],
  sched_setattr: [314, 274],
} as const;

const REFUSED = {
  // The end of the call ends its session.
  setsid: [112, 157],
  tkill: [200, 130],
  tgkill: [234, 131],
  rt_sigqueueinfo: [129, 138],
  rt_tgsigqueueinfo: [297, 240],
  migrate_pages: [256, 238],
  move_pages: [279, 239],
  process_madvise: [440, 440],
  process_mrelease: [448, 448],
  connect: [42, 203],
  // It makes sockets out of this filter's sight.
  io_uring_setup: [425, 425],
  // A lock on a read-only file still holds up other programs.
  flock: [73, 32],
  // It opens files that a mount hides.
  open_by_handle_at: [304, 265],
  ptrace: [101, 117],
  process_vm_readv: [310, 270],
  process_vm_writev: [311, 271],
  pidfd_send_signal: [424, 424],
  pidfd_getfd: [438, 438],
  add_key: [248, 217],
  request_key: [249, 218],
  keyctl: [250, 219],
  unshare: [272, 97],
  setns: [308, 268],
  bpf: [321, 280],
  perf_event_open: [298, 241],
  userfaultfd: [323, 282],
} as const;

/** Calls that are newer than this list are answered as an older kernel would. So are x32's. */
const LAST_KNOWN_CALL = 450;

const ARCHITECTURES: Partial<Record<string, { readonly id: number; readonly column: 0 | 1 }>> = {
  x64: { id: 0xc000003e, column: 0 },
  arm64: { id: 0xc00000b7, column: 1 },
};

const [AF_UNIX, AF_NETLINK] = [1, 16];
/** What `ip`, `ss` and `ethtool` ask the kernel through. A change by any of them needs a capability. */
const NETLINK_PROTOCOLS = [0, 4, 16];
const NETLINK_ADDRESS_BYTES = 12;
const SOCK_STREAM = 1;
const SOCKET_TYPE_BITS = 0xf;
const CLONE_NEWUSER = 0x10000000;
const [PRIO_PROCESS, IOPRIO_WHO_PROCESS] = [0, 1];
/** F_SETOWN and F_SETOWN_EX have the kernel signal any process, and F_SETLEASE holds up whoever opens a file. */
const REFUSED_FCNTLS = [8, 15, 1024];
/** FIOSETOWN and SIOCSPGRP, which do the same as F_SETOWN. */
const REFUSED_IOCTLS = [0x8901, 0x8902];

type Instruction = readonly [code: number, ifTrue: number, ifFalse: number, operand: number];

const load = (offset: number): Instruction => [0x20, 0, 0, offset];
const [LOAD_CALL, LOAD_ARCHITECTURE] = [load(0), load(4)];
/** Its low 32 bits. */
const loadArgument = (index: number) => load(16 + 8 * index);
const keepBits = (bits: number): Instruction => [0x54, 0, 0, bits];
const ALLOW: Instruction = [0x06, 0, 0, 0x7fff0000];
const failWith = (errno: number): Instruction => [0x06, 0, 0, 0x00050000 + errno];
const REFUSE = failWith(EPERM);

const ifEqual = (value: number, ...block: Instruction[]): Instruction[] => [[0x15, 0, block.length, value], ...block];
const unlessEqual = (value: number, only: Instruction): Instruction[] => [[0x15, 1, 0, value], only];
const ifAbove = (value: number, only: Instruction): Instruction[] => [[0x25, 0, 1, value], only];

/** Allows a call whose first arguments are these, and no other. */
const onlyWith = (...values: number[]): Instruction[] => [
  ...values.flatMap((value, index) => [loadArgument(index), ...unlessEqual(value, REFUSE)]),
  ALLOW,
];

const unlessRequestIs = (requests: readonly number[]): Instruction[] => [
  loadArgument(1),
  ...requests.flatMap((request) => ifEqual(request, REFUSE)),
  ALLOW,
];

/** Nothing on a processor whose numbers are not listed here. */
export function seccompProgram(): Buffer | undefined {
  const architecture = ARCHITECTURES[process.arch];
  if (!architecture) return undefined;
  const { id, column } = architecture;
  const on = (name: keyof typeof NUMBERS, ...block: Instruction[]) => ifEqual(NUMBERS[name][column], ...block);
  const netlinkProtocols = NETLINK_PROTOCOLS.flatMap((protocol) => ifEqual(protocol, ALLOW));
  const instructions = [
    ...[LOAD_ARCHITECTURE, ...unlessEqual(id, failWith(ENOSYS))],
    ...[LOAD_CALL, ...ifAbove(LAST_KNOWN_CALL, failWith(ENOSYS))],
    ...Object.values(REFUSED).flatMap((numbers) => ifEqual(numbers[column], REFUSE)),
    ...Object.values(ONLY_ON_ITSELF).flatMap((numbers) => ifEqual(numbers[column], ...onlyWith(0))),
    // A new group, and never another's.
    ...on('setpgid', ...onlyWith(0, 0)),
    ...on('setpriority', ...onlyWith(PRIO_PROCESS, 0)),
    ...on('ioprio_set', ...onlyWith(IOPRIO_WHO_PROCESS, 0)),
    ...on('fcntl', ...unlessRequestIs(REFUSED_FCNTLS)),
    ...on('ioctl', ...unlessRequestIs(REFUSED_IOCTLS)),
    ...on('socket', loadArgument(0), ...unlessEqual(AF_NETLINK, REFUSE), loadArgument(2), ...netlinkProtocols, REFUSE),
    // One of a pair of datagram sockets can send to any address.
    ...on(
      'socketpair',
      ...[loadArgument(0), ...unlessEqual(AF_UNIX, REFUSE)],
      ...[loadArgument(1), keepBits(SOCKET_TYPE_BITS), ...ifEqual(SOCK_STREAM, ALLOW), REFUSE],
    ),
    ...on('bind', loadArgument(2), ...ifEqual(NETLINK_ADDRESS_BYTES, ALLOW), REFUSE),
    ...on('clone', loadArgument(0), keepBits(CLONE_NEWUSER), ...ifEqual(0, ALLOW), REFUSE),
    // Its flags cannot be seen from here, and the C library falls back to clone.
    ...on('clone3', failWith(ENOSYS)),
    ALLOW,
  ];
  const program = Buffer.alloc(8 * instructions.length);
  for (const [index, [code, ifTrue, ifFalse, operand]] of instructions.entries()) {
    program.writeUInt16LE(code, 8 * index);
    program.set([ifTrue, ifFalse], 8 * index + 2);
    program.writeUInt32LE(operand, 8 * index + 4);
  }
  return program;
}
