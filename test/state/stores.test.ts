import { onTestFinished } from 'vitest';
import { createStateFolder } from '../../src/state/files/folder.ts';
import { FileStores } from '../../src/state/files/index.ts';
import { memoryStores } from '../../src/state/memory/index.ts';
import { tempFolder } from '../helpers/files.ts';
import { describeStores, OUTPUT_LIMITS } from './contract.ts';

describeStores('files', () => {
  const stateDir = tempFolder();
  createStateFolder(stateDir);
  function another() {
    const stores = new FileStores(stateDir, OUTPUT_LIMITS);
    onTestFinished(() => stores.close());
    return stores;
  }
  return { stores: another(), another };
});

describeStores('memory', () => ({ stores: memoryStores() }), { isShared: false });
