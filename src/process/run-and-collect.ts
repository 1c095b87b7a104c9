import { BoundedOutput } from '../support/bounded-output.ts';
import type { Command, Outcome, Runner } from './command.ts';
import { cleanEnvironment } from './environment.ts';

const DEFAULT_MAX_BYTES = 4 * 1024 * 1024;
const MAX_STDERR_BYTES = 64 * 1024;

interface CollectRequest extends Partial<Pick<Command, 'env' | 'cwd'>>, Omit<Command, 'env' | 'cwd'> {
  readonly maxBytes?: number;
}

export interface Collected {
  readonly outcome: Outcome;
  readonly stdout: string;
  readonly stderr: string;
  /** Whether stdout passed `maxBytes`, and so lacks its middle. */
  readonly isCut: boolean;
}

/** Runs a program for a driver, by default in `/` with the clean environment, and collects its output. */
export async function runAndCollect(runner: Runner, request: CollectRequest, signal: AbortSignal): Promise<Collected> {
  const { maxBytes = DEFAULT_MAX_BYTES, env = cleanEnvironment(), cwd = '/', ...command } = request;
  const stdout = new BoundedOutput(maxBytes);
  const stderr = new BoundedOutput(MAX_STDERR_BYTES);
  const outcome = await runner.run({ ...command, env, cwd }, { signal, stdout: stdout.write, stderr: stderr.write });
  return { outcome, stdout: stdout.text(), stderr: stderr.text(), isCut: stdout.isCut };
}

export const succeeded = ({ outcome }: Pick<Collected, 'outcome'>): boolean =>
  outcome.kind === 'exited' && outcome.code === 0;
