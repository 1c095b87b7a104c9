import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { loadConfig } from '../../../src/config/load.ts';
import { readCopy, writeCopies } from '../../../src/install/copies.ts';
import { copyOf } from '../../../src/install/layout.ts';
import { OwnFiles } from '../../../src/linux/files/own/list.ts';
import { configFile, tempFolder } from '../../helpers/files.ts';

// Only the place of the copies is changed, which is otherwise a folder of the machine's.
vi.mock('../../../src/install/layout.ts', async (original) => ({ ...(await original()), copyOf: vi.fn() }));

test("a worker guards the scripts of other profiles' tools, and learns nothing else of their commands", () => {
  const folder = tempFolder();
  copyOf.mockImplementation((name) => join(folder, name));
  const command = `bash job.sh https://ops:hunter2@db/; perl -e 'login("hunter2")'`;
  const path = configFile(
    {
      tmpDir: 'scratch',
      profiles: { admin: { user: 'root' } },
      tools: [{ name: 'T', profile: 'admin', workingDir: 'scratch', command }],
    },
    { 'scratch/job.sh': '' },
  );
  const { config } = loadConfig({ config: path }, {});
  writeCopies(config, []);
  const copy = readCopy('default');
  expect(new OwnFiles(copy).objection(join(config.tmpDir, 'job.sh'), 'write')).toContain('only a person may change');
  expect(JSON.stringify(copy)).not.toContain('hunter2');
});
