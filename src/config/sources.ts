import { type Stats, statSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { glob, globSync } from 'tinyglobby';
import type { ConfigInputs, ResourceConfig, ToolConfig } from './types.ts';
import type { YamlTree } from './yaml-tree.ts';

const globOptions = (cwd: string) => ({ cwd, absolute: true, expandDirectories: false });

/** Links are followed, so that a swapped link reads as another file. */
const stampOf = (stats: Stats | undefined) =>
  stats?.isFile() ? [stats.dev, stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join() : '';

function statOrNothing(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined; // Reading it reports the cause.
  }
}

/** The files and globs that one load read, each as it was just before, so that no later change is missed. */
export class Sources {
  /** The config and its includes as they were parsed, by path. */
  readonly trees = new Map<string, YamlTree>();
  readonly #files = new Map<string, Stats | undefined>();
  readonly #globs: { directory: string; pattern: string; matches: string[] }[] = [];
  readonly #scripts = new Set<string>();
  readonly #tokenFiles = new Set<string>();
  /** There may be thousands, so among the inputs their globs stand for them. */
  readonly #onlyMatched = new Set<string>();

  get files(): string[] {
    return [...this.#files.keys()];
  }

  get inputs(): ConfigInputs {
    const globs = this.#globs.map(({ directory, pattern }) => ({ directory, pattern }));
    const files = this.files.filter((path) => !this.#scripts.has(path) && !this.#onlyMatched.has(path));
    return { files, configFiles: [...this.trees.keys()], tokenFiles: [...this.#tokenFiles], globs };
  }

  /** What `look` gives while nothing has changed. */
  get asLoaded(): string {
    return JSON.stringify([[...this.#files.values()].map(stampOf), this.#globs.map(({ matches }) => matches)]);
  }

  /** Differs between two loads when a script that a command names has changed. */
  get scriptStamps(): string {
    return [...this.#scripts].map((path) => stampOf(this.#files.get(path))).join(' ');
  }

  /** Whether a file that is neither config nor token has changed since, as an inventory or ssh's config may. */
  haveOtherInputsChanged(): boolean {
    const inputs = [...this.inputs.files, ...this.#onlyMatched];
    const others = inputs.filter((path) => !this.trees.has(path) && !this.#tokenFiles.has(path));
    return others.some((path) => stampOf(this.#files.get(path)) !== stampOf(statOrNothing(path)));
  }

  addFile(path: string): void {
    this.#onlyMatched.delete(path);
    if (!this.#files.has(path)) this.#files.set(path, statOrNothing(path));
  }

  addTokenFile(path: string): void {
    this.#tokenFiles.add(path);
    this.addFile(path);
  }

  /** Returns the files that match, by name. */
  addGlob(directory: string, pattern: string): string[] {
    const matches = globSync(pattern, globOptions(directory)).sort();
    this.#globs.push({ directory, pattern, matches });
    return matches;
  }

  /** For files that another program reads: an edit of one counts as a change, as a new match does. */
  addMatches(directory: string, pattern: string): void {
    for (const path of this.addGlob(directory, pattern).filter((match) => !this.#files.has(match))) {
      this.addFile(path);
      this.#onlyMatched.add(path);
    }
  }

  /** A command that names a file, or would if it were there, is compiled from that file's text. */
  addScript({ command, origin }: ToolConfig | ResourceConfig): void {
    if (typeof command !== 'string' || command.trim().includes('\n')) return;
    const path = resolve(origin.directory, command.trim());
    if (!/^\S*[./]\S*$/.test(command.trim()) && !statOrNothing(path)?.isFile()) return;
    this.#scripts.add(path);
    this.addFile(path);
  }

  async look(): Promise<string> {
    const stamps = this.files.map((path) => stat(path).then(stampOf, () => ''));
    const matches = this.#globs.map(async ({ directory, pattern }) =>
      (await glob(pattern, globOptions(directory))).sort(),
    );
    return JSON.stringify(await Promise.all([Promise.all(stamps), Promise.all(matches)]));
  }

  /** A file that is still named, and has lost all the text that it had in `earlier`. Emptying a token's file revokes it. */
  emptiedSince(earlier: Sources): string | undefined {
    return this.files.find(
      (path) => !this.#tokenFiles.has(path) && !this.#files.get(path)?.size && earlier.#files.get(path)?.size,
    );
  }
}
