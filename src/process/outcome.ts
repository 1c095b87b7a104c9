import { constants } from 'node:os';
import type { Outcome } from './command.ts';

const WAS_ENDED = 'what the command left running in the background was ended.';
export const LEFT_RUNNING = `${WAS_ENDED} To keep a program running, start it with setsid: setsid -f PROGRAM > FILE 2>&1`;
export const LEFT_IN_SANDBOX = `${WAS_ENDED} Under a profile not even setsid keeps a program running: run it in the foreground of an async tool, or as a service.`;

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
