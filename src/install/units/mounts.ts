// How a worker sees the file system: the machine's own, read-only but for its profile's `write`, and with holes
// where the gateway's files and the profile's `hide` are.
import { accessUnder } from '../../linux/files/profile-paths.ts';
import { foldersToPin } from '../../linux/files/sandbox-paths.ts';
import { BOOT_ID } from '../../process/identity.ts';
import { isWithin, isWithinAny } from '../../support/paths.ts';
import { BOOT_ID_COPY, HOMES_FOLDER, LOG_FOLDER, SSH_FOLDER, STATE_FOLDER } from '../layout.ts';
import type { Surroundings } from '../needs.ts';
import { type Line, pathLines, word } from './text.ts';

/** ProtectSystem=strict leaves these writable. */
const LEFT_WRITABLE = ['/home', '/root', '/run/user', '/dev/shm'];

export interface Paths {
  readonly write: readonly string[];
  /** Folders that exist. */
  readonly hide: readonly string[];
  /** The config's files. */
  readonly configFiles: readonly string[];
  /** Other tools' scripts inside `write`, which stay read-only. */
  readonly scripts: readonly string[];
}

export function gatewayPaths({ stateDir, auditFile, secretFiles }: Surroundings): string[] {
  const audit = auditFile ? [auditFile, `${auditFile}.1`] : [];
  return [STATE_FOLDER, LOG_FOLDER, SSH_FOLDER, '/run/sysgate', '/run/credentials', stateDir, ...audit, ...secretFiles];
}

export function mountLines({ write, hide, configFiles, scripts }: Paths, surroundings: Surroundings): Line[] {
  const scratch = surroundings.tmpDir ? [surroundings.tmpDir] : [];
  const ownPaths = gatewayPaths(surroundings);
  const writable = [...write.filter((path) => !isWithinAny(ownPaths, path)), ...scratch];
  const hidden = [...new Set([...ownPaths, ...configFiles, ...hide])];
  // Nothing can be mounted in an inaccessible folder, so one that has a writable part becomes an empty folder instead.
  const emptied = hidden.filter((folder) => writable.some((path) => path !== folder && isWithin(folder, path)));
  const reopened = writable.filter((path) => isWithinAny(emptied, path));
  const writesEverywhere = write.includes('/');
  const accessTo = accessUnder({ write: writable, hide: hidden });
  const kept = writesEverywhere ? hide : [...hidden, ...scripts];
  const pinned = foldersToPin(kept, (path) => accessTo(path) === 'write');
  // The unit does not start without one of these, which would show once it was made again.
  const required = hide.filter(
    (path) => !isWithinAny(emptied, path) && !hidden.some((other) => other !== path && isWithin(other, path)),
  );
  return [
    !writesEverywhere && 'ProtectSystem=strict',
    !writesEverywhere && 'ProtectKernelTunables=yes',
    !writesEverywhere && 'ProtectControlGroups=yes',
    // Those two mount a new /proc. In a container that has the host's boot ID, for which `journalctl -b` finds nothing.
    !writesEverywhere && `BindReadOnlyPaths=-${BOOT_ID_COPY}:${BOOT_ID}`,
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
    ...[...new Set([...reopened, ...pinned])].map((path) => `BindPaths=-${word(path)}`),
    ...pathLines(
      'InaccessiblePaths',
      hidden.filter((path) => !emptied.includes(path) && !required.includes(path)),
    ),
    ...required.map((path) => `InaccessiblePaths=${word(path)}`),
    ...pathLines(
      'ReadOnlyPaths',
      scripts.filter((path) => accessTo(path) === 'write'),
    ),
  ];
}
