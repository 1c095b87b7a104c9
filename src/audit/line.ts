import { boundText } from '../support/bounded-output.ts';
import { boundedArguments, boundedCommand, boundedName } from './bounded-arguments.ts';
import type { AuditEvent } from './event.ts';
import type { AuditLine } from './history.ts';

/** An event as it is stored: with its time, and with a bound on all that a caller or a command can make long. */
export function lineOf(event: AuditEvent, outputBytes = 0): AuditLine {
  const { caller, kind, name, arguments: args, command, output, durationMs, ...rest } = event;
  return {
    time: new Date().toISOString(),
    caller: caller?.name,
    roles: caller?.roles,
    kind,
    name: name && boundedName(name),
    arguments: args && boundedArguments(args),
    command: boundedCommand(command),
    ...rest,
    durationMs: durationMs === undefined ? undefined : Math.round(durationMs),
    output: output && outputBytes > 0 ? boundText(output, outputBytes) : undefined,
  };
}
