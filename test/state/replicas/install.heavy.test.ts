// The installed service keeps its state in the PostgreSQL of its own booted machine.
import { expect, onTestFinished, test } from 'vitest';
import { describeNeeding } from '../../helpers/suites.ts';
import { taskIdIn } from '../../helpers/tasks.ts';
import { connectToService, installPackage, packBuild } from '../../install/installed.ts';
import { bootWorkstation, workstationNeeds } from '../../rigs/workstation.ts';

const MAKE_DATABASE = `cd /; systemctl start postgresql
  until pg_isready -q; do sleep 0.2; done
  runuser -u postgres -- psql -c "create role sysgate login password 'a-secret'"
  runuser -u postgres -- createdb --owner sysgate --encoding UTF8 --template template0 sysgate
  install -m 640 -g sysgate /dev/null /etc/sysgate/database.url
  echo postgres://sysgate:a-secret@127.0.0.1/sysgate >/etc/sysgate/database.url`;

const LISTEN_ON_TCP = `mkdir -p /etc/systemd/system/sysgate.socket.d
  printf '[Socket]\\nListenStream=127.0.0.1:8080\\n' >/etc/systemd/system/sysgate.socket.d/override.conf
  systemctl daemon-reload; systemctl restart sysgate.socket`;

describeNeeding('a replica under sysgate install', workstationNeeds, () => {
  test("reaches the database, finishes a worker's task after a restart, and keeps the URL from tools", async () => {
    const machine = await bootWorkstation();
    onTestFinished(machine.stop);
    await packBuild(machine);
    await installPackage(machine);
    await machine.must(MAKE_DATABASE);
    const { call, edit } = await connectToService(machine);
    await edit((spec) => {
      spec.store = { postgres: { urlFile: 'database.url' } };
      const command = 'echo begun; until [ -e /run/go ]; do sleep 0.1; done; echo ended';
      spec.tools = [
        { name: 'Wait', async: true, command, timeoutSeconds: 300 },
        { name: 'Inspect', command: 'cat /etc/sysgate/database.url || true; echo tried', profile: 'inspect' },
      ];
    });
    await machine.must('sysgate install');
    await machine.must(LISTEN_ON_TCP);
    expect(await machine.must('curl -sS 127.0.0.1:8080/readyz')).toBe('{"status":"ok"}');

    const id = taskIdIn(await call('Wait'));
    await machine.must('systemctl restart sysgate; touch /run/go');
    expect(await call('TaskStatus', { taskID: id, waitSeconds: 45 })).toMatch(/^Status: completed.*begun\nended$/s);
    expect(await call('ReadOutput', { id })).toMatch(/^begun\nended\n/);
    const inspected = await call('Inspect');
    expect(inspected).toContain('tried');
    expect(inspected).not.toContain('a-secret');
    await expect.poll(() => machine.must('sysgate history --tool Wait --outcome ok')).toContain(id);
    expect(await machine.must('sysgate import')).toMatch(/rotated copies: 0 imported, [1-9]/);
  }, 600_000);
});
