// What script/change.sh is told, and how it is started.
import type { Command } from '../process/command.ts';
import { cleanEnvironment } from '../process/environment.ts';
import { SHARED_FILES } from '../process/launcher-script.ts';
import { fieldsOf } from '../process/request.ts';
import { oneScript } from '../process/shell-files.ts';
import change from './script/change.sh?raw';
import files from './script/files.sh?raw';
import guard from './script/guard.sh?raw';
import journal from './script/journal.sh?raw';
import make from './script/make.sh?raw';
import steps from './script/steps.sh?raw';

const SCRIPT = oneScript(change, { ...SHARED_FILES, files, guard, journal, make, steps }).replace(/^ +/gm, '');

type Item = string | number;

/** Each key becomes the script's array `plan_KEY`. A command becomes its fields, and `false` nothing. */
export type Plan = Readonly<Record<string, Item | boolean | readonly Item[] | Command | undefined>>;

function itemsOf(value: Plan[string]): readonly Item[] {
  if (value === undefined || value === false) return [];
  if (value === true) return ['yes'];
  if (typeof value !== 'object') return [value];
  return 'argv' in value ? fieldsOf(value, false) : value;
}

const escaped = (item: Item) => String(item).replaceAll('\\', '\\\\').replaceAll('\n', '\\n');
const unescaped = (text: string) => text.replace(/\\([\\n])/g, (_, letter) => (letter === 'n' ? '\n' : letter));

/** The plan goes by stdin, since it holds the steps' secrets, and a program's arguments are open to every user. */
export function scriptCommand(
  part: 'gate' | 'make' | 'report' | 'read',
  plan: Plan,
  timeoutSeconds: number,
  content?: Buffer,
): Command {
  const lines = Object.entries(plan).flatMap(([key, value]) =>
    itemsOf(value).map((item) => `${key} ${escaped(item)}\n`),
  );
  const text = lines.join('');
  return {
    argv: ['bash', '--norc', '--noprofile', '-c', SCRIPT, 'sysgate-change', part],
    // With a locale, each of its small programs would start more slowly.
    env: { ...cleanEnvironment(), LANG: 'C' },
    cwd: '/',
    stdin: `${Buffer.byteLength(text)}\n${text}${content?.toString('base64') ?? ''}`,
    timeoutSeconds,
  };
}

/** Reads the script's lines of a key and a value. Gives a function that lists the values of a key. */
export function parseEntries(text: string): (key: string) => string[] {
  // A full disk may have cut the last line short.
  const lines = text.split('\n').slice(0, -1);
  return (key) =>
    lines.filter((line) => line.startsWith(`${key} `)).map((line) => unescaped(line.slice(key.length + 1)));
}
