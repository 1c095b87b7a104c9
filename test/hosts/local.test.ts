import { dirname, join } from 'node:path';
import { inject, onTestFinished } from 'vitest';
import { DEFAULT_LIMITS } from '../../src/config/limits.ts';
import { LocalHost } from '../../src/hosts/local/host.ts';
import { LocalRunner } from '../../src/process/local-runner.ts';
import { createStateFolder } from '../../src/state/files/folder.ts';
import { FileStores } from '../../src/state/files/index.ts';
import { tempFolder } from '../helpers/files.ts';
import { newTask } from '../state/contract.ts';
import { describeHost } from './contract.ts';

describeHost('this machine', () => {
  const stateDir = tempFolder();
  createStateFolder(stateDir);
  function open() {
    const program = join(dirname(inject('program')), 'keeper.js');
    const host = new LocalHost(new LocalRunner(DEFAULT_LIMITS), {
      program,
      stores: new FileStores(stateDir, DEFAULT_LIMITS),
    });
    onTestFinished(() => host.close());
    return host;
  }
  const host = open();
  return { host, task: () => newTask(), reopen: () => host.close().then(open) };
});
