// How a worker sees the file system: the machine's own, read-only but for its profile's `write`, and with holes
// where the gateway's files and the profile's `hide` are.
import { isWithin, isWithinAny } from '../../support/paths.ts';
import { HOMES_FOLDER, LOG_FOLDER, SSH_FOLDER, STATE_FOLDER } from '../layout.ts';
import type { Surroundings } from '../needs.ts';
import { type Line, pathLines, word } from './text.ts';

/** ProtectSystem=strict leaves these writable. */
const LEFT_WRITABLE = ['/home', '/root', '/run/user', '/dev/shm'];

export interface Paths {
  readonly write: readonly string[];
  readonly hide: readonly string[];
}

export function gatewayPaths({ stateDir, auditFile, secretFiles }: Surroundings): string[] {
  const audit = auditFile ? [auditFile] : [];
  return [STATE_FOLDER, LOG_FOLDER, SSH_FOLDER, '/run/sysgate', '/run/credentials', stateDir, ...audit, ...secretFiles];
}

export function mountLines({ write, hide }: Paths, surroundings: Surroundings): Line[] {
  const scratch = surroundings.tmpDir ? [surroundings.tmpDir] : [];
  const ownPaths = gatewayPaths(surroundings);
  const writable = [...write.filter((path) => !isWithinAny(ownPaths, path)), ...scratch];
  const hidden = [...new Set([...ownPaths, ...hide])];
  // Nothing can be mounted in an inaccessible folder, so one that has a writable part becomes an empty folder instead.
  const emptied = hidden.filter((folder) => writable.some((path) => path !== folder && isWithin(folder, path)));
  const reopened = writable.filter((path) => isWithinAny(emptied, path));
  const writesEverywhere = write.includes('/');
  return [
    !writesEverywhere && 'ProtectSystem=strict',
    !writesEverywhere && 'ProtectKernelTunables=yes',
    !writesEverywhere && 'ProtectControlGroups=yes',
    ...pathLines(
      'ReadOnlyPaths',
      LEFT_WRITABLE.filter((path) => !isWithinAny(write, path) && !hidden.includes(path)),
    ),
    ...pathLines(
      'ReadWritePaths',
      writable.filter((path) => path !== '/' && !reopened.includes(path)),
    ),
    // systemd unquotes this setting before it splits it at a colon.
    ...[HOMES_FOLDER, ...emptied].map((folder) => `TemporaryFileSystem=${word(folder.replace(/[:\\]/g, '\\$&'))}:ro`),
    ...reopened.map((path) => `BindPaths=-${word(path)}`),
    ...pathLines(
      'InaccessiblePaths',
      hidden.filter((path) => !emptied.includes(path)),
    ),
  ];
}
