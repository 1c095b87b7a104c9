import { createInterface } from 'node:readline/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { visibleLines } from '../calls/approvals/wording.ts';
import type { FormAnswer } from '../catalog/client-link.ts';

const TYPE_AHEAD_MS = 100;

export const hasTerminal = (): boolean => Boolean(process.stdin.isTTY && process.stderr.isTTY);

/** True only if a person types yes after seeing `text`. */
export async function askYesNo(text: string, signal?: AbortSignal): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr, prompt: '' });
  const closed = new Promise<string>((resolve) => terminal.once('close', () => resolve('')));
  // While readline has the terminal, Ctrl-C is only a key.
  terminal.once('SIGINT', () => process.kill(process.pid, 'SIGINT'));
  try {
    // What was typed before the question is no answer to it.
    await sleep(TYPE_AHEAD_MS);
    terminal.write(null, { ctrl: true, name: 'u' });
    process.stderr.write(`${visibleLines(text)}\n`);
    return /^y(es)?$/i.test((await Promise.race([terminal.question('Approve? [y/N] ', { signal }), closed])).trim());
  } catch {
    // The input ended, or the question was withdrawn.
    return false;
  } finally {
    terminal.close();
  }
}

/** Fills in a form that is one yes or no, and declines any other. */
export async function answerForm(
  { message, requestedSchema }: { message: string; requestedSchema?: Record<string, unknown> },
  signal: AbortSignal,
): Promise<Pick<FormAnswer, 'action'> & { content?: Record<string, boolean> }> {
  const [field, ...others] = Object.entries((requestedSchema?.properties ?? {}) as Record<string, { type?: string }>);
  if (field?.[1].type !== 'boolean' || others.length > 0) return { action: 'decline' };
  if (await askYesNo(message, signal)) return { action: 'accept', content: { [field[0]]: true } };
  return { action: signal.aborted ? 'cancel' : 'decline' };
}
