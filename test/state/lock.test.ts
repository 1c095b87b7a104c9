import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { identityOf } from '../../src/process/identity.ts';
import { withLock } from '../../src/state/files/lock.ts';
import { tempFolder } from '../helpers/files.ts';

test("a live process's lock is waited for, and a dead one's is cleared", async () => {
  const folder = tempFolder();
  const live = join(folder, identityOf(process.ppid));
  for (const path of [live, live.replace(/_\d+_/, '_1_')]) writeFileSync(path, '');
  const work = vi.fn(() => 'done');
  const waiting = withLock(folder, work);
  expect(work).not.toHaveBeenCalled();
  rmSync(live);
  expect(await waiting).toBe('done');
  expect(readdirSync(folder)).toEqual([]);
});
