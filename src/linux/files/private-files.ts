// The files that a caller gets only where the config names them: the hidden entries of a home folder, which hold
// credentials and what runs at login, a repository's `.git`, and keys and password files anywhere.
import { closeSync, constants, openSync, readdirSync, readSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { ownAccount } from '../../support/account.ts';
import { ancestry, isWithin } from '../../support/paths.ts';
import { entryAt, trailOf } from './own/trail.ts';

const anyOf = (...patterns: string[]) => new RegExp(`/(${patterns.join('|')})$`, 'i');

const KEY_FOLDER = anyOf(
  String.raw`\.(ssh|gnupg|aws|azure|kube|password-store)`,
  'etc/(ssl/private|pki/tls/private|wireguard|credstore(.encrypted)?|NetworkManager/system-connections)',
);

/** Also with the ending of a backup. */
const KEY_FILE = anyOf(
  `(${[
    'id_(rsa|dsa|ecdsa|ed25519)(_sk)?|ssh_host_[a-z0-9]+_key|authorized_keys2?',
    String.raw`[^/]*\.(key|p12|pfx|jks|keystore|ppk|kdbx|keytab|htpasswd|secrets?|token)|privkey\d*\.pem`,
    String.raw`g?shadow|opasswd|htpasswd|(chap|pap)-secrets|credentials(\.json)?|debian\.cnf`,
    String.raw`\.(netrc|pgpass|my\.cnf|git-credentials|pypirc|npmrc|vault-token|vault[_-]pass(word)?(\.txt)?|envrc)`,
    String.raw`[^/]*\.env|\.env\.(?!example|sample|template|dist)[^/]+`,
  ].join('|')})(-|~|\\.(bak|old|orig))?`,
);

/** The header, with a key after it. A text that only mentions the header is no key. */
const PRIVATE_KEY = /^-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----\s+(Proc-Type:|[A-Za-z\d+/]{40})|^AGE-SECRET-KEY-1/m;
const SEARCHED_BYTES = 16 * 1024;

const USUAL_HOME = /^\/(root|(var\/)?home\/[^/]+)$/;

/** Whether its name says that the file or folder is for keys or passwords. */
export const isNamedAsKey = (path: string): boolean => KEY_FILE.test(path) || KEY_FOLDER.test(path);

/** Whether the real path `path` is named as a key, or lies in a folder of keys. Naming that folder as `root` opens it. */
export function isKeyBelow(root: string, path: string): boolean {
  const folder = ancestry(path).find((entry) => KEY_FOLDER.test(entry));
  return folder ? !isWithin(folder, root) : KEY_FILE.test(path);
}

export const isPrivateKey = (bytes: Buffer): boolean => PRIVATE_KEY.test(bytes.toString('latin1', 0, SEARCHED_BYTES));

export function holdsPrivateKey(path: string): boolean {
  if (!entryAt(path)?.isFile()) return false;
  let file: number | undefined;
  try {
    file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
    const start = Buffer.allocUnsafe(SEARCHED_BYTES);
    return isPrivateKey(start.subarray(0, readSync(file, start)));
  } catch {
    return false; // Whoever goes on to open it meets the same error.
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

/** The real paths of this user's home: as `HOME` has it, and as the account does. */
export const ownHomes = (): string[] => [
  ...new Set([homedir(), ownAccount()?.homedir ?? homedir()].map((home) => trailOf(home).end)),
];

/** Where the hidden links of a home lead. A dotfile manager keeps `.bashrc` in a folder that is not hidden. */
export function targetsOfHiddenLinks(home: string): string[] {
  try {
    return readdirSync(home, { withFileTypes: true })
      .filter((entry) => entry.isSymbolicLink() && entry.name.startsWith('.'))
      .map(({ name }) => trailOf(join(home, name)).end)
      .filter((target) => !isWithin(target, home));
  } catch {
    return [];
  }
}

export interface Closure {
  /** The file, or the folder above it, that a root would have to name. */
  readonly entry: string;
  readonly reason: string;
}

/** What a path alone does not tell of its machine. */
export interface PrivacyFacts {
  readonly homes: readonly string[];
  /** Where their hidden links lead. */
  readonly linked: readonly string[];
  readonly holdsKey: boolean;
}

function factsHere(path: string): PrivacyFacts {
  const homes = ownHomes();
  return { homes, linked: homes.flatMap(targetsOfHiddenLinks), holdsKey: holdsPrivateKey(path) };
}

/** Why the real path `path` is closed, unless one of the real paths `roots` is the private entry or lies in it. */
export function closureOf(path: string, roots: readonly string[], facts = factsHere(path)): Closure | undefined {
  const { homes, linked, holdsKey } = facts;
  const isNamed = (entry: string) => roots.some((root) => isWithin(entry, root) && isWithin(root, path));
  const way = ancestry(path);

  // Naming a folder of keys names the keys in it.
  const folder = way.find((entry) => KEY_FOLDER.test(entry));
  const key = folder ?? (KEY_FILE.test(path) || holdsKey ? path : undefined);
  if (key && !isNamed(key)) return { entry: key, reason: 'it is for keys or passwords' };

  if (way.some((entry) => basename(entry) === '.git' && !isNamed(entry))) {
    return { entry: path, reason: "it is git's own, and may hold tokens and commands that git runs" };
  }

  const isHome = (entry: string) => homes.includes(entry) || USUAL_HOME.test(entry);
  const isHidden = (entry: string) =>
    (basename(entry).startsWith('.') && isHome(dirname(entry))) || linked.includes(entry);
  const hidden = way.find((entry) => isHidden(entry) && !isNamed(entry));
  return hidden ? { entry: hidden, reason: 'it is among the hidden entries of a home folder' } : undefined;
}
