import type { Answer } from '../dialogs/types.ts';

export type Method = 'askpass' | 'pkexec' | 'su';

export interface PrivilegedCommand {
  /** Bash text. */
  readonly command: string;
  readonly method: Method;
  readonly user: string;
  /** Absent: the gateway user's home if the target may enter it and the method is not `su`, else the target's. */
  readonly folder?: string;
  readonly loginShell: boolean;
  readonly preserveEnv: boolean;
  readonly nestedAskpass: boolean;
  /** Counted from the command's start, so that a slow typist costs it nothing. */
  readonly timeoutSeconds: number;
}

/** The person at the desktop. */
export interface Person {
  password(signal: AbortSignal): Promise<Answer>;
  /** For a sudo inside the command. */
  nestedPassword(signal: AbortSignal): Promise<Answer>;
  /** Called when the way is open although no password was asked. Throws to keep the command from running. */
  consent(): Promise<void>;
}

/** Why a command never started. `refused`: by sudo, su or pkexec, whose words are in `complaint`. */
export type Denial =
  | { readonly kind: 'wrongPassword' | 'dismissed' | 'unanswered' }
  | { readonly kind: 'refused'; readonly code: number; readonly wasAsked: boolean };

export type Ending =
  | { readonly kind: 'exited'; readonly code: number }
  | { readonly kind: 'timedOut' | 'lost' }
  | (Denial & { readonly complaint: string });

export const PROMPT_SECONDS = 120;
