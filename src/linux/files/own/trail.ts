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

/** Nothing for what is no link, and for a link that cannot be read, such as another user's in /proc. */
function targetOf(path: string): string | undefined {
  try {
    return entryAt(path)?.isSymbolicLink() ? readlinkSync(path) : undefined;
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

export function trailOf(path: string): Trail {
  const links: string[] = [];
  const pending = path.split('/');
  let end = '/';
  for (let name = pending.shift(); name !== undefined; name = pending.shift()) {
    const next = join(end, name);
    const target = links.length < MAX_LINKS ? targetOf(next) : undefined;
    if (target === undefined) {
      end = next;
      continue;
    }
    links.push(next);
    pending.unshift(...target.split('/'));
    if (isAbsolute(target)) end = '/';
  }
  return { end, links };
}
