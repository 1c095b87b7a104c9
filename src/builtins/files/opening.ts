// Finds, judges and reads the file of a call, on this machine or on a host.
import { isAbsolute } from 'node:path';
import { scriptCommand } from '../../changes/plan.ts';
import { isInStore, type Site } from '../../changes/site.ts';
import type { Config } from '../../config/types.ts';
import type { SshHost } from '../../hosts/ssh/host.ts';
import { checkText, MAX_EDIT_BYTES, readText } from '../../linux/files/edit.ts';
import { FileRefusal } from '../../linux/files/file-refusal.ts';
import { OwnFiles, type Use } from '../../linux/files/own/list.ts';
import { type Place, type Roots, regularFile, withPlace } from '../../linux/files/place.ts';
import { isPrivateKey } from '../../linux/files/private-files.ts';
import { runAndCollect, succeeded } from '../../process/run-and-collect.ts';
import { expandHome, isWithin } from '../../support/paths.ts';
import { guardFor, refuseIfClosed } from './profile.ts';

interface ReadFile {
  readonly bytes: Buffer;
  /** How many names it has. */
  readonly links: number;
  readonly mode: number;
}

export interface Found {
  readonly realPath: string;
  /** Of those roots that have follow-ups, the deepest that holds it, as the config has it. */
  readonly root?: string;
  /** Absent if there is no such file. */
  readonly read?: () => Promise<ReadFile>;
  /** Only on this machine. */
  readonly place?: Place;
}

export interface Wanted {
  readonly path: string;
  readonly use: Use;
  readonly roots: Roots;
  readonly config: Config;
  readonly signal: AbortSignal;
}

function followedRootOf(path: string, { config }: Wanted, realPathOf: (root: string) => string | undefined) {
  const holders = (config.builtins.files?.options.followedRoots ?? []).flatMap((root) => {
    const real = realPathOf(root.path);
    return real && isWithin(real, path) ? { written: root.path, real } : [];
  });
  return holders.sort((a, b) => b.real.length - a.real.length)[0]?.written;
}

function here<T>(wanted: Wanted, work: (found: Found) => Promise<T>): Promise<T> {
  const { path, use, roots, config } = wanted;
  const own = new OwnFiles(config);
  const action = use === 'read' ? 'view' : 'edit';
  return withPlace({ roots, path: expandHome(path), action, guard: guardFor(use, own, config) }, (place) => {
    const { realPath } = place;
    const file = place.entry && regularFile(place);
    const read =
      file && (async () => ({ bytes: await readText(place), links: file.stats.nlink, mode: file.stats.mode }));
    return work({ realPath, place, read, root: followedRootOf(realPath, wanted, (root) => own.realPathOf(root)) });
  });
}

async function readOn(host: SshHost, file: string, signal: AbortSignal): Promise<ReadFile> {
  const command = scriptCommand('read', { file, file_bytes: MAX_EDIT_BYTES }, 60);
  const answer = await runAndCollect(host, { ...command, maxBytes: 2 * MAX_EDIT_BYTES }, signal);
  signal.throwIfAborted();
  if (!succeeded(answer)) throw new FileRefusal(answer.stderr.trim() || 'it could not be read');
  const [links, mode = '', base64 = ''] = answer.stdout.split(' ');
  return { bytes: checkText(Buffer.from(base64, 'base64')), links: Number(links), mode: Number.parseInt(mode, 8) };
}

async function onHost(host: SshHost, wanted: Wanted): Promise<Found> {
  const { path, roots, signal } = wanted;
  const facts = await host.inspect(isAbsolute(path) ? path : `${roots[0]}/${path}`, signal);
  const realRoots = new Map<string, string>();
  for (const root of roots) {
    const found = await host.inspect(root, signal);
    if (found?.kind) realRoots.set(root, found.realPath);
  }
  const open = [...realRoots.values()];
  if (!facts || !open.some((root) => isWithin(root, facts.realPath))) {
    throw new FileRefusal(`it leads nowhere, or outside ${roots.join(' and ')}`);
  }
  const { realPath, kind } = facts;
  const homes = [(await host.account(signal)).variables.HOME];
  const judge = (holdsKey: boolean) => refuseIfClosed(realPath, open, { homes, linked: [], holdsKey });
  judge(false);
  if (kind === 'directory') throw new FileRefusal('it is a folder');
  const read = async () => {
    const file = await readOn(host, realPath, signal);
    judge(isPrivateKey(file.bytes));
    return file;
  };
  return { realPath, read: kind && read, root: followedRootOf(realPath, wanted, (root) => realRoots.get(root)) };
}

/** What is found is good only while `work` runs. */
export async function withFile<T>({ remote }: Site, wanted: Wanted, work: (found: Found) => Promise<T>): Promise<T> {
  const outsideStore = (found: Found) => {
    if (isInStore(found.realPath)) throw new FileRefusal('it is among the saved copies, and is closed to callers');
    return work(found);
  };
  return remote ? outsideStore(await onHost(remote.host, wanted)) : here(wanted, outsideStore);
}
