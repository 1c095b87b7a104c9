import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, vi } from 'vitest';
import { describeNeeding } from '../../helpers/suites.ts';
import { connectToService, installPackage, packBuild } from '../../install/installed.ts';
import { bootWorkstation, workstationNeeds } from '../../rigs/workstation.ts';
import { describeHost, KEY } from '../contract.ts';

// The first test also runs an install.
vi.setConfig({ testTimeout: 180_000 });

const FOLDER = '/srv/contract';

describeNeeding('a profile under an install', workstationNeeds, () => {
  let machine, opening;

  beforeAll(async () => {
    machine = await bootWorkstation();
    return machine.stop;
  });
  beforeAll(async () => {
    await packBuild(machine);
    await installPackage(machine);
  }, 300_000);

  async function open(toolsIn) {
    const { must, cgroup } = machine;
    const { call, edit } = await connectToService(machine);
    await edit((spec) => {
      spec.profiles = { ...spec.profiles, jail: { write: [FOLDER] } };
      spec.secrets = { KEY: { file: 'key' } };
      spec.tools = toolsIn(FOLDER, { profile: 'jail' });
    });
    await must(`echo "${KEY}" | install -m 640 -g sysgate /dev/stdin /etc/sysgate/key`);
    await must(`mkdir -m 777 ${FOLDER}; sysgate install`);
    const [init] = readFileSync(join(cgroup, 'payload/init.scope/cgroup.procs'), 'utf8').split('\n');
    const restart = () => must('systemctl kill --kill-whom=main -s KILL sysgate; systemctl restart sysgate');
    return { call, restart, here: `/proc/${init}/root${FOLDER}` };
  }

  describeHost('in a worker', (toolsIn) => (opening ??= open(toolsIn)));
});
