import { lstatSync, readlinkSync, type Stats } from 'node:fs';
import { isAbsolute, join } from 'node:path';

const MAX_LINKS = 40;

export function entryAt(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined; // What the gateway cannot look at, it cannot open for a caller either.
  }
}

/** Nothing for a link that cannot be read, such as another user's in /proc. */
function targetOf(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

/** Where a path leads. Whoever can replace one of the `links` on the way chooses the file. */
export interface Trail {
  /** The real path, which need not exist. */
  readonly end: string;
  readonly links: readonly string[];
}

const namesIn = (path: string) => path.split('/').filter((name) => name !== '' && name !== '.');

export function trailOf(path: string): Trail {
  const links: string[] = [];
  const pending = namesIn(path);
  let end = '/';
  // Below something that is not there, there is no link to look for. A long path has thousands of such names.
  const missing: string[] = [];
  for (let name = pending.shift(); name !== undefined; name = pending.shift()) {
    if (missing.length > 0) {
      if (name === '..') missing.pop();
      else missing.push(name);
      continue;
    }
    const next = join(end, name);
    const entry = entryAt(next);
    const target = entry?.isSymbolicLink() && links.length < MAX_LINKS ? targetOf(next) : undefined;
    if (target !== undefined) {
      links.push(next);
      pending.unshift(...namesIn(target));
      if (isAbsolute(target)) end = '/';
    } else if (entry || name === '..') end = next;
    else missing.push(name);
  }
  return { end: join(end, missing.join('/')), links };
}
