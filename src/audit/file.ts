import { appendFileSync } from 'node:fs';
import type { AuditEvent } from '../catalog/audit.ts';
import { messageOf, UserError } from '../support/errors.ts';
import type { Log } from '../support/log.ts';
import { cutTo, escapeMatches } from '../support/quoting.ts';

const MAX_VALUE_LENGTH = 4096;
const MAX_ARGUMENTS = 50;
const MAX_NAME_LENGTH = 500;

function cut(text: string, most: number): string {
  if (text.length <= most) return text;
  const kept = cutTo(text, most);
  return `${kept}[... ${text.length - kept.length} more]`;
}

function boundedValue(value: unknown): unknown {
  const text = typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
  return text.length > MAX_VALUE_LENGTH ? cut(text, MAX_VALUE_LENGTH) : value;
}

function lineOf({ caller, name, arguments: args, durationMs, kind, ...rest }: AuditEvent): string {
  const entries = Object.entries(args ?? {}).slice(0, MAX_ARGUMENTS);
  const line = JSON.stringify({
    time: new Date().toISOString(),
    caller: caller?.name,
    roles: caller?.roles,
    kind,
    name: name && cut(name, MAX_NAME_LENGTH),
    arguments:
      args && Object.fromEntries(entries.map(([key, value]) => [cut(key, MAX_NAME_LENGTH), boundedValue(value)])),
    ...rest,
    durationMs: durationMs === undefined ? undefined : Math.round(durationMs),
  });
  // JSON lets these through, and they could steer the terminal of whoever reads the file.
  return `${escapeMatches(line, /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu)}\n`;
}

/** Opens the file anew for each line, so that rotation needs no signal and loses nothing. */
export class AuditFile {
  #lost = 0;

  constructor(
    private readonly path: string,
    private readonly log: Log,
  ) {
    try {
      this.#append('');
    } catch (error) {
      throw new UserError(
        `Cannot write the audit file (${messageOf(error)}). Set audit.file to a path that this user can write.`,
      );
    }
  }

  /** Whether the line was written. */
  write(event: AuditEvent): boolean {
    try {
      // After a failure the file may end in half a line.
      this.#append(`${this.#lost > 0 ? '\n' : ''}${lineOf(event)}`);
    } catch (error) {
      if (this.#lost++ === 0)
        this.log.error({ file: this.path, cause: messageOf(error) }, 'Cannot write the audit file');
      return false;
    }
    if (this.#lost > 0) this.log.warn({ file: this.path, lost: this.#lost }, 'The audit file can be written again');
    this.#lost = 0;
    return true;
  }

  #append(text: string): void {
    appendFileSync(this.path, text, { mode: 0o600 });
  }
}
