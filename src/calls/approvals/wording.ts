// The text of a request, for a form, a dialog, a terminal or a notification.
import type { Effects, Preview, WayToAnswer } from '../../catalog/approval.ts';
import type { ApprovalRequest, RequestArgument } from '../../catalog/approval-request.ts';
import { SECRET_MASK } from '../../catalog/arguments.ts';
import { escapeControls, jsonEscape, shellWord, shortened } from '../../support/quoting.ts';

const MAX_SUMMARY_LENGTH = 300;

/** Enough spaces would wrap what follows them onto a line of its own, or push it out of sight. */
const PADDING = / {17,}/g;

export const STEP_LABELS = {
  save: 'Saved first',
  check: 'Then check',
  apply: 'Then apply',
  verify: 'Then verify',
  undo: 'To undo',
};

function spell(character: string): string {
  if (character === '\n') return '\\n';
  return character.length > 1 ? `\\u{${character.codePointAt(0)?.toString(16)}}` : jsonEscape(character);
}

/** One line in which every character can be seen. */
export const visible = (text: string): string =>
  escapeControls(text, { blanksToo: true, spell }).replace(PADDING, (spaces) => `\\{${spaces.length} spaces}`);

/** The same for text that has lines of its own. */
export const visibleLines = (text: string): string => text.split('\n').map(visible).join('\n');

export const argumentText = ({ name, value }: RequestArgument): string =>
  `${name} = ${value === undefined ? SECRET_MASK : JSON.stringify(value)}`;

/** A YAML block and a command's output end in a line break. */
export const withoutLastBreak = (text: string): string => text.replace(/\n$/, '');

/** The lines are indented, so that none can pose as a line of the request. */
const block = (label: string, lines: readonly string[]) => [`${label}:`, ...lines.map((line) => `  ${line}`)];

const commandLines = (label: string, command: string) =>
  command.includes('\n') ? block(label, command.split('\n')) : [`${label}: ${command}`];

/** Spaces that would count as padding once their line is indented, and are few enough to be a file's own layout. */
const DEEP_INDENTATION = /(?<! ) {15,64}(?! )/g;

/** A tab and a long run of spaces are drawn as an editor draws them, so that a diff keeps its shape. */
export const linesOfPreview = ({ text }: Preview): string[] =>
  withoutLastBreak(text)
    .replaceAll('\t', '→   ')
    .replace(DEEP_INDENTATION, (spaces) => ' '.padEnd(spaces.length, '·'))
    .split('\n');

const previewLines = (preview: Preview) =>
  block(preview.hosts ? `Preview on ${preview.hosts.join(', ')}` : 'Preview', linesOfPreview(preview));

export const effectLines = ({ previews = [], followUps = [] }: Effects): string[] => [
  ...previews.flatMap(previewLines),
  ...followUps.flatMap((followUp) => commandLines(STEP_LABELS[followUp.step], followUp.command)),
];

/** Plain text, to be shown whole and never as markup. Its only control characters are its own line breaks. */
export function wordRequest(request: ApprovalRequest): string {
  const { tool, calledAs, caller, arguments: args, message, command, profile } = request;
  return [
    ...(command ? commandLines('Command', command) : []),
    ...(profile ? [`Profile: ${profile}`] : []),
    calledAs ? `Tool: ${calledAs}, for a change by ${tool}` : `Tool: ${tool}`,
    `Caller: ${caller}`,
    ...(args.length > 0 ? block('Arguments', args.map(argumentText)) : ['Arguments: none']),
    ...(message ? [`Message: ${withoutLastBreak(message)}`] : []),
    ...effectLines(request),
  ]
    .map(visible)
    .join('\n');
}

/** One line for a notification. That leaves the machine, so it withholds all that the audit trail does. */
export function summarize({ tool, calledAs = tool, caller, arguments: args, command }: ApprovalRequest): string {
  const isOneLine = command !== undefined && !command.includes('\n');
  const publicText = (argument: RequestArgument) =>
    argumentText(argument.isPrivate ? { name: argument.name } : argument);
  const what = isOneLine ? command : args.map(publicText).join(', ');
  const line = `${calledAs} waits for approval, asked by ${caller}${what && `: ${what}`}`;
  return shortened(visible(line), MAX_SUMMARY_LENGTH);
}

/** Completes "Ask the user to …". */
export function wordWaysToAnswer(id: string, ways: readonly WayToAnswer[]): string {
  const wordWay = (way: WayToAnswer) => {
    if (way.at === 'page') return `open ${way.url}`;
    if (way.at === 'api') return `run \`sysgate approve ${id} --server ADDRESS\` with their own token`;
    return `run \`sysgate approve ${id} --config ${shellWord(way.configFile)}\` (or \`sysgate deny\`) on the server's machine`;
  };
  return ways.map(wordWay).join(', or ');
}
