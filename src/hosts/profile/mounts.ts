// How a command under bubblewrap sees the file system. A socket can be connected to even on a read-only mount, and the
// session's bus would start any program outside the sandbox, so /run and /tmp, where sockets live, are replaced.
import { readdirSync, readlinkSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { entryAt, trailOf } from '../../linux/files/own/trail.ts';
import { foldersToPin, replaceableLinkTo } from '../../linux/files/sandbox-paths.ts';
import { UserError } from '../../support/errors.ts';
import { ancestry, expandHome, isWithin } from '../../support/paths.ts';

const REPLACED = ['/run', '/tmp'];
const NIXOS_PROGRAMS = ['/run/current-system', '/run/wrappers'];
/** Each entry of a copied folder is a mount, and each mount takes longer than the one before. */
const MAX_COPIED_ENTRIES = 500;

export interface View {
  readonly write: readonly string[];
  readonly hide: readonly string[];
  /** Kept in sight even inside /run or /tmp. */
  readonly show: readonly string[];
  /** These stay read-only even inside a writable folder. */
  readonly freeze: readonly string[];
  /** The gateway's own files, keys, and the session's sockets. Unlike `hide`, one that does not exist is passed over. */
  readonly secrets: readonly string[];
  /** Secrets that are only covered, and so show if they are replaced during the call. Copying a folder takes time. */
  readonly covered?: readonly string[];
  /** Keeps the machine's own /proc, /run and /tmp, for a command that can open no socket. */
  readonly seesMachine?: boolean;
}

interface Mount {
  readonly path: string;
  readonly words: readonly string[];
  /** What must follow the mounts inside it. */
  readonly closing?: readonly string[];
}

type Access = 'write' | 'read' | 'none';

/** Looked up for each call, since files come and go. */
const real = (paths: readonly string[]) => [...new Set(paths.map((path) => trailOf(expandHome(path)).end))];
const existing = (paths: readonly string[]) => real(paths).filter(entryAt);
const isFolder = (path: string) => entryAt(path)?.isDirectory() === true;

/** Gives the access to a path by the longest of the layers' paths that holds it. In a tie the later layer wins. */
function layered(...layers: (readonly [Access, readonly string[]])[]): (path: string) => Access {
  const byPath = new Map(layers.flatMap(([access, paths]) => paths.map((path) => [path, access] as const)));
  return (path) => byPath.get(ancestry(path).find((folder) => byPath.has(folder)) ?? '') ?? 'read';
}

/** The view's real paths, and what they add up to. */
function resolved(view: View) {
  const [write, hide, secrets] = [
    existing(view.write),
    real(view.hide),
    existing([...view.secrets, ...(view.covered ?? [])]),
  ];
  const replaced = view.seesMachine ? [] : REPLACED;
  const unshown = layered(['none', replaced], ['write', write]);
  const shown = existing(view.show).filter(
    (path) => unshown(path) === 'none' && !REPLACED.includes(path) && !hide.some((folder) => isWithin(folder, path)),
  );
  const accessTo = layered(['none', replaced], ['read', shown], ['write', write], ['none', [...hide, ...secrets]]);
  // What is out of sight already needs no mount, and each mount takes time.
  const needsHiding = (path: string) => accessTo(dirname(path)) !== 'none' || [...write, ...shown].includes(path);
  const holdsOpenPart = (folder: string) => write.some((path) => isWithin(folder, path));
  const hidden = [...new Set([...hide, ...secrets])].filter((path) => needsHiding(path) || holdsOpenPart(path));
  return { write, hide, shown, hidden, accessTo };
}

const existingFolderAbove = (path: string) => ancestry(dirname(path)).find(isFolder) ?? '/';

function entriesOf(folder: string) {
  try {
    const entries = readdirSync(folder, { withFileTypes: true });
    return folder === '/' || entries.length > MAX_COPIED_ENTRIES ? undefined : entries;
  } catch {
    return undefined;
  }
}

function faultOf(written: string, { write, accessTo }: ReturnType<typeof resolved>): string | undefined {
  const { end: path } = trailOf(expandHome(written));
  const link = replaceableLinkTo(expandHome(written), write);
  if (link) return `a tool could replace the link ${link}; hide ${path} instead`;
  if (isFolder(path)) return undefined;
  const folder = existingFolderAbove(path);
  const instead = folder === '/' || write.includes(folder) ? 'a folder that you put it in' : `the folder ${folder}`;
  const fix = entryAt(path) ? `hide ${instead} instead` : `create it as a folder, or hide ${instead}`;
  const event = entryAt(path) ? 'replaced' : 'made';
  if (accessTo(folder) === 'write') return `it would show once it is ${event}, as ${folder} is writable; ${fix}`;
  return accessTo(folder) === 'read' && !entriesOf(folder) ? `it would show once it is ${event}; ${fix}` : undefined;
}

/** For each path of `hide`, why the kernel cannot keep it hidden, if so, and what to hide instead. */
export function hideFaults(view: View): (string | undefined)[] {
  const paths = resolved(view);
  return view.hide.map((path) => {
    const fault = faultOf(path, paths);
    return fault && `${path} cannot be kept hidden: ${fault}`;
  });
}

/** Reading it is refused. A folder that seemed empty would be a wrong answer. */
function hiding(path: string): Mount {
  if (!isFolder(path)) return { path, words: ['--ro-bind', '/dev/null', path] };
  return { path, words: ['--perms', '0111', '--tmpfs', path], closing: ['--remount-ro', path] };
}

/** A folder that has only the entries of this moment, so that no file which is replaced or made later shows in it. */
function copying(folder: string, hidden: readonly string[]): Mount[] {
  const words = entriesOf(folder)?.flatMap((entry) => {
    const path = join(folder, entry.name);
    if (hidden.includes(path)) return [];
    return entry.isSymbolicLink() ? ['--symlink', readlinkSync(path), path] : ['--ro-bind-try', path, path];
  });
  if (!words) return [];
  const mode = (statSync(folder).mode & 0o7777).toString(8);
  return [{ path: folder, words: ['--perms', mode, '--tmpfs', folder, ...words], closing: ['--remount-ro', folder] }];
}

const binding = (option: string) => (path: string) => ({ path, words: [option, path, path] });

const PRIVATE_MOUNTS: readonly Mount[] = [
  { path: '/proc', words: ['--proc', '/proc'] },
  { path: '/run', words: ['--tmpfs', '/run'] },
  { path: '/tmp', words: ['--perms', '1777', '--tmpfs', '/tmp'] },
  ...NIXOS_PROGRAMS.map(binding('--ro-bind-try')),
];

/** bubblewrap's arguments. Of two paths the longer decides, so `write` can open a folder inside a hidden one. */
export function mountWords(view: View): string[] {
  const paths = resolved(view);
  const { write, hide, shown, hidden, accessTo } = paths;
  const unkept = view.hide.find((path) => faultOf(path, paths));
  if (unkept) throw new UserError(`Nothing was run, since ${unkept} cannot be kept hidden: ${faultOf(unkept, paths)}.`);

  const isWritable = (path: string) => accessTo(path) === 'write';
  const frozen = existing(view.freeze).filter(isWritable);
  const pinned = foldersToPin([...hidden, ...frozen], isWritable).filter(entryAt);
  const covered = real(view.covered ?? []);
  const isOnlyCovered = (path: string) => !hide.includes(path) && covered.includes(path);
  const foldersOfFiles = hidden.filter((path) => !isFolder(path) && !isOnlyCovered(path)).map(existingFolderAbove);
  const copied = [...new Set(foldersOfFiles)].filter((folder) => accessTo(folder) === 'read');
  const copies = copied.flatMap((folder) => copying(folder, hidden));
  const mounts: Mount[] = [
    { path: '/', words: [write.includes('/') ? '--bind' : '--ro-bind', '/', '/', '--dev', '/dev'] },
    ...(view.seesMachine ? [] : PRIVATE_MOUNTS),
    ...shown.filter((path) => !copies.some((copy) => copy.path === path)).map(binding('--ro-bind')),
    ...copies,
    ...[...new Set([...write, ...pinned])].filter((path) => path !== '/').map(binding('--bind')),
    ...frozen.map(binding('--ro-bind')),
    ...hidden.filter(entryAt).map(hiding),
  ].sort((a, b) => a.path.length - b.path.length);
  return [...mounts.flatMap(({ words }) => words), ...mounts.flatMap(({ closing = [] }) => closing)];
}
