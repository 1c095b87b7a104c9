import { spawn } from 'node:child_process';
import { constants, openSync } from 'node:fs';
import { Socket } from 'node:net';
import { messageOf, UserError } from '../support/errors.ts';
import type { Heir, Inheritance } from './command.ts';
import { findProgram, STANDARD_PATH } from './environment.ts';
import { LAUNCHER_SCRIPT } from './launcher-script.ts';
import { Lines } from './lines.ts';
import { OutputPipe } from './pipe.ts';

/** A forked child that waits for its request. Its PID is also its process group. */
export interface Slot {
  readonly pid: number;
  readonly stdout: OutputPipe;
  readonly stderr: OutputPipe;
}

/** The gateway's end of one launcher shell; launcher-script.ts describes the other. */
export class Launcher {
  /** Resolves when the shell and all that it started have gone. */
  readonly ended: Promise<void>;
  readonly #control: Socket;
  readonly #lifeline: Socket;
  readonly #replies: Lines;
  #slot: Promise<Slot | undefined>;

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

  /** The launcher that `handOver` left to this process, with its command under way. */
  static inherited({ launcherPid, pid }: Inheritance): Launcher {
    return new Launcher(launcherPid, new Socket({ fd: 3 }), new Socket({ fd: 4 }), pid);
  }

  private constructor(
    readonly pid: number,
    control: Socket,
    lifeline: Socket,
    runningPid?: number,
  ) {
    this.#control = control;
    this.#lifeline = lifeline;
    this.#replies = new Lines(control);
    this.ended = new Promise((resolve) => lifeline.on('close', () => resolve()).on('error', () => resolve()));
    lifeline.resume();
    this.#slot = this.#awaitSlot(runningPid);
  }

  /** The shell's child, or nothing if the shell has died. */
  async slot(): Promise<Slot | undefined> {
    const slot = await this.#slot;
    return this.#control.destroyed ? undefined : slot;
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
    this.#control.write('\n');
    this.#slot = this.#awaitSlot();
  }

  /** Gives both sockets to a new process, so that the shell lives as long as that one does. */
  handOver([program = '', ...args]: readonly string[]): Omit<Heir, 'inheritance'> | undefined {
    const sockets = [this.#control, this.#lifeline];
    const heir = spawn(program, args, {
      cwd: '/',
      env: {},
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore', ...sockets],
    });
    heir.on('error', () => {}).unref();
    const { pid, stdin } = heir;
    if (pid === undefined || !stdin) {
      // Node pauses a socket that it passes on, even when the start fails.
      for (const socket of sockets) socket.resume();
      return undefined;
    }
    for (const socket of sockets) socket.destroy();
    return { pid, send: (text) => new Promise((resolve) => stdin.on('error', () => resolve()).end(text, resolve)) };
  }

  /** Sends TERM, then KILL, to everything in the shell's session. */
  async end(): Promise<void> {
    this.#lifeline.end();
    await this.ended;
  }

  /** For a shell that runs no command and may not be heeding its lifeline. A forked child ends with the socket. */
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
    this.#control.destroy();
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
      return { pid: Number(pid), stdout, stderr: open(6) };
    } catch {
      stdout?.close();
      return undefined;
    }
  }
}
