import { constants, type Stats } from 'node:fs';
import { type FileHandle, open, readlink, realpath, stat } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { codeOf } from '../../support/errors.ts';
import { isWithin } from '../../support/paths.ts';
import { explained, FileRefusal } from './file-refusal.ts';

/** Holds an entry without opening it, so a FIFO does not wait and a device's driver is not called. Node lacks the name. */
const O_PATH = 0o10000000;
const MAX_LINKS = 40;
const MAX_DEPTH = 64;
const MAX_NAME_BYTES = 255;

/** The folders that paths must stay in, and single files that they may name. A relative path starts at the first. */
export type Roots = readonly [string, ...string[]];

/** A file, folder or link that is held: `path` leads to it whatever is renamed or swapped meanwhile. */
export interface Held {
  readonly path: string;
  readonly stats: Stats;
}

/** Where a path leads. Good only inside the `withPlace` call that made it. */
export interface Place {
  /** For messages and as a key. Opening it would bring the race back. */
  readonly realPath: string;
  /** The deepest folder on the way that exists. */
  readonly folder: Held;
  /** The folders between `folder` and `name` that do not exist yet. */
  readonly missing: readonly string[];
  /** `.` for a root. */
  readonly name: string;
  readonly entry?: Held;
}

export interface PlaceRequest {
  readonly roots: Roots;
  readonly path: string;
  /** Completes "Cannot … path". */
  readonly action: string;
  /** A link at the end of the path is the place itself. */
  readonly keepLink?: boolean;
  /** Throws a FileRefusal for a real path that is off limits although it lies in a root. */
  readonly guard?: (realPath: string) => void;
}

type Step = Held & { readonly name: string; readonly handle: FileHandle };

export async function hold(path: string, flags = constants.O_NOFOLLOW): Promise<Held & { handle: FileHandle }> {
  const handle = await open(path, O_PATH | flags);
  try {
    return { handle, path: `/proc/self/fd/${handle.fd}`, stats: await handle.stat() };
  } catch (error) {
    await handle.close();
    throw error;
  }
}

export function unlessAbsent(error: unknown): undefined {
  if (codeOf(error) !== 'ENOENT') throw error;
}

const namesIn = (path: string) => path.split('/').filter((name) => name !== '' && name !== '.');

/** Takes one name at a time from a held folder and follows links itself, so the kernel never resolves a whole path. */
class Walk {
  readonly #steps: Step[] = [];
  readonly #missing: string[] = [];
  #realRoot = '';
  /** The folder of the first step: the root, or the folder that holds it. */
  #start = '';

  constructor(private readonly roots: Roots) {}

  async to(path: string, keepLink: boolean): Promise<Place> {
    if (path.includes('\0')) throw new FileRefusal('a path cannot hold a NUL character');
    const pending = await this.#startAt(isAbsolute(path) ? path : `${this.roots[0]}/${path}`, !isAbsolute(path));
    let links = 0;
    for (let name = pending.shift(); name !== undefined; name = pending.shift()) {
      const step = await this.#take(name);
      if (!step?.stats.isSymbolicLink() || (keepLink && pending.length === 0)) continue;
      if (++links > MAX_LINKS) throw new FileRefusal('its links form a loop');
      await this.#steps.pop()?.handle.close();
      const target = await readlink(`${this.#top.path}/${name}`);
      pending.unshift(...(isAbsolute(target) ? await this.#startAt(target) : namesIn(target)));
    }
    return this.#arrive();
  }

  async close(): Promise<void> {
    await Promise.all(this.#steps.splice(0).map(({ handle }) => handle.close()));
  }

  get #top(): Step {
    return this.#steps.at(-1) as Step;
  }

  #outside(): FileRefusal {
    return new FileRefusal(`it leads outside ${this.roots.join(' and ')}. Give a path inside, such as "notes/a.txt"`);
  }

  /** Goes to the root that `path` begins with, and returns the names that are left. */
  async #startAt(path: string, firstRootOnly = false): Promise<string[]> {
    await this.close();
    const names = namesIn(path);
    for (const root of firstRootOnly ? [this.roots[0]] : this.roots) {
      const real = await realpath(root).catch(() => undefined);
      const prefix = [root, real ?? root].map(namesIn).find((own) => own.every((name, at) => name === names[at]));
      if (!prefix) continue;
      if (!real) throw new FileRefusal(`the folder ${root} is gone or closed to the gateway's user`);
      const isFile = (await stat(real)).isFile();
      this.#realRoot = real;
      this.#start = isFile ? dirname(real) : real;
      this.#steps.push({ ...(await hold(this.#start, constants.O_DIRECTORY)), name: '.' });
      return [...(isFile ? [basename(real)] : []), ...names.slice(prefix.length)];
    }
    throw this.#outside();
  }

  async #take(name: string): Promise<Step | undefined> {
    if (!this.#top.stats.isDirectory()) throw new FileRefusal(`${JSON.stringify(this.#top.name)} is not a folder`);
    if (name === '..') {
      if (this.#missing.pop()) return undefined;
      if (this.#steps.length === 1) throw this.#outside();
      await this.#steps.pop()?.handle.close();
      return undefined;
    }
    if (Buffer.byteLength(name) > MAX_NAME_BYTES)
      throw new FileRefusal(`a name is longer than ${MAX_NAME_BYTES} bytes`);
    if (this.#steps.length + this.#missing.length > MAX_DEPTH)
      throw new FileRefusal(`it is over ${MAX_DEPTH} levels deep`);
    const held = this.#missing.length > 0 ? undefined : await hold(`${this.#top.path}/${name}`).catch(unlessAbsent);
    if (held) this.#steps.push({ ...held, name });
    else this.#missing.push(name);
    return held && this.#top;
  }

  async #arrive(): Promise<Place> {
    const realPath = join(this.#start, ...this.#steps.map(({ name }) => name), ...this.#missing);
    const newName = this.#missing.pop();
    const place = newName
      ? { folder: this.#top, name: newName }
      : { folder: this.#steps.at(-2) ?? this.#top, name: this.#top.name, entry: this.#top };
    // A folder may have been moved out of the root on the way.
    const isStillInside = isWithin(this.#start, await readlink(place.folder.path));
    if (!isStillInside || !isWithin(this.#realRoot, realPath)) throw this.#outside();
    return { ...place, realPath, missing: this.#missing };
  }
}

/** Runs `use` on the place inside the roots that a path leads to. A refusal or a system error becomes a UserError. */
export async function withPlace<T>(request: PlaceRequest, use: (place: Place) => Promise<T>): Promise<T> {
  const walk = new Walk(request.roots);
  try {
    const place = await walk.to(request.path, request.keepLink ?? false);
    request.guard?.(place.realPath);
    return await use(place);
  } catch (error) {
    throw explained(error, request.action, request.path);
  } finally {
    await walk.close();
  }
}

export function existing({ entry }: Place): Held {
  if (!entry) throw new FileRefusal('it does not exist');
  return entry;
}

export function regularFile(place: Place): Held {
  const entry = existing(place);
  if (entry.stats.isFile()) return entry;
  throw new FileRefusal(entry.stats.isDirectory() ? 'it is a folder' : 'it is not a regular file');
}
