import type { AuditEvent } from '../catalog/audit.ts';
import type { AuditLine } from '../catalog/history.ts';
import { boundText } from '../support/bounded-output.ts';
import { cutTo } from '../support/quoting.ts';

const MAX_VALUE_LENGTH = 4096;
const MAX_ARGUMENTS = 50;
const MAX_NAME_LENGTH = 500;
const MAX_COMMAND_LENGTH = 16_384;

function cut(text: string, most: number): string {
  if (text.length <= most) return text;
  const kept = cutTo(text, most);
  return `${kept}[... ${text.length - kept.length} more]`;
}

function boundedValue(value: unknown): unknown {
  const text = typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
  return text.length > MAX_VALUE_LENGTH ? cut(text, MAX_VALUE_LENGTH) : value;
}

function boundedArguments(args: Readonly<Record<string, unknown>>): Record<string, unknown> {
  const entries = Object.entries(args).slice(0, MAX_ARGUMENTS);
  return Object.fromEntries(entries.map(([name, value]) => [cut(name, MAX_NAME_LENGTH), boundedValue(value)]));
}

/** An event as it is stored: with its time, and with a bound on all that a caller or a command can make long. */
export function lineOf(event: AuditEvent, outputBytes = 0): AuditLine {
  const { caller, kind, name, arguments: args, command, output, durationMs, ...rest } = event;
  return {
    time: new Date().toISOString(),
    caller: caller?.name,
    roles: caller?.roles,
    kind,
    name: name && cut(name, MAX_NAME_LENGTH),
    arguments: args && boundedArguments(args),
    command: command && cut(command, MAX_COMMAND_LENGTH),
    ...rest,
    durationMs: durationMs === undefined ? undefined : Math.round(durationMs),
    output: output && outputBytes > 0 ? boundText(output, outputBytes) : undefined,
  };
}
