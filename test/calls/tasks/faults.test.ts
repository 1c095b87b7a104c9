import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterEach, expect, inject, onTestFinished, test, vi } from 'vitest';
import { times, tool } from '../../app/limits/rig.ts';
import { runCli, runProgram } from '../../helpers/cli.ts';
import { configFile, tempFolder } from '../../helpers/files.ts';
import { openGateway } from '../../helpers/gateway.ts';
import { isRunning } from '../../helpers/processes.ts';
import { startAnyServer } from '../../helpers/quick.ts';
import { connect, startServer } from '../../helpers/server.ts';
import { describeNeeding, hasProgram } from '../../helpers/suites.ts';
import { taskIdIn, textCalls, UNTIL_GO } from '../../helpers/tasks.ts';
import { open, openSession, rpc } from '../../server/http/rig.ts';
import { guarded, YES } from '../approvals/rig.ts';

const beside = (config, name) => join(dirname(config), name);

afterEach(() => void vi.useRealTimers());

test.each([
  ['still runs', false],
  ['has ended', true],
])(
  'a verdict is audited when given, and the end once, by a gateway that starts when the task %s',
  async (_, hasEnded) => {
    const job = tool('Job', `echo $$ > pid; ${UNTIL_GO}; exit 3`, { async: true, confirm: true, workingDir: '.' });
    const config = configFile({ tools: [job], stateDir: 'state', audit: { file: 'audit.jsonl' } });
    const lines = () =>
      readFileSync(beside(config, 'audit.jsonl'), 'utf8')
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line))
        .filter(({ name }) => name === 'Job');
    const first = await startServer(config);
    const id = taskIdIn(await textCalls(await connect('http-2025', first))('Job'));
    await runCli(['approve', id, '--config', config]);
    const approval = { verdict: 'approved', channel: 'cli', approver: expect.any(String) };
    await expect.poll(lines).toMatchObject([{ outcome: 'started' }, { kind: 'approval', call: id, approval }]);
    const record = () => JSON.parse(readFileSync(beside(config, `state/tasks/${id}/task.json`)));
    await expect.poll(() => Number.parseInt(record().owner, 10)).not.toBe(first.pid);
    await first.stop();

    const go = () => writeFileSync(beside(config, 'go'), '');
    if (hasEnded) await expect.poll(() => go() ?? record().status).toBe('failed');
    await Promise.all([startServer(config), startAnyServer(config)]);
    go();
    const end = { kind: 'tool', call: id, task: id, approval, outcome: 'error', exitCode: 3 };
    await expect.poll(() => lines().slice(2)).toMatchObject([end]);
    await (await startAnyServer(config)).stop();
    expect(lines()).toHaveLength(3);
  },
);

test('a tool that prints a saved handle is not taken for a task', async () => {
  const saved = 'Status: pending\nTask: sysgate://tasks/0123456789ab\nTool: Job\n';
  const config = configFile({ tools: [tool('Show', 'cat saved', { workingDir: '.' })] }, { saved });
  for (const target of [
    ['--config', config],
    ['--server', (await startAnyServer(config)).url],
  ]) {
    expect(await runCli([...target, 'tool', 'Show'])).toMatchObject({ code: 0, stdout: saved, stderr: '' });
  }
});

test('the same waiting call, sent 20 times, is one request and runs once', async () => {
  const { start, end, cli, runs } = await guarded('http-2026');
  const ids = new Set([...(await Promise.all(times(10, () => start('a')))), await start('b')]);
  for (let count = 0; count < 10; count++) ids.add(await start('a'));
  expect(ids.size).toBe(2);
  expect(JSON.parse((await cli('approvals', '--json')).stdout).approvals).toHaveLength(2);
  const [id] = ids;
  await cli('approve', id);
  await end(id);
  expect(runs()).toEqual(['a']);
  expect(ids).not.toContain(await start('a'));
});

test.each(['http-2025', 'old-http', 'old-sse', 'old-stdio'])(
  '%s: a form that stays open past promoteAfterSeconds gives a handle, and its late yes counts',
  async (kind) => {
    let say;
    const answer = () => new Promise((resolve) => (say = resolve));
    const { call, end, runs } = await guarded(kind, { answer, promoteAfterSeconds: 1 });
    const handle = await call('Mark', { word: 'a' });
    expect(handle).toMatch(/^Status: pending.*form that is open/s);
    expect(runs()).toEqual([]);
    say(YES);
    expect(await end(taskIdIn(handle))).toMatch(/^Status: completed/);
    expect(runs()).toEqual(['a']);
  },
);

test('a clock that is set back does not make an approval wait longer', async () => {
  const tools = [tool('Guarded', 'true', { confirm: true })];
  const { call } = await openGateway(configFile({ tools, approvals: { timeoutSeconds: 1 } }));
  const taskID = taskIdIn((await call('Guarded')).text);
  vi.setSystemTime(Date.now() - 3_600_000);
  expect((await call('TaskStatus', { taskID, waitSeconds: 40 })).text).toContain('nobody approved it in time');
});

test.each(['the shell', 'its watcher', 'its waiting child'])(
  'after %s of an idle launcher is killed, the next command has its true result',
  async (victim) => {
    const { call } = await openGateway(configFile({ tools: [tool('Parent', 'echo $PPID; exit 3')] }));
    const shell = /\d+$/.exec((await call('Parent')).text)[0];
    const family = () =>
      execFileSync('ps', ['-o', 'pid=,pgid=', '--ppid', shell], { encoding: 'utf8' })
        .trim()
        .split('\n')
        .map((line) => line.trim().split(/ +/));
    const waitingChild = () => family().find(([pid, group]) => pid === group)?.[0];
    await expect.poll(waitingChild).toBeDefined();
    const watcher = family().find(([, group]) => group === shell)[0];
    const pid = Number({ 'the shell': shell, 'its watcher': watcher, 'its waiting child': waitingChild() }[victim]);
    // A stopped shell cannot report its child's death, just as one on a busy machine has not yet.
    if (victim === 'its waiting child') process.kill(Number(shell), 'SIGSTOP');
    process.kill(pid, 'SIGKILL');
    await expect.poll(() => isRunning(pid)).toBe(false);
    expect((await call('Parent')).text).toMatch(/^The command failed with exit code 3\.\n\d+$/);
  },
);

test('a result that its client was cut off from is kept as a task', async () => {
  const config = configFile({ tools: [tool('Slow', `touch begun; ${UNTIL_GO}; echo late`, { workingDir: '.' })] });
  const server = await startAnyServer(config);
  const body = rpc(1, 'tools/call', { name: 'Slow' });
  const reply = await open(server.url, { body, headers: await openSession(server.url) });
  reply.close();
  const call = textCalls(await connect('http-2025', server));
  writeFileSync(beside(config, 'go'), '');
  await expect.poll(() => call('ListPendingTasks')).toContain('Slow: completed');
  expect(await call('TaskStatus', { taskID: taskIdIn(await call('ListPendingTasks')) })).toMatch(/late$/);
});

describeNeeding('a tool that restarts the proxy', { nginx: existsSync('/usr/sbin/nginx') }, () => {
  test.each([
    ['http-2025', {}],
    ['http-2026', { async: true }],
  ])('%s, %j: its result can be fetched through the new one', async (kind, settings) => {
    const restart = `until [ -e go ]; do sleep 0.05; done; pid=$(cat nginx.pid); kill "$pid"
      until [ -e restarted ]; do sleep 0.05; done; echo back`;
    const config = configFile({ tools: [tool('Restart', restart, { workingDir: '.', ...settings })] });
    const { url } = await startServer(config);
    // Another loopback address, so that the gateway's free port is free for nginx too.
    const front = url.replace('127.0.0.1', '127.0.0.2');
    const temps = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((name) => `${name}_temp_path temp;`);
    writeFileSync(
      beside(config, 'nginx.conf'),
      `daemon off; master_process off; pid nginx.pid; events {}
      http { access_log off; ${temps.join(' ')} server { listen ${new URL(front).host};
        location / { proxy_pass ${new URL(url).origin}; proxy_http_version 1.1; } } }`,
    );
    async function startNginx() {
      const nginx = spawn('/usr/sbin/nginx', ['-p', dirname(config), '-c', 'nginx.conf', '-e', 'stderr']);
      onTestFinished(() => void nginx.kill());
      await expect.poll(() => fetch(new URL('/healthz', front)).then(({ ok }) => ok, String)).toBe(true);
      return nginx;
    }
    const stopped = once(await startNginx(), 'exit');
    textCalls(await connect(kind, front))('Restart').catch(() => {});
    writeFileSync(beside(config, 'go'), '');
    await stopped;
    await startNginx();
    writeFileSync(beside(config, 'restarted'), '');
    const call = textCalls(await connect(kind, front));
    await expect.poll(() => call('ListPendingTasks')).toContain('Restart: completed');
    expect(await call('TaskStatus', { taskID: taskIdIn(await call('ListPendingTasks')) })).toMatch(/back$/);
  });
});

const hasNamespaces = spawnSync('unshare', ['-rm', 'true']).status === 0;

describeNeeding('a state disk that is full', { 'user and mount namespaces': hasNamespaces }, () => {
  test.each(['size=256k', 'nr_inodes=40'])('%s: the call that would free it can be approved', async (bound) => {
    const disk = tempFolder();
    const tools = [
      tool('Free', 'rm -r filler; echo freed', { confirm: true, workingDir: disk }),
      tool('Hello', 'true'),
    ];
    const config = configFile({ tools, stateDir: join(disk, 'state') });
    const script = `
      mount -t tmpfs -o "$1",mode=700 none "$2"; mount -t tmpfs none /dev/shm
      disk=$2; shift 2
      "$@" tool Hello; mkdir "$disk/filler"
      for n in {1..99}; do head -c 16k /dev/zero > "$disk/filler/$n"; done 2> /dev/null
      "$@" tool Free & until id=$("$@" approvals | grep -m1 -oE '[0-9a-f]{12}'); do kill -0 $! || exit; done
      "$@" approve "$id" > /dev/null; wait $!`;
    const sysgate = [process.execPath, inject('program'), '--config', config];
    const { code, stdout, stderr } = await runProgram('unshare', [
      '-rm',
      'bash',
      '-c',
      script,
      '-',
      bound,
      disk,
      ...sysgate,
    ]);
    expect(stdout, stderr).toMatch(/Status: completed.*freed\n$/s);
    expect(code).toBe(0);
  });
});

describeNeeding('a limit on processes', { root: process.getuid() === 0, prlimit: hasProgram('prlimit') }, () => {
  // The limit counts all of a user's threads, so each case runs under a user ID that nothing else has.
  test.each([
    [6, 'TaskStatus', 2, 'timed out after 2 s'],
    [7, 'CancelTask', 60, 'Status: cancelled'],
    [9, 'TaskStatus', 2, 'timed out after 2 s'],
  ])('with %i to spare, too few for a keeper, a task still ends: %s', async (spare, ender, timeoutSeconds, ending) => {
    const uid = 1_500_000_000 + process.pid * 10 + spare;
    const tools = [tool('Job', 'sleep 60', { async: true, timeoutSeconds })];
    const config = configFile({ tools, stateDir: 'state' });
    const folder = dirname(config);
    cpSync(dirname(inject('program')), join(folder, 'dist'), {
      recursive: true,
      filter: (path) => !path.endsWith('state'),
    });
    writeFileSync(join(folder, 'package.json'), readFileSync(join(dirname(inject('program')), '../package.json')));
    chmodSync(folder, 0o777);
    const become = [`--reuid=${uid}`, `--regid=${uid}`, '--clear-groups', '--pdeathsig', 'TERM'];
    const serve = ['dist/sysgate.js', '--config', config, '--listen-addr', '127.0.0.1:0'];
    const server = spawn('setpriv', [...become, process.execPath, ...serve], {
      cwd: folder,
      env: { PATH: process.env.PATH },
    });
    onTestFinished(() => server.kill() && once(server, 'exit'));
    let log = '';
    server.stderr.on('data', (text) => (log += text));
    await expect.poll(() => log).toContain('Listening');
    const call = textCalls(await connect('http-2025', /"url":"([^"]+)"/.exec(log)[1]));
    const threads = Number(/Threads:\s*(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`, 'utf8'))[1]);
    execFileSync('setpriv', [...become, 'prlimit', '--pid', `${server.pid}`, `--nproc=${threads + spare}`]);

    const taskID = taskIdIn(await call('Job'));
    await call(ender, { taskID });
    expect(await call('TaskStatus', { taskID, waitSeconds: 40 })).toContain(ending);
  });
});
