import { UserError } from '../../support/errors.ts';

export const HEADER = '# Written by "sysgate install", which replaces this file.';

/** A line of a generated file. A false one is left out. */
export type Line = string | false | undefined;

export const fileText = (lines: readonly Line[]): string =>
  `${[HEADER, ...lines].filter((line) => typeof line === 'string').join('\n')}\n`;

/** `text` as one word of a setting, with no specifier left in it. */
export function word(text: string): string {
  if (/\p{Cc}/u.test(text)) {
    throw new UserError(`systemd takes no control character in a path, as in ${JSON.stringify(text)}. Rename it.`);
  }
  return /^[\w@+=,./-]+$/.test(text) ? text : `"${text.replace(/["\\]/g, '\\$&').replaceAll('%', '%%')}"`;
}

/** A line for each path. The "-" lets the unit start where a path is missing. */
export const pathLines = (setting: string, paths: readonly string[]): string[] =>
  [...new Set(paths)].map((path) => `${setting}=${word(`-${path}`)}`);

/** A socket that only the gateway's user can open, and that stops with the gateway's own. */
export function privateSocket(description: string, path: string, more: readonly Line[]): string {
  return fileText([
    '[Unit]',
    `Description=${description}`,
    'PartOf=sysgate.socket',
    '',
    '[Socket]',
    `ListenStream=${path}`,
    'SocketUser=sysgate',
    'SocketMode=0600',
    'RemoveOnStop=yes',
    '# Reaching this limit would close the socket for good.',
    'TriggerLimitIntervalSec=0',
    ...more,
  ]);
}
