// Two gateways with a state folder each, behind real nginx, on one real PostgreSQL, with a real sshd as their host.
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, inject, onTestFinished, test } from 'vitest';
import { runCli } from '../../helpers/cli.ts';
import { removeFolder } from '../../helpers/live-folder.ts';
import { connect } from '../../helpers/server.ts';
import { describeNeeding, hasProgram } from '../../helpers/suites.ts';
import { taskIdIn, textCalls } from '../../helpers/tasks.ts';
import { PASSWORD, postgresNeeds, sql, startPostgres } from '../../rigs/postgres.js';
import { bearer, startNginx, startReplica, tokenOf, writeSharedConfig } from '../../rigs/replicas.js';
import { sshdNeeds, startSshd } from '../../rigs/sshd.js';

const WORK = `echo {{word}} >>runs; echo begun
  for i in {1..2400}; do [ -e go-{{word}} ] && break; sleep 0.1; done; echo ended {{word}}`;
const SLOW = { timeout: 180_000 };

describeNeeding('two replicas', { ...postgresNeeds, ...sshdNeeds, nginx: hasProgram('nginx') }, () => {
  let folder, postgres, url, sshd, config, a, b, nginx;

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'sysgate-replicas-'));
    [postgres, sshd] = await Promise.all([startPostgres(), startSshd({ users: { web1: '/bin/sh' } })]);
    const work = { command: WORK, parameters: ['word'], workingDir: folder, async: true, timeoutSeconds: 300 };
    const tools = [
      { name: 'Echo', command: 'printf %s {{word}}', parameters: ['word'] },
      { name: 'Mark', command: 'echo {{word}} >>runs', parameters: ['word'], workingDir: folder, confirm: true },
      { name: 'Show', command: 'cat -- {{path}}', parameters: [{ name: 'path', type: 'file', under: folder }] },
      { name: 'Local', ...work },
      { name: 'Guarded', ...work, confirm: true },
      { name: 'Remote', ...work, hosts: ['web1'], workingDir: '/home/web1' },
      { name: 'Rollout', ...work, hosts: ['all'], workingDir: '/home/web1', rollout: { stopAfterFailures: 2 } },
    ];
    url = await postgres.newDatabase();
    config = writeSharedConfig(folder, url, {
      graceSeconds: 3,
      tools: tools.map((tool) => ({ description: 'A test.', ...tool })),
      hosts: { web1: {}, again: { address: 'web1' } },
      ssh: { configFile: sshd.sshConfig(), connectTimeoutSeconds: 60 },
    });
    const start = (name) => startReplica([process.execPath, inject('program')], config, join(folder, name));
    [a, b] = await Promise.all([start('a'), start('b')]);
    nginx = await startNginx(folder, [a, b]);
  }, 240_000);

  afterAll(async () => {
    await Promise.all([a?.stop(), b?.stop(), nginx?.stop()]);
    await Promise.all([postgres?.stop(), sshd?.stop()]);
    removeFolder(folder);
  });

  beforeEach(() => expect.poll(() => Promise.all([a.isReady(), b.isReady()])).toEqual([true, true]));

  const places = () => [folder, sshd.path('/home/web1')];
  const linesIn = (file) => (existsSync(file) ? readFileSync(file, 'utf8').split('\n') : []);
  const runsOf = (word) => places().flatMap((place) => linesIn(join(place, 'runs')).filter((line) => line === word));
  const statusAt = (replica, taskID) => expect.poll(() => replica.call('TaskStatus', { taskID }), { timeout: 90_000 });
  const eventsOf = async (replica, id) =>
    (await replica.api(`history/${id}`)).events?.map((e) => `${e.kind} ${e.outcome}`);

  function go(word) {
    for (const place of places()) writeFileSync(join(place, `go-${word}`), '');
  }

  async function begin(replica, tool, word) {
    onTestFinished(() => go(word));
    return taskIdIn(await replica.call(tool, { word }));
  }

  /** Resolves once the first of its two hosts is at work. */
  async function beginRollout(word) {
    onTestFinished(() => go(word));
    const id = taskIdIn(await a.call('Rollout', { word, host: 'web1, again' }));
    await expect.poll(() => runsOf(word)).not.toEqual([]);
    return id;
  }

  const postForm = (replica, path, fields, headers = {}) =>
    fetch(`${replica.origin}/console/${path}`, {
      ...{ method: 'POST', redirect: 'manual', headers },
      body: new URLSearchParams(fields),
    });

  test('a task whose command ends before it has detached leaves no file open', SLOW, async () => {
    const descriptors = `/proc/${a.pid}/fd`;
    const openFiles = () =>
      readdirSync(descriptors)
        .map((fd) => readlinkSync(join(descriptors, fd)))
        .filter((path) => path.startsWith(folder));
    for (let round = 0; round < 60; round++) {
      const taskID = taskIdIn(await a.call('Mark', { word: `fd${round}` }));
      await a.api(`approvals/${taskID}/approve`, {});
      expect(await a.call('TaskStatus', { taskID, waitSeconds: 30 })).toContain('Status: completed');
    }
    await expect.poll(openFiles).toEqual([]);
  });

  test(
    "a call to one is approved in the other's console, followed and cancelled through either, and in one history",
    SLOW,
    async () => {
      const signedIn = await postForm(a, 'sign-in', { token: tokenOf('lead') });
      const headers = { cookie: signedIn.headers.get('set-cookie').split(';')[0] };
      for (const [word, canceller] of [
        ['first', a],
        ['second', b],
      ]) {
        const id = await begin(a, 'Guarded', word);
        expect(await (await fetch(`${b.origin}/console/approvals`, { headers })).text()).toContain(`${id}/approve`);
        expect(runsOf(word)).toEqual([]);
        expect((await postForm(b, `approvals/${id}/approve`, {}, headers)).status).toBeLessThan(400);
        for (const through of [a, b, nginx]) await statusAt(through, id).toMatch(/Status: running.*begun/s);
        await expect.poll(() => b.call('ReadOutput', { id })).toContain('begun');
        expect(await b.call('Guarded', { word: 'another' })).toContain('runs 1 at a time');

        await canceller.call('CancelTask', { taskID: id });
        for (const through of [a, b]) {
          await statusAt(through, id).toContain('Status: cancelled');
          await expect
            .poll(() => through.api(`history/${id}`))
            .toMatchObject({
              ...{ caller: 'token:ops', outcome: 'cancelled' },
              approval: { verdict: 'approved', approver: 'token:lead', channel: 'web' },
            });
        }
        expect(runsOf(word)).toHaveLength(1);
      }
    },
  );

  test('a form that one replica sent is answered at the other, once', async () => {
    const call = { name: 'Mark', arguments: { word: 'form' } };
    const withForms = { capabilities: { elicitation: { form: {} } } };
    const { requestState } = (await a.rpc(call, withForms)).result;
    const answer = {
      ...call,
      requestState,
      inputResponses: { approval: { action: 'accept', content: { approve: true } } },
    };
    expect((await b.rpc(answer, withForms)).result).toHaveProperty('content');
    for (const replica of [a, b])
      expect((await replica.rpc(answer, withForms)).error.message).toContain('already used');
    expect(runsOf('form')).toHaveLength(1);
  });

  test('nginx spreads a current client over both, and keeps the sessions of older ones on one', SLOW, async () => {
    for (const kind of ['http-2026', 'http-2025', 'old-http', 'old-sse']) {
      const call = textCalls(await connect(kind, `${nginx.origin}/mcp`, { headers: bearer('ops') }));
      for (const word of ['one', 'two', 'three', 'four']) expect(await call('Echo', { word })).toBe(word);
    }
    expect(nginx.replicasFor('2026')).toHaveLength(2);
    expect(nginx.replicasFor('2025')).toHaveLength(1);
  });

  test('the command line answers and reads the history in the database, whose URL no tool gets', SLOW, async () => {
    const id = taskIdIn(await a.call('Mark', { word: 'cli' }));
    const cli = async (...args) => (await runCli([...args, '--config', config])).stdout;
    expect(await cli('deny', id, '--reason', 'Not now')).toContain('Denied');
    await statusAt(b, id).toContain('Not now');
    await expect.poll(() => eventsOf(b, id)).toContain('tool refused');
    expect(JSON.parse(await cli('history', id, '--json'))).toMatchObject({
      approval: { verdict: 'denied', channel: 'cli' },
    });
    const shown = await a.call('Show', { path: join(folder, 'database.url') });
    expect(shown).toContain('closed to callers');
    expect(shown + a.log).not.toContain(PASSWORD);
  });

  test('with one killed, clients go on, and the other finishes its task on a host', SLOW, async () => {
    const call = textCalls(await connect('http-2026', `${nginx.origin}/mcp`, { headers: bearer('ops') }));
    const [remote, local] = [await begin(a, 'Remote', 'far'), await begin(a, 'Local', 'near')];
    await statusAt(b, remote).toContain('begun');
    await a.stop('SIGKILL');
    try {
      const older = textCalls(await connect('old-http', `${nginx.origin}/mcp`, { headers: bearer('ops') }));
      for (const client of [call, call, older]) expect(await client('Echo', { word: 'on' })).toBe('on');
      await statusAt(nginx, local).toMatch(/Status: running.*Its gateway has gone/s);
      go('far');
      await statusAt(nginx, remote).toMatch(/Status: completed.*begun\nended far/s);
      expect(await call('ReadOutput', { id: remote })).toContain('begun\nended far');
      await expect.poll(() => nginx.api(`history/${remote}`)).toMatchObject({ outcome: 'ok' });
      go('near');
    } finally {
      await a.start();
    }
    await statusAt(b, local).toMatch(/Status: completed.*ended near/s);
    await expect.poll(() => b.api(`history/${local}`)).toMatchObject({ outcome: 'ok' });
    expect([...runsOf('far'), ...runsOf('near')]).toEqual(['far', 'near']);
  });

  test("a paused one's task is finished by the other, and stays so when it wakes", SLOW, async () => {
    const id = await begin(a, 'Remote', 'paused');
    a.signal('SIGSTOP');
    try {
      go('paused');
      await statusAt(b, id).toContain('Status: completed');
    } finally {
      a.signal('SIGCONT');
    }
    await statusAt(a, id).toMatch(/Status: completed.*ended paused/s);
    await expect.poll(() => eventsOf(a, id)).toEqual(['tool started', 'tool ok']);
    expect(runsOf('paused')).toHaveLength(1);
  });

  test('a rollout starts no further host once the other has taken it over', SLOW, async () => {
    const id = await beginRollout('taken');
    a.signal('SIGSTOP');
    try {
      go('taken');
      await statusAt(b, id).toMatch(/Status: failed.*not touched: again/s);
      // The empty folder that makes a host refuse a late request lasts only an hour. This pause is to be longer.
      const kept = sshd.path('/var/tmp');
      for (const name of readdirSync(kept).filter((entry) => entry.startsWith('sysgate-task-'))) {
        rmSync(join(kept, name), { recursive: true, force: true });
      }
    } finally {
      a.signal('SIGCONT');
    }
    await expect.poll(() => a.isReady()).toBe(true);
    // A whole rollout after it gives the first one every chance to go on.
    go('after');
    await statusAt(a, await beginRollout('after')).toContain('Status: completed');
    expect([runsOf('taken').length, runsOf('after').length]).toEqual([1, 2]);
    await expect.poll(() => eventsOf(a, id)).toEqual(['tool started', 'tool error']);
  });

  test('a rollout that meets an outage of the database reaches every host once', SLOW, async () => {
    const id = await beginRollout('held');
    await postgres.halt();
    try {
      await expect.poll(() => a.isReady()).toBe(false);
      go('held');
      await expect.poll(() => sshd.processes().filter(({ command }) => command === 'sleep 0.1')).toEqual([]);
    } finally {
      await postgres.start();
    }
    await statusAt(b, id).toMatch(/Status: completed.*2 ok/s);
    expect(runsOf('held')).toHaveLength(2);
  });

  test(
    'while the database is down, plain calls go on, and results and audit lines arrive when it is back',
    SLOW,
    async () => {
      const [local, remote] = [await begin(a, 'Local', 'outage'), await begin(a, 'Remote', 'outage')];
      const waiting = taskIdIn(await a.call('Mark', { word: 'later' }));
      await postgres.halt('SIGQUIT');
      try {
        await expect.poll(() => Promise.all([a.isReady(), b.isReady()])).toEqual([false, false]);
        go('outage');
        for (const replica of [a, b]) expect(await replica.call('Echo', { word: 'down' }, 'ci')).toBe('down');
        for (const tool of ['Local', 'Mark']) {
          expect(await b.call(tool, { word: 'refused' })).toContain('The database cannot be reached');
        }
        expect(await b.call('Mark', { word: 'refused' })).not.toContain('approvals.via');
        expect(await b.api('approvals')).toMatchObject({ status: 503 });
        const listing = await runCli(['approvals', '--server', b.origin, '--token', tokenOf('lead')]);
        expect(listing).toMatchObject({ code: 1, stderr: expect.stringContaining('The database cannot be reached') });
        expect((await fetch(`${b.origin}/metrics`, { headers: bearer('lead') })).status).toBe(200);
        await b.stop('SIGKILL');
        await b.start();
        expect(await b.call('Echo', { word: 'restarted' }, 'ci')).toBe('restarted');
      } finally {
        await postgres.start();
      }
      for (const id of [local, remote]) {
        await statusAt(b, id).toMatch(/Status: completed.*ended outage/s);
        await expect.poll(() => eventsOf(b, id)).toEqual(['tool started', 'tool ok']);
      }
      const words = async () => (await a.api('history?caller=ci')).calls.map((call) => call.arguments.word);
      await expect.poll(words).toEqual(['restarted', 'down', 'down']);
      expect(await b.api(`approvals/${waiting}/approve`, {})).toMatchObject({ status: 200 });
      await statusAt(b, waiting).toContain('Status: completed');
      expect([runsOf('later'), runsOf('refused')]).toEqual([['later'], []]);
    },
  );

  /** Another gateway, with the shared config but for `changes`, in a folder of its own. */
  async function startVariant(name, changes) {
    const home = join(folder, name);
    mkdirSync(home);
    const { spec } = JSON.parse(readFileSync(config, 'utf8'));
    writeFileSync(join(home, 'sysgate.yaml'), JSON.stringify({ spec: { ...spec, ...changes } }));
    const gateway = await startReplica(
      [process.execPath, inject('program')],
      join(home, 'sysgate.yaml'),
      join(home, 'state'),
    );
    onTestFinished(() => gateway.stop());
    return gateway;
  }

  const startOnFiles = (name, changes = {}) =>
    startVariant(name, { store: undefined, audit: { file: 'audit.jsonl' }, ...changes });
  const importFrom = (name) =>
    runCli([
      'import',
      join(folder, name, 'audit.jsonl'),
      '--config',
      config,
      '--state-dir',
      join(folder, name, 'state'),
    ]);

  test("a caller's rate limit holds through two gateways together", SLOW, async () => {
    const urlFile = join(folder, 'limited.url');
    writeFileSync(urlFile, await postgres.newDatabase(), { mode: 0o600 });
    const callsPerMinute = 4;
    const changes = { store: { postgres: { urlFile } }, limits: { callsPerMinute } };
    const both = await Promise.all(['limited-a', 'limited-b'].map((name) => startVariant(name, changes)));
    const began = performance.now();
    const answers = [];
    for (let call = 0; call < 2 * callsPerMinute; call++)
      answers.push(await both[call % 2].call('Echo', { word: 'in' }));
    const regained = ((performance.now() - began) / 60_000) * callsPerMinute;

    const allowed = answers.filter((answer) => answer === 'in').length;
    expect(allowed).toBeGreaterThanOrEqual(callsPerMinute);
    expect(allowed).toBeLessThanOrEqual(callsPerMinute + regained);
    for (const answer of answers) expect(answer).toMatch(/^in$|^Too many calls/);
    for (const gateway of both) expect(await gateway.call('Echo', { word: 'other' }, 'ci')).toBe('other');
  });

  test('a running task on a host is imported and finished, and a local one is left until it ends', SLOW, async () => {
    const before = await startOnFiles('busy');
    const [remote, local] = [await begin(before, 'Remote', 'moved'), await begin(before, 'Local', 'stayed')];
    for (const id of [remote, local]) await statusAt(before, id).toContain('begun');
    expect((await importFrom('busy')).stdout).toMatch(new RegExp(`have not ended: .*${remote}`));
    await before.stop();

    const first = await importFrom('busy');
    expect(first.code).toBe(1);
    expect(first.stdout).toContain('for a replica to finish: 1 imported');
    expect(first.stdout).toContain(`have not ended: ${local}. Run this again`);
    expect(await b.call('TaskStatus', { taskID: local })).toContain('There is no task');
    go('moved');
    await statusAt(b, remote).toContain('Status: completed');
    go('stayed');
    await expect.poll(async () => (await importFrom('busy')).code, { timeout: 90_000 }).toBe(0);
    for (const [id, word] of [
      [remote, 'moved'],
      [local, 'stayed'],
    ]) {
      await statusAt(b, id).toContain('Status: completed');
      expect(await b.call('ReadOutput', { id })).toMatch(new RegExp(`^begun\nended ${word}\n\n`));
      await expect.poll(() => eventsOf(b, id)).toEqual(['tool started', 'tool ok']);
      expect(runsOf(word)).toHaveLength(1);
    }

    // Its file still reads as running, which must not bring it back once it has been dropped.
    await sql(url, 'delete from sysgate_tasks where id = $1', [remote]);
    expect((await importFrom('busy')).stdout).toContain('for a replica to finish: 0 imported');
  });

  test('importing a state folder that does not exist fails', async () => {
    const { code, stderr } = await runCli(['import', '--config', config, '--state-dir', join(folder, 'misspelt')]);
    expect([code, stderr]).toEqual([1, expect.stringContaining('There is no state folder')]);
  });

  test('a state folder and audit files are imported, once however often it is run', SLOW, async () => {
    const tools = [{ name: 'Old', description: 'A test.', command: 'echo from files', async: true }];
    const before = await startOnFiles('old', { tools });
    const id = taskIdIn(await before.call('Old'));
    await statusAt(before, id).toContain('Status: completed');
    await before.stop();
    const refusal = `${JSON.stringify({ time: new Date(Date.now() - 60_000), kind: 'auth', outcome: 'refused' })}\n`;
    writeFileSync(join(folder, 'old', 'audit.jsonl.1'), `${refusal}${refusal}{"half a li`);

    const first = await importFrom('old');
    expect(first).toMatchObject({ code: 0, stderr: '' });
    expect(first.stdout).toMatch(/0 there already, 1 unreadable\nTasks .*: 1 imported.*\nKept outputs: 1 imported/);
    expect((await importFrom('old')).stdout.match(/: 0 imported/g)).toHaveLength(3);
    await statusAt(b, id).toMatch(/Status: completed.*from files/s);
    expect(await b.call('ReadOutput', { id })).toContain('from files');
    expect(await eventsOf(b, id)).toContain('tool ok');
    expect((await b.api('history?outcome=refused')).calls.filter(({ caller }) => !caller)).toHaveLength(2);
  });
});
