import { type UserInfo, userInfo } from 'node:os';

export const isRoot = (): boolean => process.getuid?.() === 0;

/** This user's account. A container may run under a user ID that has none. */
export function ownAccount(): UserInfo<string> | undefined {
  try {
    return userInfo();
  } catch {
    return undefined;
  }
}
