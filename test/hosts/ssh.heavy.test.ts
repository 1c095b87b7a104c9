import { DEFAULT_LIMITS } from '../../src/config/limits.ts';
import { SshHost } from '../../src/hosts/ssh/host.ts';
import { describeNeeding } from '../helpers/suites.ts';
import { sshdNeeds } from '../rigs/sshd.js';
import { newTask } from '../state/contract.ts';
import { describeHost } from './contract.ts';
import { machineOf, sshdForSuite } from './ssh-helpers.ts';

describeNeeding('ssh', sshdNeeds, () => {
  const sshd = sshdForSuite();
  describeHost('another host', () => {
    const open = () => new SshHost(machineOf(sshd.sshConfig()), DEFAULT_LIMITS, () => undefined);
    const host = open();
    return { host, task: () => newTask(), reopen: () => host.machine.pool.close().then(open) };
  });
});
