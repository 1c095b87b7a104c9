// Records what a release stores, for the tests in this folder: node test/state/released/record.js NAME dist/sysgate.js
//
// The gateway is stopped, as for an upgrade, with two tasks ended, one running here and one running on a host. `state/`
// and `dump.sql` are taken then. `keeper-end/` and `host/` hold what those two wrote when they ended afterwards.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startPostgres } from '../../rigs/postgres.js';
import { startReplica, writeSharedConfig } from '../../rigs/replicas.js';
import { startSshd } from '../../rigs/sshd.js';

const [release, program] = process.argv.slice(2);
const [postgres, sshd] = await Promise.all([startPostgres(), startSshd({ users: { web1: '/bin/sh' } })]);
const copy = (from, to) => cpSync(from, to, { recursive: true, verbatimSymlinks: true });

async function until(condition) {
  while (!(await condition())) await sleep(100);
}

async function record(kind) {
  const target = join(import.meta.dirname, release, kind);
  const home = mkdtempSync(join(tmpdir(), 'sysgate-record-'));
  const stateDir = join(home, 'state');
  const slow = 'echo early; until [ -e go ]; do sleep 0.1; done; echo late; exit 7';
  const tools = [
    { name: 'Quick', command: 'echo saved' },
    { name: 'Broken', command: 'echo broken; exit 3' },
    { name: 'Local', command: slow, workingDir: '.' },
    { name: 'Remote', command: slow, workingDir: '/home/web1', hosts: ['web1'] },
  ];
  const url = await postgres.newDatabase();
  const config = writeSharedConfig(home, url, {
    tools: tools.map((tool) => ({ description: 'A test.', async: true, timeoutSeconds: 300, ...tool })),
    hosts: { web1: {} },
    ssh: { configFile: sshd.sshConfig() },
    ...(kind === 'files' && { store: undefined, audit: { file: 'audit.jsonl' } }),
  });
  const gateway = await startReplica([process.execPath, program], config, stateDir);
  const tasks = {};
  for (const { name } of tools) {
    const id = /tasks\/(\w+)/.exec(await gateway.call(name))[1];
    const status = () => gateway.call('TaskStatus', { taskID: id });
    await until(async () => /Exit code|early/.test(await status()));
    tasks[name] = { id, status: await status() };
  }
  await gateway.stop();

  mkdirSync(target, { recursive: true });
  writeFileSync(join(target, 'tasks.json'), `${JSON.stringify(tasks, null, 2)}\n`);
  copy(stateDir, join(target, 'state'));
  if (kind === 'files') copy(join(home, 'audit.jsonl'), join(target, 'audit.jsonl'));
  else writeFileSync(join(target, 'dump.sql'), execFileSync('pg_dump', ['--no-owner', url]));

  const goFiles = [join(home, 'go'), sshd.path('/home/web1/go')];
  for (const file of goFiles) writeFileSync(file, '');
  const kept = kind === 'files' ? stateDir : join(stateDir, 'replica');
  const localRecord = join(kept, 'tasks', tasks.Local.id, 'task.json');
  const output = readdirSync(join(kept, 'output')).find((name) => name.startsWith(tasks.Local.id));
  await until(() => JSON.parse(readFileSync(localRecord)).finishedAt);
  copy(localRecord, join(target, 'keeper-end/task.json'));
  copy(join(kept, 'output', output), join(target, 'keeper-end', output));

  const [onHost] = readdirSync(sshd.path('/var/tmp'));
  await until(() => existsSync(sshd.path(`/var/tmp/${onHost}/ended.exited.7`)));
  copy(sshd.path(`/var/tmp/${onHost}`), join(target, 'host', onHost));
  for (const path of [home, sshd.path(`/var/tmp/${onHost}`), ...goFiles])
    rmSync(path, { recursive: true, force: true });
}

try {
  for (const kind of ['files', 'database']) await record(kind);
} finally {
  await Promise.all([postgres.stop(), sshd.stop()]);
}
