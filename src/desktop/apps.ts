import { readdir, readFile, stat } from 'node:fs/promises';
import { basename, isAbsolute, join } from 'node:path';
import { findProgram } from '../process/environment.ts';
import { UserError } from '../support/errors.ts';
import { didYouMean } from '../support/nearest.ts';
import type { Connection, InstalledApp } from './types.ts';

type Environment = Connection['env'];

const MAX_FILE_BYTES = 1024 * 1024;
const ESCAPES: Record<string, string> = { s: ' ', n: '\n', t: '\t', r: '\r', '\\': '\\' };

export interface DesktopEntry extends InstalledApp {
  readonly file: string;
  readonly exec: string;
  readonly icon?: string;
  readonly folder?: string;
  readonly needsTerminal: boolean;
  /** Whether the desktop's own menu would show it. */
  readonly isListed: boolean;
}

/** Applications are also installed in folders that only the user's own PATH names. */
export const programPath = (env: Environment): string =>
  [...new Set(`${process.env.PATH ?? ''}:${env.PATH ?? ''}`.split(':').filter(isAbsolute))].join(':');

/** The first one wins. */
function applicationFolders({ HOME = '', XDG_DATA_HOME, XDG_DATA_DIRS }: Environment): string[] {
  const shared = (XDG_DATA_DIRS || '/usr/local/share:/usr/share').split(':');
  const all = [XDG_DATA_HOME || join(HOME, '.local/share'), ...shared];
  return all.filter(isAbsolute).map((folder) => join(folder, 'applications'));
}

function mainGroup(text: string): Map<string, string> {
  const keys = new Map<string, string>();
  let isInside = false;
  for (const line of text.split('\n').map((untrimmed) => untrimmed.trim())) {
    if (line.startsWith('[')) isInside = line === '[Desktop Entry]';
    const [, key, value = ''] = /^([A-Za-z0-9-]+)\s*=\s*(.*)$/.exec(line) ?? [];
    const plain = value.replace(/\\(.)/g, (whole, letter: string) => ESCAPES[letter] ?? whole);
    if (isInside && key) keys.set(key, plain);
  }
  return keys;
}

async function readEntry(id: string, file: string, env: Environment): Promise<DesktopEntry | undefined> {
  const stats = await stat(file).catch(() => undefined);
  if (!stats?.isFile() || stats.size > MAX_FILE_BYTES) return undefined;
  const keys = mainGroup(await readFile(file, 'utf8').catch(() => ''));
  const [name, exec, required] = [keys.get('Name'), keys.get('Exec'), keys.get('TryExec')];
  if (keys.get('Type') !== 'Application' || keys.get('Hidden') === 'true' || !name || !exec) return undefined;
  if (required && !findProgram(required, programPath(env))) return undefined;
  const desktops = env.XDG_CURRENT_DESKTOP?.split(':') ?? [];
  const namesThisDesktop = (list?: string) => list?.split(';').some((desktop) => desktops.includes(desktop));
  const isForHere = (namesThisDesktop(keys.get('OnlyShowIn')) ?? true) && !namesThisDesktop(keys.get('NotShowIn'));
  const needsTerminal = keys.get('Terminal') === 'true';
  const isListed = isForHere && !needsTerminal && keys.get('NoDisplay') !== 'true';
  return {
    id,
    name,
    file,
    exec,
    icon: keys.get('Icon'),
    folder: keys.get('Path') || undefined,
    needsTerminal,
    isListed,
  };
}

async function desktopEntries(env: Environment): Promise<DesktopEntry[]> {
  const files = new Map<string, string>();
  for (const folder of applicationFolders(env)) {
    for (const path of await readdir(folder, { recursive: true }).catch(() => [])) {
      const id = path.replaceAll('/', '-');
      if (id.endsWith('.desktop') && !files.has(id)) files.set(id, join(folder, path));
    }
  }
  const entries = await Promise.all([...files].map(([id, file]) => readEntry(id, file, env)));
  return entries.filter((entry) => entry !== undefined).sort((a, b) => a.name.localeCompare(b.name));
}

export async function installedApps(env: Environment): Promise<InstalledApp[]> {
  return (await desktopEntries(env)).filter(({ isListed }) => isListed).map(({ id, name }) => ({ id, name }));
}

/** By ID, else by name, else by program, else by a part of its name or ID. Refuses none or several. */
export async function findApp(query: string, env: Environment): Promise<DesktopEntry> {
  const entries = await desktopEntries(env);
  const listed = entries.filter(({ isListed }) => isListed);
  const wanted = query.trim().toLowerCase();
  const [entry, ...others] =
    [
      entries.filter(({ id }) => id === query),
      entries.filter(({ id }) => [wanted, `${wanted}.desktop`].includes(id.toLowerCase())),
      listed.filter(({ name }) => name.toLowerCase() === wanted),
      listed.filter(({ exec }) => basename(exec.split(' ')[0] ?? '') === wanted),
      listed.filter(({ id, name }) => wanted.length > 2 && `${name}\n${id}`.toLowerCase().includes(wanted)),
    ].find((matches) => matches.length > 0) ?? [];
  if (!entry) {
    const names = listed.map(({ name }) => name);
    const hint = didYouMean(query, names);
    throw new UserError(
      `No application is called ${JSON.stringify(query)}.${hint} Call desktop_launch without app for the list.`,
    );
  }
  if (others.length > 0) {
    const ids = [entry, ...others].slice(0, 10).map(({ id }) => id);
    throw new UserError(`${JSON.stringify(query)} fits several applications. Give one ID: ${ids.join(', ')}.`);
  }
  if (entry.needsTerminal) throw new UserError(`${entry.id} runs in a terminal. Launch a terminal, and type it there.`);
  return entry;
}
