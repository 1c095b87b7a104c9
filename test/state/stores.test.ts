import { expect, onTestFinished, test, vi } from 'vitest';
import { createStateFolder } from '../../src/state/files/folder.ts';
import { FileStores } from '../../src/state/files/index.ts';
import { memoryStores } from '../../src/state/memory/index.ts';
import { tempFolder } from '../helpers/files.ts';
import { admit, describeStores, OUTPUT_LIMITS } from './contract.ts';

function inFiles() {
  const stateDir = tempFolder();
  createStateFolder(stateDir);
  function another() {
    const stores = new FileStores(stateDir, OUTPUT_LIMITS);
    onTestFinished(() => stores.close());
    return stores;
  }
  return { stores: another(), another };
}

describeStores('files', inFiles);

test('in a shared folder, a task waits ten minutes for a gateway that has its hosts', async () => {
  const { stores: first, another } = inFiles();
  const [wanted, unwanted] = [await admit(first), await admit(first)];
  for (const { id } of [wanted, unwanted]) await first.tasks.update(id, { handle: { kind: 'hosts', id } });
  await first.close();
  const takenBy = async (canAttach) => (await another().tasks.takeOver(canAttach)).map(({ id }) => id);
  onTestFinished(() => void vi.useRealTimers());

  vi.setSystemTime(Date.now() + 3_600_000);
  expect(await takenBy(() => false)).toEqual([]);
  vi.setSystemTime(Date.now() + 590_000);
  expect(await takenBy(({ id }) => id === wanted.id)).toEqual([wanted.id]);
  vi.setSystemTime(Date.now() + 20_000);
  expect(await takenBy(() => false)).toEqual([unwanted.id]);
});

describeStores('memory', () => ({ stores: memoryStores() }), { isShared: false });
