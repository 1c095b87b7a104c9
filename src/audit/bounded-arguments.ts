import { maskKnown, maskKnownIn } from '../masking/known.ts';
import { cutTo } from '../support/quoting.ts';

const MAX_VALUE_LENGTH = 4096;
const MAX_ARGUMENTS = 50;
const MAX_NAME_LENGTH = 500;
const MAX_COMMAND_LENGTH = 4096;

const CUT_NOTE = /\[\.\.\. \d{1,10} more\]$/;

/** A text that has been cut keeps its count: a task's record is cut when stored, and may go into the audit later. */
export function cutWithCount(text: string, most: number): string {
  const noteLength = CUT_NOTE.exec(text.slice(-30))?.[0].length ?? 0;
  if (text.length - noteLength <= most) return text;
  const kept = cutTo(text, most);
  return `${kept}[... ${text.length - kept.length} more]`;
}

export const boundedName = (name: string): string => cutWithCount(name, MAX_NAME_LENGTH);

export const boundedCommand = (command: string | undefined): string | undefined =>
  command && cutWithCount(maskKnown(command), MAX_COMMAND_LENGTH);

function boundedValue<Value>(value: Value): Value | string {
  const text = typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
  return text.length > MAX_VALUE_LENGTH ? cutWithCount(text, MAX_VALUE_LENGTH) : value;
}

/** Arguments as a record stores them: with no known secret, and bounded in number and size. */
export function boundedArguments<Value>(args: Readonly<Record<string, Value>>): Record<string, Value | string> {
  const entries = Object.entries(args).slice(0, MAX_ARGUMENTS);
  return Object.fromEntries(entries.map(([name, value]) => [boundedName(name), boundedValue(maskKnownIn(value))]));
}
