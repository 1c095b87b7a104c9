import { expandHome, isWithin } from '../../support/paths.ts';
import { trailOf } from './own/trail.ts';

interface ProfilePaths {
  readonly write: readonly string[];
  readonly hide: readonly string[];
}

/** What a profile lets its tools do with a real path, for the code that reads files with no sandbox around it. */
export function accessUnder(profile: ProfilePaths, tmpDir?: string): (path: string) => 'hidden' | 'read' | 'write' {
  const real = (paths: readonly string[]) => paths.map((path) => trailOf(expandHome(path)).end);
  const [hide, write] = [real(profile.hide), real([...profile.write, ...(tmpDir ? [tmpDir] : [])])];
  return (path) => {
    // Of two folders that hold the path, the longer decides.
    const depthIn = (folders: readonly string[]) =>
      Math.max(0, ...folders.filter((folder) => isWithin(folder, path)).map(({ length }) => length));
    const [hidden, writable] = [depthIn(hide), depthIn(write)];
    if (hidden > 0 && hidden >= writable) return 'hidden';
    return writable > 0 ? 'write' : 'read';
  };
}
