import type { Change } from '../catalog/change.ts';
import type { Caller } from '../catalog/context.ts';
import type { ApprovalRecord } from '../state/task.ts';

/**
 * - `started`: the call became a task, or may change something and is about to run.
 * - `asked`: it ended with a question for the client, which may repeat it.
 * - `interrupted`: its gateway stopped first, so any part of its work may have been done.
 * - `unknown`: its host, worker or server gave no result, so the same holds.
 */
export const OUTCOMES = ['ok', 'error', 'refused', 'cancelled', 'started', 'asked', 'interrupted', 'unknown'] as const;

type AuditOutcome = (typeof OUTCOMES)[number];

export interface AuditEvent {
  /** Absent when authentication failed. */
  readonly caller?: Caller;
  readonly kind: 'tool' | 'resource' | 'subscription' | 'prompt' | 'completion' | 'approval' | 'cancellation' | 'auth';
  readonly name?: string;
  readonly arguments?: Readonly<Record<string, unknown>>;
  /** The ID of a tool call, which is in each of its lines. */
  readonly call?: string;
  /** Whether the request may change something, as against only reading. */
  readonly changes?: boolean;
  /** For an edit, and for a tool with `saves`, `verify` or `undo`. */
  readonly change?: Change;
  /** The process of a call that is under way and is no task. */
  readonly gateway?: string;
  /** What the tool runs with these arguments. Secrets are masked. */
  readonly command?: string;
  readonly profile?: string;
  readonly hosts?: readonly { readonly name: string; readonly outcome: string; readonly exitCode?: number }[];
  /** Why a run on hosts left some of them untouched. */
  readonly stopReason?: string;
  readonly approval?: ApprovalRecord;
  readonly outcome: AuditOutcome;
  /** Why it was refused. Never text from a command or a caller, which could hold a secret. */
  readonly reason?: string;
  /** What the caller was told of a refusal. */
  readonly message?: string;
  readonly exitCode?: number;
  readonly task?: string;
  /** How many of this caller's refusals before this one were left out. */
  readonly omitted?: number;
  readonly durationMs?: number;
  /** The text that the caller got. It is stored only where `audit.outputBytes` is set. */
  readonly output?: string;
}
