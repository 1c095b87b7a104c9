import { spawn } from 'node:child_process';
import { constants, openSync, readlinkSync } from 'node:fs';
import type { Socket } from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { messageOf, UserError } from '../support/errors.ts';
import { findProgram, STANDARD_PATH } from './environment.ts';
import { LAUNCHER_SCRIPT } from './launcher-script.ts';
import { LineReader } from './line-reader.ts';
import { OutputPipe } from './pipe.ts';
import { emptySession } from './session.ts';

/** A forked child that waits for its request. Its PID is also its process group. */
export interface Slot {
  readonly pid: number;
  readonly stdout: OutputPipe;
  readonly stderr: OutputPipe;
}

interface Sockets {
  readonly control: Socket;
  readonly lifeline: Socket;
}

/** The gateway's end of one launcher shell; launcher-script/launcher.sh is the other. */
export class Launcher {
  readonly #control: Socket;
  readonly #lifeline: Socket;
  readonly #replies: LineReader;
  #slot: Promise<Slot | undefined>;
  #forked: Slot | undefined;
  #ending: Promise<void> | undefined;
  #isSurrendered = false;

  static async start(): Promise<Launcher> {
    const bash = findProgram('bash', `${STANDARD_PATH}:${process.env.PATH ?? ''}`);
    if (!bash) throw new UserError('Commands need bash, which is not installed. Install bash 4.4 or later.');
    const child = spawn(bash, ['--norc', '--noprofile', '-c', LAUNCHER_SCRIPT, 'sysgate'], {
      argv0: 'sysgate-launcher',
      cwd: '/',
      env: {},
      detached: true,
      stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'],
    });
    if (child.pid === undefined) {
      const error = await new Promise((resolve) => child.once('error', resolve));
      throw new UserError(
        `Cannot start a process (${messageOf(error)}). The machine may be out of memory or processes.`,
      );
    }
    // A launcher that is handed over must not keep this process alive.
    child.unref();
    return new Launcher(child.pid, child.stdio[3] as Socket, child.stdio[4] as Socket);
  }

  /** A launcher that another process surrendered, with its command under way. */
  static takenOver(pid: number, { control, lifeline }: Sockets, runningPid: number): Launcher {
    // That process may have read the exit code at the last moment, so the shell is asked to repeat it.
    control.write('?\n');
    return new Launcher(pid, control, lifeline, runningPid);
  }

  private constructor(
    readonly pid: number,
    control: Socket,
    lifeline: Socket,
    runningPid?: number,
  ) {
    this.#control = control;
    this.#lifeline = lifeline;
    this.#replies = new LineReader(control);
    lifeline
      .on('error', () => {})
      .resume()
      .unref();
    this.#slot = this.#awaitSlot(runningPid);
  }

  /** The shell's child, or nothing if the shell has died. */
  async slot(): Promise<Slot | undefined> {
    const slot = await this.#slot;
    return this.#control.destroyed ? undefined : slot;
  }

  /** The same, without waiting: nothing while the child is still to be forked. */
  get readySlot(): Slot | undefined {
    return this.#control.destroyed ? undefined : this.#forked;
  }

  /** Whether a command sent now would run, and its end be told. Any of an idle shell's processes may have been killed. */
  isSound(slot: Slot): boolean {
    if (this.#lifeline.destroyed || this.#replies.hasUnread) return false;
    try {
      // Not existsSync: access(2) sets capabilities aside, and so is refused where the shell has any.
      return [this.pid, slot.pid].every((pid) => readlinkSync(`/proc/${pid}/fd/3`).startsWith('socket:'));
    } catch {
      return false;
    }
  }

  send(request: Buffer): Promise<void> {
    return new Promise((resolve) => this.#control.write(request, () => resolve()));
  }

  /** The command's exit code, or nothing if the shell dies first. */
  async exitCode(): Promise<number | undefined> {
    const code = await this.#replies.next();
    return code === undefined ? undefined : Number(code);
  }

  /** Forks the next child. Only once both pipes have ended, or a straggler could write into the next call. */
  rearm(): void {
    this.#forked = undefined;
    // After the call has been answered, which the fork would otherwise delay.
    this.#slot = nextTurn().then(() => {
      this.#control.write('\n');
      return this.#awaitSlot();
    });
  }

  /** An idle launcher does not keep this process alive. It ends with its lifeline. */
  setIdle(isIdle: boolean): void {
    if (isIdle) this.#control.unref();
    else this.#control.ref();
  }

  /** Gives up both sockets. The shell then lives for as long as whoever holds them. */
  surrender(): Sockets {
    this.#isSurrendered = true;
    return { control: this.#control, lifeline: this.#lifeline };
  }

  /** Sends TERM, then KILL, to everything in the shell's session. */
  end(): Promise<void> {
    this.#ending ??= this.#end();
    return this.#ending;
  }

  async #end(): Promise<void> {
    if (this.#isSurrendered) return;
    // While the lifeline is open the session has a member, so its ID is no one else's.
    if (!this.#lifeline.destroyed) await emptySession(this.pid).catch(() => this.#lifeline.destroy());
    this.kill();
  }

  /** Kills the shell itself, but no command. A forked child ends with the socket. */
  kill(): void {
    try {
      // While the lifeline is open the group has a member, so its ID is no one else's.
      if (!this.#lifeline.destroyed) process.kill(-this.pid, 'SIGKILL');
    } catch {
      // It has just ended.
    }
    this.#control.destroy();
    this.#lifeline.destroy();
  }

  async dispose(): Promise<void> {
    await this.end();
    const slot = await this.#slot;
    slot?.stdout.close();
    slot?.stderr.close();
  }

  async #awaitSlot(knownPid?: number): Promise<Slot | undefined> {
    const pid = knownPid ?? (await this.#replies.next());
    if (pid === undefined) return undefined;
    const open = (fd: number) => new OutputPipe(openSync(`/proc/${this.pid}/fd/${fd}`, constants.O_NONBLOCK));
    let stdout: OutputPipe | undefined;
    try {
      stdout = open(5);
      this.#forked = { pid: Number(pid), stdout, stderr: open(6) };
      return this.#forked;
    } catch {
      stdout?.close();
      return undefined;
    }
  }
}
