import { type UserInfo, userInfo } from 'node:os';

export const isRoot = (): boolean => process.getuid?.() === 0;

export const isOwnOrRoot = (uid: number): boolean => uid === 0 || uid === process.geteuid?.();

/** This user's account. A container may run under a user ID that has none. */
export function ownAccount(): UserInfo<string> | undefined {
  try {
    return userInfo();
  } catch {
    return undefined;
  }
}
