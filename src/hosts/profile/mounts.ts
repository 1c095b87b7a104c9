// How a command under bubblewrap sees the file system. A socket can be connected to even on a read-only mount, and the
// session's bus would start any program outside the sandbox, so /run and /tmp, where sockets live, are replaced.
import { realpathSync, statSync } from 'node:fs';
import { expandHome, isWithinAny } from '../../support/paths.ts';

const REPLACED = ['/run', '/tmp'];
const NIXOS_PROGRAMS = ['/run/current-system', '/run/wrappers'];

export interface View {
  readonly write: readonly string[];
  readonly hide: readonly string[];
  /** Kept in sight even inside /run or /tmp. */
  readonly show: readonly string[];
  /** Files that stay read-only even inside a writable folder. */
  readonly freeze: readonly string[];
  /** The gateway's own files, and the session's sockets. */
  readonly secrets: readonly string[];
}

interface Mount {
  readonly path: string;
  readonly words: readonly string[];
  /** What must follow the mounts inside it. */
  readonly closing?: readonly string[];
}

/** Looked up for each call, since files come and go. */
function existing(paths: readonly string[]): string[] {
  const found = paths.flatMap((path) => {
    try {
      return realpathSync.native(expandHome(path));
    } catch {
      return [];
    }
  });
  return [...new Set(found)];
}

/** Reading it is refused. A folder that seemed empty would be a wrong answer. */
function hiding(path: string): Mount {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory())
    return { path, words: ['--ro-bind', '/dev/null', path] };
  return { path, words: ['--perms', '0111', '--tmpfs', path], closing: ['--remount-ro', path] };
}

/** bubblewrap's arguments. Of two paths the longer decides, so `write` can open a folder inside a hidden one. */
export function mountWords(view: View): string[] {
  const [write, hide, secrets] = [existing(view.write), existing(view.hide), existing(view.secrets)];
  const isReplaced = (path: string) => isWithinAny(REPLACED, path) && !REPLACED.includes(path);
  const shown = [
    ...existing(view.show).filter((path) => isReplaced(path) && !isWithinAny([...hide, ...write], path)),
    ...(write.length > 0
      ? existing(view.freeze).filter((path) => isWithinAny(write, path) && !isWithinAny(hide, path))
      : []),
  ];
  // What is out of sight already needs no mount, and each mount takes time.
  const secretsInSight = secrets.filter((path) => !isReplaced(path) || isWithinAny([...shown, ...write], path));
  const mounts: Mount[] = [
    { path: '/', words: [write.includes('/') ? '--bind' : '--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'] },
    { path: '/run', words: ['--tmpfs', '/run'] },
    { path: '/tmp', words: ['--perms', '1777', '--tmpfs', '/tmp'] },
    ...NIXOS_PROGRAMS.map((path) => ({ path, words: ['--ro-bind-try', path, path] })),
    ...shown.map((path) => ({ path, words: ['--ro-bind', path, path] })),
    ...write.filter((path) => path !== '/').map((path) => ({ path, words: ['--bind', path, path] })),
    ...[...new Set([...hide, ...secretsInSight])].map(hiding),
  ].sort((a, b) => a.path.length - b.path.length);
  return [...mounts.flatMap(({ words }) => words), ...mounts.flatMap(({ closing = [] }) => closing)];
}
