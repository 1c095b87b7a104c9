import { SECRET_MASK } from './arguments.ts';
import { toObject } from './coerce.ts';
import type { Caller } from './context.ts';
import type { Parameters } from './parameter.ts';

/** `started`: the call became a task. `asked`: it ended with a question for the client, which may repeat it. */
type AuditOutcome = 'ok' | 'error' | 'refused' | 'cancelled' | 'started' | 'asked';

export interface AuditEvent {
  /** Absent when authentication failed. */
  readonly caller?: Caller;
  readonly kind: 'tool' | 'resource' | 'subscription' | 'prompt' | 'completion' | 'auth';
  readonly name?: string;
  readonly arguments?: Readonly<Record<string, unknown>>;
  readonly approval?: { readonly verdict: string; readonly channel?: string };
  readonly outcome: AuditOutcome;
  /** Why it was refused. Never text from a command or a caller, which could hold a secret. */
  readonly reason?: string;
  readonly exitCode?: number;
  readonly task?: string;
  readonly durationMs?: number;
}

export interface Audit {
  record(event: AuditEvent): void;
  metrics(): Promise<{ contentType: string; body: string }>;
}

/** Arguments as sent, for the record. One that is no parameter may be a misspelt secret, so it is masked too. */
export function recordable(sent: unknown, parameters: Parameters = {}): Record<string, unknown> {
  const isOpen = (name: string) => Object.hasOwn(parameters, name) && !parameters[name]?.secret;
  return Object.fromEntries(
    Object.entries(toObject(sent) ?? {}).map(([name, value]) => [name, isOpen(name) ? value : SECRET_MASK]),
  );
}
