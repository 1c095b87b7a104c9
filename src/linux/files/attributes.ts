import { cleanEnvironment, findProgram } from '../../process/environment.ts';
import { startPiped } from '../../process/piped.ts';

/** Naming `xattr` makes a failure to copy one an error. */
const COPY = ['--attributes-only', '--preserve=all', '--preserve=xattr', '--'];

const forChild = (path: string) => path.replace('/proc/self/', `/proc/${process.pid}/`);

/**
 * Copies a file's ACL, extended attributes and security label, for which Node has no call. False if that failed, as it
 * does with busybox's cp. Both paths are below /proc/self/fd.
 */
export async function copyAttributes(from: string, to: string): Promise<boolean> {
  const cp = findProgram('cp');
  if (!cp) return false;
  const { stdout, stderr, closed } = await startPiped([cp, ...COPY, forChild(from), forChild(to)], cleanEnvironment());
  for (const stream of [stdout, stderr]) stream.resume();
  return (await closed) === 0;
}
