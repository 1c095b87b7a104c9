// The installed service reaches the sshd of its own booted machine, as it would another's.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { projectRoot } from '../../helpers/files.ts';
import { describeNeeding } from '../../helpers/suites.ts';
import { taskIdIn } from '../../helpers/tasks.ts';
import { connectToService, installPackage, packBuild } from '../../install/installed.ts';
import { bootWorkstation, workstationNeeds } from '../../rigs/workstation.ts';

const page = readFileSync(join(projectRoot, 'docs/hosts.md'), 'utf8');
const [, MAKE_KEYS] = /## Under `sysgate install`.*?```sh\n(.*?)```/s.exec(page);

const TRUST = `
  useradd -m -p '*' deploy
  install -D -m 644 /etc/sysgate/ssh/key.pub /home/deploy/.ssh/authorized_keys
  echo "127.0.0.1 $(cat /etc/ssh/ssh_host_ed25519_key.pub)" >/etc/sysgate/ssh/known_hosts
  systemctl start ssh`;

const PROBE = 'set +e; cat /etc/sysgate/ssh/key; head -c 4 </dev/tcp/127.0.0.1/22; echo tried';

describeNeeding('hosts under sysgate install', workstationNeeds, () => {
  test('the gateway reaches a host, while other tools get neither its keys nor the network', async () => {
    const machine = await bootWorkstation();
    onTestFinished(machine.stop);
    await packBuild(machine);
    await installPackage(machine);
    await machine.must(MAKE_KEYS + TRUST);
    const { call, edit } = await connectToService(machine);
    await edit((spec) => {
      spec.hosts = { box: { address: '127.0.0.1' } };
      spec.ssh = { configFile: 'ssh/config', connectTimeoutSeconds: 45 };
      spec.roles.operator.hosts = ['*'];
      spec.tools = [
        {
          name: 'Who',
          hosts: ['box'],
          async: true,
          command: 'until [ -e /run/go ]; do sleep 0.1; done; id -un',
          timeoutSeconds: 200,
        },
        { name: 'Plain', command: PROBE },
        { name: 'Inspect', command: PROBE, profile: 'inspect' },
      ];
    });
    await machine.must('sysgate install');
    expect(await machine.must('sysgate hosts')).toBe('box  ok\n');

    const taskID = taskIdIn(await call('Who'));
    await machine.must('systemctl restart sysgate; touch /run/go');
    expect(await call('TaskStatus', { taskID, waitSeconds: 45 })).toMatch(/^Status: completed.*\ndeploy$/s);
    for (const tool of ['Plain', 'Inspect']) {
      const text = await call(tool);
      expect(text).toContain('tried');
      expect(text).not.toMatch(/PRIVATE KEY|SSH-/);
    }
  }, 400_000);
});
