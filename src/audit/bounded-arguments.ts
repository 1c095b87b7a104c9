import { maskText } from '../masking/index.ts';
import { maskIn, maskKnown, maskKnownIn } from '../masking/known.ts';
import { MASK } from '../masking/rule.ts';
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

/** Without what the masker's rules find. Only as much is looked at as a record can hold. */
export function maskedByRules(text: string): string {
  // The rules need a name or a command beside a value, or a long token. Most arguments are one short word.
  if (/^[\w./-]{0,19}$/.test(text)) return text;
  return maskText(text.slice(0, 2 * MAX_VALUE_LENGTH)) + text.slice(2 * MAX_VALUE_LENGTH);
}

const QUOTED_TEXT = /'[^']*'|"[^"$`]*"/g;
const shellPartsIn = (line = '') => line.replace(QUOTED_TEXT, 'x').split(/\s+|[;|&`]|\$\(/).length;

/** Only single words go, so that a caller cannot hide a command by writing it where a password would stand. */
function maskedCommand(text: string): string {
  const lines = text.split('\n');
  return maskedByRules(text)
    .split('\n')
    .map((line, at) => (shellPartsIn(line) < shellPartsIn(lines[at]) ? lines[at] : line))
    .join('\n');
}

function boundedValue<Value>(value: Value, mask: (text: string) => string): Value | string {
  const text = typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
  return text.length > MAX_VALUE_LENGTH ? cutWithCount(mask(text), MAX_VALUE_LENGTH) : maskIn(value, mask);
}

/** Arguments as a record stores them: with no secret, and bounded in number and size. */
function boundedArguments<Value>(args: Readonly<Record<string, Value>>): Record<string, Value | string> {
  const entries = Object.entries(args).slice(0, MAX_ARGUMENTS);
  return Object.fromEntries(
    entries.map(([name, value]) => [
      boundedName(name),
      boundedValue(maskKnownIn(value), name === 'command' ? maskedCommand : maskedByRules),
    ]),
  );
}

/** A call's arguments and command as a record stores them. */
export function boundedCall<Value>(args: Readonly<Record<string, Value>>, command: string | undefined) {
  const stored = boundedArguments(args);
  // The rest of a command is the config's own text, which the rules would only slow down and garble.
  const holdsSecret = JSON.stringify(stored).includes(MASK);
  const masked = command && (holdsSecret ? maskedCommand(maskKnown(command)) : maskKnown(command));
  return { arguments: stored, command: masked && cutWithCount(masked, MAX_COMMAND_LENGTH) };
}
