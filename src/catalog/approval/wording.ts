import { escapeControls, jsonEscape } from '../../support/quoting.ts';
import { maskSecrets } from '../arguments.ts';
import type { Caller } from '../context.ts';
import type { ApprovalRequest } from './types.ts';

/** Enough spaces would wrap what follows them onto a line of its own, or push it out of sight. */
const PADDING = / {17,}/g;

function spell(character: string): string {
  if (character === '\n') return '\\n';
  return character.length > 1 ? `\\u{${character.codePointAt(0)?.toString(16)}}` : jsonEscape(character);
}

/** One line in which every character can be seen. */
export const visible = (text: string): string =>
  escapeControls(text, { blanksToo: true, spell }).replace(PADDING, (spaces) => `\\{${spaces.length} spaces}`);

/** The same for text that has lines of its own. */
export const visibleLines = (text: string): string => text.split('\n').map(visible).join('\n');

/** What a person is shown, on every channel. */
export function wordRequest({ tool, args, parameters, message }: ApprovalRequest, caller: Caller): string {
  const values = Object.entries(maskSecrets(args, parameters))
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `  ${name} = ${parameters[name]?.secret ? value : JSON.stringify(value)}`);
  return [
    `Tool: ${tool}`,
    `Caller: ${caller.name}`,
    values.length > 0 ? 'Arguments:' : 'Arguments: none',
    ...values,
    // A YAML block ends in a line break.
    ...(message ? [`Message: ${message.replace(/\n$/, '')}`] : []),
  ]
    .map(visible)
    .join('\n');
}
