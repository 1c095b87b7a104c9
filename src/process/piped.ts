import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { basename } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { messageOf, UserError } from '../support/errors.ts';
import type { Command } from './command.ts';
import { findProgram } from './environment.ts';
import tether from './tether.sh?raw';

/** A long-lived program that is spoken to over its standard streams. */
export interface PipedProgram {
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly stderr: Readable;
  /** Its exit code, or nothing after a signal, once its output has been read. */
  readonly closed: Promise<number | undefined>;
  /** Ends it, and whatever it started. */
  kill(): void;
}

/** Starts a program in a session of its own, where it has no terminal to prompt on. */
export function startPiped(
  [program = '', ...args]: readonly string[],
  env: NodeJS.ProcessEnv,
  cwd = '/',
): Promise<PipedProgram> {
  return piped(spawn(program, args, { argv0: basename(program), cwd, env, detached: true }), program);
}

/** The same for a program that may not notice our end. `stop`, or our death, sends its group TERM and, 2 s later, KILL. */
export async function startTethered({ argv, env, cwd }: Command): Promise<PipedProgram & { stop(): void }> {
  const words = ['--norc', '-p', '-c', tether, 'sysgate', ...argv];
  const child = spawn(findProgram('bash') ?? 'bash', words, { cwd, env, detached: true, stdio: Array(4).fill('pipe') });
  const program = await piped(child, `${argv[0]} in ${cwd}`);
  const lifeline = child.stdio[3]?.on('error', () => {});
  const stop = () => {
    program.stdin.destroy();
    lifeline?.destroy();
  };
  child.once('exit', stop);
  return { ...program, stop };
}

async function piped(child: ChildProcessWithoutNullStreams, program: string): Promise<PipedProgram> {
  const { pid, stdin, stdout, stderr } = child;
  if (pid === undefined) {
    const error = await new Promise((resolve) => child.once('error', resolve));
    throw new UserError(`Cannot start ${program} (${messageOf(error)}).`);
  }
  let hasExited = false;
  const kill = () => {
    try {
      if (!hasExited) process.kill(-pid, 'SIGKILL');
    } catch {
      // The group is empty.
    }
  };
  // A helper that outlives it, such as a proxy, would hold its streams open.
  child.once('exit', () => {
    kill();
    hasExited = true;
    setTimeout(() => setImmediate(() => [stdout, stderr].map((stream) => stream.destroy())), 1000).unref();
  });
  // A write fails only when the program has gone, which `closed` tells.
  stdin.on('error', () => {});
  const closed = new Promise<number | undefined>((resolve) =>
    child.once('close', (code) => resolve(code ?? undefined)),
  );
  return { stdin, stdout, stderr, closed, kill };
}
