import { maskSecrets } from '../arguments.ts';
import type { Caller } from '../context.ts';
import type { ApprovalRequest } from './types.ts';

/** Controls, direction marks, separators, and whatever is drawn as nothing or as a space, the blank Braille cell too. */
const UNSEEN = /(?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;

/** Enough spaces would wrap what follows them onto a line of its own, or push it out of sight. */
const PADDING = / {17,}/g;

function escaped(character: string): string {
  if (character === '\n') return '\\n';
  const hex = character.codePointAt(0)?.toString(16) ?? '';
  return hex.length > 4 ? `\\u{${hex}}` : `\\u${hex.padStart(4, '0')}`;
}

/** One line in which every character can be seen. */
export const visible = (text: string): string =>
  text.replace(UNSEEN, escaped).replace(PADDING, (spaces) => `\\{${spaces.length} spaces}`);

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
