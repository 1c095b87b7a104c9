import { constants, lstatSync, readdirSync, readlinkSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';

/** Nothing if the process or its descriptor has gone, or is another user's. */
function unlessGone<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** The mode of a descriptor's link says how the file was opened. Neither call reaches the file's own file system. */
const writesTo = (link: string, realPath: string) =>
  readlinkSync(link) === realPath && (lstatSync(link).mode & constants.S_IWUSR) !== 0;

/** The ID of a process that has the file open for writing, among those that this user can see. */
export async function findWriter(realPath: string): Promise<number | undefined> {
  for (const pid of readdirSync('/proc').filter(Number)) {
    const descriptors = unlessGone(() => readdirSync(`/proc/${pid}/fd`)) ?? [];
    if (descriptors.some((fd) => unlessGone(() => writesTo(`/proc/${pid}/fd/${fd}`, realPath)))) return Number(pid);
    if (descriptors.length > 0) await nextTurn();
  }
  return undefined;
}
