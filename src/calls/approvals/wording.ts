import { maskSecrets } from '../../catalog/arguments.ts';
import type { Caller } from '../../catalog/context.ts';
import { type Arguments, forRecord, type Parameters } from '../../catalog/parameter.ts';
import { escapeControls, jsonEscape, shortened } from '../../support/quoting.ts';
import type { ApprovalRequest } from './types.ts';

const MAX_SUMMARY_LENGTH = 300;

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

const argumentTexts = (args: Arguments, parameters: Parameters): string[] =>
  Object.entries(maskSecrets(args, parameters))
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name} = ${parameters[name]?.secret ? value : JSON.stringify(value)}`);

/** The lines of a script are indented, so that none can pose as a line of the request. */
function commandLines(command: string): string[] {
  const lines = command.split('\n');
  return lines.length === 1 ? [`Command: ${command}`] : ['Command:', ...lines.map((line) => `  ${line}`)];
}

/** What a person is shown, on every channel. */
export function wordRequest(request: ApprovalRequest, caller: Caller): string {
  const { tool, args, parameters, message, command, profile } = request;
  const values = argumentTexts(args, parameters).map((text) => `  ${text}`);
  return [
    ...(command ? commandLines(command) : []),
    ...(profile ? [`Profile: ${profile}`] : []),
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

/** One line for a notification. That leaves the machine, so it withholds all that the audit trail does. */
export function summarize({ tool, args, parameters, command }: ApprovalRequest, caller: Caller): string {
  const isOneLine = command !== undefined && !command.includes('\n');
  const what = isOneLine ? command : argumentTexts(args, forRecord(parameters)).join(', ');
  const line = `${tool} waits for approval, asked by ${caller.name}${what && `: ${what}`}`;
  return shortened(visible(line), MAX_SUMMARY_LENGTH);
}

/** The parts of a request's text by their labels, each as its lines. */
export function readRequest(text: string): Partial<Record<string, string[]>> {
  const parts = text.split(/\n(?=\w+:)/).map((part) => {
    const [, label, rest = ''] = /^(\w+):(.*)$/s.exec(part) ?? [];
    const [first = '', ...indented] = rest.split('\n');
    return [label, first ? [first.slice(1)] : indented.map((line) => line.replace(/^ {2}/, ''))];
  });
  return Object.fromEntries(parts.filter(([label, lines]) => !(label === 'Arguments' && lines?.[0] === 'none')));
}
