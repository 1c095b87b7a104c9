import { spawn } from 'node:child_process';
import { basename } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { messageOf, UserError } from '../support/errors.ts';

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
export async function startPiped(
  [program = '', ...args]: readonly string[],
  env: NodeJS.ProcessEnv,
): Promise<PipedProgram> {
  const child = spawn(program, args, { argv0: basename(program), cwd: '/', env, detached: true });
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
