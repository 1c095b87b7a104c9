// Runs a command as sysgate does. That is also several times quicker than a spawn from a test's large process.
import { DEFAULT_LIMITS } from '../../src/config/limits.ts';
import { LocalRunner } from '../../src/process/local-runner.ts';
import { BorrowedLaunchers } from './launchers.ts';

const runner = new LocalRunner(DEFAULT_LIMITS, new BorrowedLaunchers());

/** Gives `{ status, stdout, stderr }`. With `joinsStderr`, all output is in `stdout`, in the order written. */
export async function runCommand(command, { joinsStderr = false } = {}) {
  const [out, err] = [[], []];
  const into = (chunks) => (chunk) => chunks.push(Buffer.from(chunk));
  const sinks = { stdout: into(out), stderr: joinsStderr ? undefined : into(err) };
  const outcome = await runner.run(
    { timeoutSeconds: 20, ...command },
    { signal: new AbortController().signal, ...sinks },
  );
  if (outcome.kind !== 'exited') throw new Error(`The command ended as "${outcome.kind}".`);
  return { status: outcome.code, stdout: String(Buffer.concat(out)), stderr: String(Buffer.concat(err)) };
}
