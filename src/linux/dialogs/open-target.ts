import { constants } from 'node:fs';
import { open, realpath, stat } from 'node:fs/promises';
import { isAbsolute, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { codeOf, messageOf, UserError } from '../../support/errors.ts';

/** The handlers of other schemes can install or run things. */
const SCHEMES = ['http:', 'https:', 'mailto:'];

const PROGRAM_NAME = /\.(desktop|kdelnk|appimage|run|jar|jnlp|exe|com|msi|bat|cmd|lnk)$/i;
const PROGRAM_START = /^(\x7fELF|MZ.*\0)/s;
const LAUNCHER_HEADING = /^(\xEF\xBB\xBF)?\s*(#.*\s+)?\[(KDE )?Desktop Entry\]/m;

/** FAT and NTFS drives mark every file executable. */
const DOCUMENT_NAME = /\.(pdf|txt|md|csv|html?|png|jpe?g|gif|webp|svg|mp[34]|mkv|od[tsp]|docx?|xlsx?|pptx?|zip)$/i;

async function startOf(path: string): Promise<string> {
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(1024));
    return buffer.toString('latin1', 0, bytesRead);
  } finally {
    await file.close();
  }
}

async function isProgram(path: string, mode: number): Promise<boolean> {
  const start = await startOf(path);
  if (PROGRAM_NAME.test(path) || PROGRAM_START.test(start)) return true;
  const isDocument = DOCUMENT_NAME.test(path);
  if (!isDocument && LAUNCHER_HEADING.test(start)) return true;
  return (mode & 0o111) !== 0 && (!isDocument || start.startsWith('#!'));
}

async function checkedPath(given: string): Promise<string> {
  try {
    const path = await realpath(given);
    const stats = await stat(path);
    if (stats.isDirectory()) return path;
    if (!stats.isFile()) throw new UserError(`${path} is neither a regular file nor a folder, so it was not opened.`);
    if (!(await isProgram(path, stats.mode))) return path;
    throw new UserError(`${path} is a program or a launcher, and opening it could run it. Open its folder instead.`);
  } catch (error) {
    if (error instanceof UserError) throw error;
    const isMissing = codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR';
    throw new UserError(
      isMissing
        ? `${given} does not exist. Give an existing path, or a URL that starts with https://.`
        : `${given} cannot be read: ${messageOf(error)}`,
    );
  }
}

function pathOf(url: URL): string {
  try {
    return fileURLToPath(url);
  } catch {
    throw new UserError(`${url.href} does not name a file on this machine. Give a path instead.`);
  }
}

/** The URL or absolute path to hand to xdg-open. A relative path starts at `home`. */
export async function checkedTarget(target: string, home: string): Promise<string> {
  if (!target.trim()) throw new UserError('target is empty. Give a path or a URL.');
  if (target.startsWith('-')) throw new UserError('target starts with "-", like an option. Give an absolute path.');
  if (!/^[a-z][a-z0-9+.-]*:/i.test(target)) {
    return checkedPath(isAbsolute(target) ? target : join(home, target.replace(/^~(\/|$)/, '')));
  }
  if (!URL.canParse(target)) throw new UserError(`${target} is not a valid URL.`);
  const url = new URL(target);
  if (url.protocol === 'file:') return checkedPath(pathOf(url));
  if (SCHEMES.includes(url.protocol)) return url.href.replaceAll(' ', '%20');
  throw new UserError(`${url.protocol} URLs are not opened. Give an absolute path, or an http, https or mailto URL.`);
}
