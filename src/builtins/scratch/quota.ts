import { lstat, opendir } from 'node:fs/promises';
import { FileRefusal } from '../../linux/files/file-refusal.ts';
import { formatBytes } from '../../support/units.ts';

export interface QuotaLimits {
  readonly maxScratchBytes: number;
  readonly maxScratchFiles: number;
}

const SIZES_AT_ONCE = 64;

/** Latin-1 strings hold any file name, also one that is not UTF-8. */
const raw = (path: string) => Buffer.from(path, 'latin1');

/** Counts afresh, since commands write here too. Stops once there are more than `maxFiles`. */
async function measure(root: string, maxFiles: number): Promise<{ bytes: number; files: number }> {
  const folders = [Buffer.from(root).toString('latin1')];
  const paths: string[] = [];
  let [bytes, files] = [0, 0];
  async function addSizes(): Promise<void> {
    const add = async (path: string) => {
      const stats = await lstat(raw(path)).catch(() => undefined);
      if (stats?.isDirectory()) folders.push(path);
      else if (stats?.isFile()) bytes += stats.size;
    };
    await Promise.all(paths.splice(0).map(add));
  }
  for (const folder of folders) {
    for await (const { name } of await opendir(raw(folder), { encoding: 'latin1' }).catch(() => [])) {
      if (++files > maxFiles) return { bytes, files };
      if (paths.push(`${folder}/${name}`) === SIZES_AT_ONCE) await addSizes();
    }
    await addSizes();
  }
  return { bytes, files };
}

/** Books room for a change, or refuses it. A change that takes no more room is always allowed. */
export type Reserve = (bytes: number, files: number) => void;

export async function openQuota(root: string, { maxScratchBytes, maxScratchFiles }: QuotaLimits): Promise<Reserve> {
  const used = await measure(root, maxScratchFiles);
  const full = (limit: string) =>
    new FileRefusal(`the scratch space would hold more than ${limit}. Delete some files first`);
  return (bytes, files) => {
    if ((bytes > 0 || files > 0) && used.files + files > maxScratchFiles) {
      throw full(`${maxScratchFiles} files and folders (limits.maxScratchFiles)`);
    }
    if (bytes > 0 && used.bytes + bytes > maxScratchBytes) {
      throw full(`${formatBytes(maxScratchBytes)} (limits.maxScratchBytes)`);
    }
    used.bytes += bytes;
    used.files += files;
  };
}
