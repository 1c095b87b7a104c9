import { SECRET_MASK } from '../catalog/arguments.ts';
import { toObject } from '../catalog/coerce.ts';
import type { Parameters } from '../catalog/parameter.ts';
import type { AuditEvent } from './event.ts';
import type { History } from './history.ts';

export interface Audit {
  /** Absent where no lines are kept. */
  readonly history?: History;
  record(event: AuditEvent): void;
  /** Like `record`. If the line is lost, it resolves with the cause and the fix. */
  tryRecord(event: AuditEvent): Promise<string | undefined>;
  metrics(): Promise<{ contentType: string; body: string }>;
}

/** Arguments as sent, for the record. One that is no parameter may be a misspelt secret, so it is masked too. */
export function recordable(sent: unknown, parameters: Parameters = {}): Record<string, unknown> {
  const isOpen = (name: string) => Object.hasOwn(parameters, name) && !parameters[name]?.secret;
  return Object.fromEntries(
    Object.entries(toObject(sent) ?? {}).map(([name, value]) => [name, isOpen(name) ? value : SECRET_MASK]),
  );
}
