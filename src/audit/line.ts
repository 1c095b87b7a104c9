import { randomUUID } from 'node:crypto';
import { maskKnown } from '../masking/known.ts';
import { boundText } from '../support/bounded-output.ts';
import { boundedCall, boundedName, cutWithCount, maskedByRules } from './bounded-arguments.ts';
import type { AuditEvent } from './event.ts';
import type { AuditLine } from './history.ts';

const MAX_MESSAGE_LENGTH = 2000;

/** An ID made from the line's content would let its caller work out which of the two reasons it has. */
const needsRandomId = ({ call, reason }: AuditEvent) => !call && (reason === 'forbidden' || reason === 'not_found');

/** An event as it is stored: with its time, and with a bound on all that a caller or a command can make long. */
export function lineOf(event: AuditEvent, outputBytes = 0): AuditLine {
  const { caller, kind, name, arguments: args, command, changes = false, message, output, durationMs, ...rest } = event;
  const stored = boundedCall(args ?? {}, command);
  return {
    time: new Date().toISOString(),
    caller: caller?.name,
    roles: caller?.roles,
    kind,
    name: name && boundedName(kind === 'resource' ? maskedByRules(name) : name),
    arguments: args && stored.arguments,
    command: stored.command,
    changes,
    ...rest,
    call: needsRandomId(event) ? randomUUID().slice(-12) : event.call,
    message: message && cutWithCount(maskKnown(message), MAX_MESSAGE_LENGTH),
    durationMs: durationMs === undefined ? undefined : Math.round(durationMs),
    output: output && outputBytes > 0 ? boundText(output, outputBytes) : undefined,
  };
}
