import type { Socket } from 'node:net';
import { codeOf } from '../support/errors.ts';
import { timerMs } from '../support/units.ts';
import { becomes } from '../support/waiting.ts';
import type { Outcome, RunOptions } from './command.ts';
import { Launcher, type Slot } from './launcher.ts';
import { hasProcesses } from './session.ts';

/** How long what a command left behind gets to finish writing, or to leave the session with setsid. */
const STRAGGLER_MS = 250;
const STRAGGLER_POLL_MS = 50;

/** What another process needs in order to go on supervising a command. */
export interface HandedOver {
  readonly control: Socket;
  readonly lifeline: Socket;
  readonly launcherPid: number;
  readonly pid: number;
  /** In seconds of the machine's monotonic clock. */
  readonly deadline: number;
}

/** Gives up a command, unless it has ended. `commit` runs first, and if that throws, the command stays. */
export type HandOver = (commit: () => void) => HandedOver | undefined;

export interface SuperviseOptions extends RunOptions {
  /** Called once the command runs, with the means to put it in another process's care. */
  readonly onStart?: (handOver: HandOver) => void;
}

function groupExists(pid: number): boolean {
  try {
    return process.kill(-pid, 0);
  } catch (error) {
    return codeOf(error) !== 'ESRCH';
  }
}

/** Whether both pipes end soon. A process that outlives the command can hold them open for ever. */
function drains({ stdout, stderr }: Slot): Promise<boolean> {
  return new Promise((resolve) => {
    // Through setImmediate, so that a late timer still lets the event loop read what the pipes hold.
    const timer = setTimeout(() => setImmediate(resolve, false), STRAGGLER_MS);
    void Promise.all([stdout.ended, stderr.ended]).then(() => {
      clearTimeout(timer);
      resolve(true);
    });
  });
}

/** The same clock in every process, and one that setting the date does not move. */
export const monotonicSeconds = (): number => Number(process.hrtime.bigint()) / 1e9;

interface Running {
  readonly launcher: Launcher;
  readonly slot: Slot;
  readonly deadline: number;
  /** Resolves when the launcher has the whole request. */
  readonly sent?: Promise<void>;
}

function closePipes({ stdout, stderr }: Slot): void {
  stdout.close();
  stderr.close();
}

function firstOutcome(
  { launcher, slot, deadline, sent }: Running,
  { signal, onStart }: SuperviseOptions,
): Promise<Outcome> {
  return new Promise((resolve) => {
    let settled = false;
    const settle = (outcome: Outcome) => {
      settled = true;
      clearTimeout(timer);
      signal.removeEventListener('abort', cancel);
      resolve(outcome);
    };
    const handOver: HandOver = (commit) => {
      if (settled) return undefined;
      commit();
      // At once, so that every byte not read so far is the keeper's.
      closePipes(slot);
      settle({ kind: 'handedOver' });
      return { ...launcher.surrender(), launcherPid: launcher.pid, pid: slot.pid, deadline };
    };
    const cancel = () => settle({ kind: 'cancelled' });
    const timer = setTimeout(settle, timerMs(Math.max(0, deadline - monotonicSeconds())), { kind: 'timedOut' });
    signal.addEventListener('abort', cancel);
    if (signal.aborted) cancel();
    void launcher.exitCode().then((code) => settle(code === undefined ? { kind: 'lost' } : { kind: 'exited', code }));
    if (onStart) void sent?.then(() => onStart(handOver));
  });
}

/** Sees a command to its end. A launcher that is spent is to be disposed of, which ends what the command left. */
export async function supervise(
  running: Running,
  options: SuperviseOptions,
): Promise<{ outcome: Outcome; isSpent: boolean }> {
  const { launcher, slot } = running;
  slot.stdout.sink = options.stdout;
  slot.stderr.sink = options.stderr;
  const outcome = await firstOutcome(running, options);
  if (outcome.kind === 'handedOver') return { outcome, isSpent: true };
  if (outcome.kind !== 'exited') await launcher.end();
  const drained = await drains(slot);
  closePipes(slot);
  if (outcome.kind !== 'exited') return { outcome, isSpent: true };
  if (drained && !groupExists(slot.pid)) return { outcome, isSpent: false };
  const isEmpty = async () => !(await hasProcesses(launcher.pid));
  const hasEmptied = await becomes(isEmpty, drained ? STRAGGLER_MS : 0, undefined, STRAGGLER_POLL_MS);
  return { outcome: hasEmptied ? outcome : { ...outcome, hasLeftProcesses: true }, isSpent: true };
}

/** Goes on supervising the command that was handed over to this process. */
export async function superviseHandedOver(command: HandedOver, options: RunOptions): Promise<Outcome> {
  const launcher = Launcher.takenOver(command.launcherPid, command, command.pid);
  const slot = await launcher.slot();
  const ending = slot && (await supervise({ launcher, slot, deadline: command.deadline }, options));
  await launcher.dispose();
  return ending?.outcome ?? { kind: 'lost' };
}
