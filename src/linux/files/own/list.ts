// The one list of the gateway's own files. Every route by which a caller names a file asks here: the scratch space,
// file_edit, directory resources and path parameters.
//
// Secrets (tokens, the audit log, the state folder) are closed. Rules (configs and scripts) may be read but not changed,
// except in the scratch space, where they are closed too, since a command that is handed a file there may write to it.
import type { Stats } from 'node:fs';
import { basename, dirname, relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import { isWithin, SPARE_STATE_PREFIX } from '../../../support/paths.ts';
import { usualWorkFolder } from '../../work-folder.ts';
import { FileRefusal } from '../file-refusal.ts';
import { type CommandEntry, commandsOfRoots, filesNamedBy, type NamedFiles, type WithRoots } from './named-files.ts';
import { entryAt, type Trail, trailOf } from './trail.ts';

interface Entry extends CommandEntry {
  readonly directory?: string;
  readonly profile?: string;
  readonly hosts?: readonly string[];
  readonly parameters: readonly { readonly under?: string | readonly string[] }[];
}

/** The parts of a config that name files. */
export interface FileSettings extends WithRoots {
  readonly stateDir: string;
  readonly tmpDir?: string;
  readonly audit?: { readonly file?: string };
  readonly inputs: {
    readonly files: readonly string[];
    readonly tokenFiles: readonly string[];
    readonly globs: readonly { readonly directory: string; readonly pattern: string }[];
  };
  readonly tools: readonly Entry[];
  readonly resources: readonly Entry[];
  readonly mcpServers?: readonly Entry[];
}

export type Use = 'read' | 'write';

/** logrotate adds to a name: ".1", ".2.gz", "-20250131". */
export const isRotatedCopy = (log: string, path: string): boolean =>
  path.startsWith(log) && /^([.-]\d|\.gz$)/.test(path.slice(log.length));

/** What editors, package managers and people put around a name: "a~", ".a.swp", "#a#", "a.bak", "a.2025-01-31". */
const BACKUP_ENDING =
  /^(~|#|\.~\d+~|[._-](sw[a-p]|un~|bak|backup|old|orig|save|dpkg-\w+|rpm(save|new)|\d+)([._-]?[\d._-]+)?)$/;

export function isBackupOf(file: string, path: string): boolean {
  const [name, other] = [basename(file), basename(path)];
  const start = [name, `.${name}`, `#${name}`].find((prefix) => other.startsWith(prefix));
  return start !== undefined && dirname(file) === dirname(path) && BACKUP_ENDING.test(other.slice(start.length));
}

const namedFiles = new WeakMap<FileSettings, NamedFiles>();

function isExecutable(path: string): boolean {
  const stats = entryAt(path);
  if (stats?.isSymbolicLink()) return isExecutableFile(entryAt(trailOf(path).end));
  return isExecutableFile(stats);
}

const isExecutableFile = (stats: Stats | undefined) => stats?.isFile() === true && (stats.mode & 0o111) !== 0;

/** The list as the disk stands now. Make a new one for each call, since links can change. */
export class OwnFiles {
  readonly #trails = new Map<string, Trail>();
  #scripts: string[] | undefined;

  constructor(private readonly settings: FileSettings) {}

  /** Why a caller may not use the file at this real path, if so. It completes "Cannot read path: …". */
  objection(path: string, use: Use): string | undefined {
    const secret = this.#asSecret(path);
    if (secret) return `${secret}, and is closed to callers`;
    const { tmpDir } = this.settings;
    if (use === 'read' && !(tmpDir && this.#isIn(tmpDir, path))) return undefined;
    const rule = this.#asRule(path);
    return rule && `${rule}, which only a person may ${use === 'read' ? 'open here' : 'change'}`;
  }

  realPathOf(path: string): string {
    return this.#trail(path).end;
  }

  /** For `withPlace`. */
  guard(use: Use): (path: string) => void {
    return (path) => {
      const objection = this.objection(path, use);
      if (objection) throw new FileRefusal(objection);
    };
  }

  /** Whether one of the listed files lies somewhere below this real path. */
  liesBelow(folder: string): boolean {
    const { audit, inputs } = this.settings;
    return [audit?.file ?? [], inputs.files, this.scripts()].flat().some((file) => {
      const { end, links } = this.#trail(file);
      return [end, ...links].some((path) => isWithin(folder, path) && entryAt(path));
    });
  }

  #asSecret(path: string): string | undefined {
    const { audit, inputs } = this.settings;
    if (this.#isState(path)) return "it is in the gateway's state folder";
    const isBackup = inputs.tokenFiles.some((file) => isBackupOf(this.#trail(file).end, path));
    if (isBackup || this.#isAmong(inputs.tokenFiles, path)) return 'it holds a token';
    if (!audit?.file) return undefined;
    const isRotated = isRotatedCopy(this.#trail(audit.file).end, path);
    return isRotated || this.#isAmong([audit.file], path) ? "it is the gateway's audit log" : undefined;
  }

  #asRule(path: string): string | undefined {
    if (this.#isAmong(this.settings.inputs.files, path) || this.#matchesInclude(path)) {
      return "it is part of the gateway's own config";
    }
    if (this.#isAmong(this.scripts(), path)) return "it is a script that the gateway's config runs";
    return this.#isIn(usualWorkFolder(), path) ? "it is in the folder where the gateway's commands run" : undefined;
  }

  /** A service can write little but its state folder, so a config may well set a part of that aside for callers. */
  #isState(path: string): boolean {
    const { stateDir, tmpDir, tools, resources } = this.settings;
    if (path.startsWith(SPARE_STATE_PREFIX)) return true;
    const state = this.#trail(stateDir);
    if (!isWithin(state.end, path)) return state.links.includes(path);
    const setAside = [...tools, ...resources].flatMap(({ directory, workingDir, parameters }) => [
      directory,
      workingDir,
      ...parameters.flatMap(({ under }) => under),
    ]);
    return ![tmpDir, usualWorkFolder(), ...setAside].some(
      (folder) => folder && this.#isIn(folder, path) && !this.#isIn(folder, state.end),
    );
  }

  /** Whether an `include` glob would take in the file, which need not exist yet. */
  #matchesInclude(path: string): boolean {
    return this.settings.inputs.globs.some(({ directory, pattern }) => {
      const { base, glob } = picomatch.scan(pattern, { unescape: true });
      const { end, links } = this.#trail(resolve(directory, base));
      if (links.includes(path)) return true;
      if (!isWithin(end, path)) return false;
      return glob ? picomatch.isMatch(relative(end, path), glob) : end === path;
    });
  }

  /** The scripts that the config's commands name. */
  scripts(): string[] {
    const { tools, resources, mcpServers = [] } = this.settings;
    const named =
      namedFiles.get(this.settings) ??
      filesNamedBy([...tools, ...resources, ...mcpServers, ...commandsOfRoots(this.settings)]);
    namedFiles.set(this.settings, named);
    this.#scripts ??= [
      ...[...named.interpreted].filter((path) => !entryAt(this.#trail(path).end)?.isDirectory()),
      ...[...named.mentioned].filter(isExecutable),
    ];
    return this.#scripts;
  }

  #isAmong(files: readonly string[], path: string): boolean {
    const stats = files.length > 0 ? entryAt(path) : undefined;
    const isHardLinkOf = (other: string) => {
      const own = stats?.isFile() && stats.nlink > 1 ? entryAt(other) : undefined;
      return own !== undefined && own.ino === stats?.ino && own.dev === stats.dev;
    };
    return files.some((file) => {
      const { end, links } = this.#trail(file);
      return end === path || links.includes(path) || isHardLinkOf(end);
    });
  }

  #isIn(folder: string, path: string): boolean {
    return isWithin(this.#trail(folder).end, path);
  }

  #trail(path: string): Trail {
    const trail = this.#trails.get(path) ?? trailOf(path);
    this.#trails.set(path, trail);
    return trail;
  }
}
