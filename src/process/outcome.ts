import { constants } from 'node:os';
import type { Outcome } from './command.ts';

function signalNote(code: number): string {
  const name = Object.entries(constants.signals).find(([, number]) => number === code - 128)?.[0];
  return name ? ` (${name})` : '';
}

/** Why a command failed, or nothing if it succeeded. */
export function failureOf(
  outcome: Outcome,
  { timeoutSeconds, ignoreExitCodes = [] }: { timeoutSeconds: number; ignoreExitCodes?: readonly number[] },
): string | undefined {
  switch (outcome.kind) {
    case 'exited':
      if (outcome.code === 0 || ignoreExitCodes.includes(outcome.code)) return undefined;
      return `The command failed with exit code ${outcome.code}${signalNote(outcome.code)}.`;
    case 'timedOut':
      return `The command timed out after ${timeoutSeconds} s and was stopped.`;
    case 'cancelled':
      return 'The command was cancelled.';
    case 'handedOver':
      return 'The command goes on as a task.';
    case 'lost':
      return 'The command was stopped, because the process that supervised it was ended.';
  }
}
