import type { Config } from '../../config/types.ts';
import { FileRefusal } from '../../linux/files/file-refusal.ts';
import type { OwnFiles, Use } from '../../linux/files/own/list.ts';
import { expandHome, isWithin } from '../../support/paths.ts';

/** file_edit starts no program for a sandbox to hold, so it keeps to its profile's `write` and `hide` itself. */
export function guardFor(use: Use, own: OwnFiles, { builtins, profiles, tmpDir }: Config): (path: string) => void {
  const profile = profiles[builtins.files?.profile ?? 'default'];
  return (path) => {
    own.guard(use)(path);
    if (!profile) return;
    /** The length of the longest of `folders` that holds the path, since the longer of two decides. */
    const depthIn = (folders: readonly string[]) => {
      const real = folders.map((folder) => own.realPathOf(expandHome(folder)));
      return Math.max(0, ...real.filter((folder) => isWithin(folder, path)).map(({ length }) => length));
    };
    const [hidden, writable] = [depthIn(profile.hide), depthIn([...profile.write, ...(tmpDir ? [tmpDir] : [])])];
    if (hidden > 0 && hidden >= writable) throw new FileRefusal(`the profile "${profile.name}" closes it with "hide"`);
    if (use === 'write' && writable === 0) {
      throw new FileRefusal(`the profile "${profile.name}" does not have it in "write"`);
    }
  };
}
