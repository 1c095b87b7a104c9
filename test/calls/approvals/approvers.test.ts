import { readdirSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { bearer, startTeam, TOOLS, tokenOf } from '../../console/rig.ts';
import { runCli, runProgram, startCli } from '../../helpers/cli.ts';
import { connect } from '../../helpers/server.ts';
import { describeNeeding, hasProgram } from '../../helpers/suites.ts';
import { guarded, textOf, YES } from './rig.ts';

test('only a role with `approve` for the tool can answer, and the verdict names who did', async () => {
  const { clientOf, api, remote, runs, audit } = await startTeam();
  const ops = await clientOf('ops');
  const id = await ops.ask('a');

  expect((await api('dba', 'approvals')).approvals).toEqual([]);
  expect((await api('dba', `approvals/${id}/approve`, {})).status).toBe(404);
  expect((await api('ci', `approvals/${id}/deny`, {})).status).toBe(404);
  expect(await api('ops', `approvals/${id}/approve`, {})).toMatchObject({
    status: 409,
    error: { message: expect.stringContaining('None of your roles has Mark') },
  });
  expect(audit().at(-1)).toMatchObject({ kind: 'auth', caller: 'token:ops', outcome: 'refused' });
  expect(runs()).toEqual([]);

  expect((await remote('lead', 'approvals')).stdout).toMatch(new RegExp(`${id}.*tee -a runs.*Caller: token:ops`, 's'));
  expect(await remote('lead', 'approve', id)).toMatchObject({ code: 0, stdout: expect.stringContaining('Approved') });
  expect(await ops.end(id)).toContain('Status: completed');
  expect(runs()).toEqual(['a']);
  const approval = { verdict: 'approved', channel: 'web', approver: 'token:lead' };
  expect(audit().find(({ kind }) => kind === 'approval')).toMatchObject({ call: id, approval });
  expect((await remote('lead', 'approve', id)).code).toBe(3);
});

test("a denial's reason reaches the model and the history, from a server or from the state folder", async () => {
  const { clientOf, api, remote, local, runs } = await startTeam();
  const ops = await clientOf('ops');
  const [first, second] = [await ops.ask('a'), await ops.ask('b')];
  const tooLong = await api('lead', `approvals/${first}/deny`, { reason: 'x'.repeat(1001) });
  expect(tooLong.error.message).toContain('Shorten it to 1000');
  await remote('lead', 'deny', first, '--reason', 'Not during the sale');
  await local(['deny', second, '--reason', 'Use staging'], { SUDO_USER: 'oncall' });

  expect(await ops.end(first)).toMatch(/a person denied it.*\nTheir reason: Not during the sale/);
  expect(await ops.end(second)).toContain('Their reason: Use staging');
  expect((await remote('ops', 'history', second)).stdout).toContain('Approval: denied by oncall (cli): Use staging');
  expect(runs()).toEqual([]);
});

test.each([[['web']], [['web', 'cli']]])('answers that come at once give one outcome, with via %j', async (via) => {
  const { clientOf, api, runs, audit } = await startTeam({ approvals: { via } });
  const ops = await clientOf('ops');
  const id = await ops.ask('a');
  const answers = await Promise.all(
    ['approve', 'deny', 'approve', 'deny'].map((verb, index) =>
      api(index < 2 ? 'lead' : 'admin', `approvals/${id}/${verb}`, {}),
    ),
  );
  const taken = answers.filter(({ status }) => status === 200);
  expect(taken).toHaveLength(1);
  await ops.end(id);
  expect(runs()).toEqual(taken[0].answer === 'approved' ? ['a'] : []);
  expect(audit().filter(({ kind }) => kind === 'approval')).toMatchObject([{ approval: { verdict: taken[0].answer } }]);
});

test.each([
  ['the config', { approvals: { secondPerson: true } }],
  ['the tool', { tools: [{ ...TOOLS[0], secondPerson: true }] }],
])('where %s wants a second person, the caller can answer by no channel', async (_, spec) => {
  const { server, api, local, runs } = await startTeam(spec);
  const client = await connect('http-2025', server, { headers: bearer('admin'), capabilities: { elicitation: {} } });
  client.setRequestHandler('elicitation/create', () => YES);
  const handle = textOf(await client.callTool({ name: 'Mark', arguments: { word: 'a' } }));
  const [, id] = /Someone other than the user must open http:.*\/console\/approvals\/(\w+)/.exec(handle);

  for (const verb of ['approve', 'deny']) {
    expect((await api('admin', `approvals/${id}/${verb}`, {})).error.message).toContain('needs a second person');
  }
  const sameByName = await local(['approve', id], { SUDO_USER: 'Admin' });
  expect(sameByName).toMatchObject({ code: 1, stderr: expect.stringContaining('needs a second person') });
  expect(runs()).toEqual([]);

  expect((await api('lead', `approvals/${id}/approve`, {})).status).toBe(200);
  await expect.poll(runs).toEqual(['a']);
});

test("a local caller's own account cannot be the second person, but the server's web can", async () => {
  const { config, api, local, runs } = await startTeam({ approvals: { secondPerson: true } });
  const { finished } = startCli(['--config', config, 'tool', 'Mark', '--word', 'a']);
  await expect.poll(async () => (await api('lead', 'approvals')).approvals).toHaveLength(1);
  const [{ id, caller }] = (await api('lead', 'approvals')).approvals;
  expect(caller).toBe(userInfo().username);
  expect((await local(['approve', id], { SUDO_USER: 'someone' })).stderr).toContain('needs a second person');
  await api('lead', `approvals/${id}/approve`, {});
  expect((await finished).code).toBe(0);
  expect(runs()).toEqual(['a']);
});

test('a channel that is not in `via` cannot answer', async () => {
  const [web, cli] = await Promise.all([['web'], ['cli']].map((via) => startTeam({ approvals: { via } })));
  const onWeb = await (await web.clientOf('ops')).ask('a');
  expect((await web.local(['approve', onWeb])).stderr).toContain('only in its console, or with --server');
  // So there is nothing in the state folder by which a command could answer.
  expect(readdirSync(join(web.folder, 'state/tasks', onWeb)).join()).not.toContain('approval');

  const onCli = await (await cli.clientOf('ops')).ask('a');
  expect((await cli.remote('lead', 'approve', onCli)).stderr).toContain("only on the server's command line");
  expect([...web.runs(), ...cli.runs()]).toEqual([]);
});

test.each([
  [{ approvals: { via: ['web'] } }, (id, origin) => `open ${origin}/console/approvals/${id}.`],
  [{ approvals: { via: ['web'] }, console: false }, (id) => `run \`sysgate approve ${id} --server ADDRESS\``],
  [{ approvals: { via: ['cli'] } }, (id) => `run \`sysgate approve ${id} --config /`],
])('`sysgate tool` names a way to answer that works with %j', async (spec, way) => {
  const { origin, server, api, local } = await startTeam(spec);
  expect(server.stderr().includes(`"console":"${origin}/console/"`)).toBe(spec.console !== false);
  const finished = runCli(['--server', origin, '--token', tokenOf('ops'), 'tool', 'Mark', '--word', 'a']);
  await expect.poll(async () => (await api('lead', 'approvals')).approvals, { timeout: 30_000 }).toHaveLength(1);
  const [{ id }] = (await api('lead', 'approvals')).approvals;
  await (spec.approvals.via[0] === 'web' ? api('lead', `approvals/${id}/approve`, {}) : local(['approve', id]));
  expect((await finished).stderr).toContain(`Waiting for a person to ${way(id, origin)}`);
});

test("a script's try at approving its own call is recorded, and a misspelt reason answers nothing", async () => {
  const { clientOf, remote, api, audit } = await startTeam({ approvals: { secondPerson: true } });
  const id = await (await clientOf('admin')).ask('a');
  const refusal = { code: 1, stdout: '', stderr: expect.stringContaining('needs a second person') };
  expect(await remote('admin', 'approve', id)).toMatchObject(refusal);
  expect(audit().at(-1)).toMatchObject({ kind: 'auth', caller: 'token:admin', task: id, outcome: 'refused' });
  expect(await api('lead', `history/${id}`)).toMatchObject({ kind: 'tool', outcome: 'started' });

  for (const verb of ['approve', 'deny']) {
    expect((await api('lead', `approvals/${id}/${verb}`, { comment: 'No' })).status).toBe(400);
  }
  await api('lead', `approvals/${id}/approve`, { reason: 'Agreed' });
  await expect.poll(() => audit().find(({ kind }) => kind === 'approval')?.approval.reason).toBe('Agreed');
});

test('with no `auth`, neither the API nor the console can approve', async () => {
  const { origin, clientOf, api, page, runs } = await startTeam({ auth: undefined, roles: undefined });
  const id = await (await clientOf()).ask('a');
  expect(await page(undefined, `approvals/${id}`)).not.toContain('<button');
  expect((await api(undefined, `approvals/${id}/approve`, {})).error.message).toContain('no "auth"');
  expect((await fetch(`${origin}/console/approvals/${id}/approve`, { method: 'POST' })).status).toBe(409);
  expect(runs()).toEqual([]);
});

test('an approver gets no tool that could answer', async () => {
  const { server } = await startTeam();
  const namesFor = async (name) =>
    (await (await connect('http-2026', server, { headers: bearer(name) })).listTools()).tools.map((tool) => tool.name);
  expect(await namesFor('admin')).toEqual(await namesFor('ops'));
  expect((await namesFor('lead')).sort()).toEqual(['CancelTask', 'ListPendingTasks', 'ReadOutput', 'TaskStatus']);
});

test('the request shows the command as it will run, with secrets masked, or without it where it cannot fit', async () => {
  const parameters = ['unit', { name: 'key', secret: true }];
  const tools = [
    { name: 'Plain', command: 'echo -n {{unit}} {{key}} | cat' },
    { name: 'Script', command: 'cd / # $URL\necho "unit {{unit}}" {{key}} >&2' },
    { name: 'Long', command: `# ${'x'.repeat(9000)}\necho {{unit}}` },
  ].map((tool) => ({
    ...tool,
    description: 'd',
    parameters,
    confirm: true,
    env: { URL: 'db://ops:hunter2@localhost/{{unit}}' },
  }));
  const asked = [];
  const { call } = await guarded('http-2025', { tools, answer: ({ message }) => asked.push(message) && YES });
  for (const { name } of tools) await call(name, { unit: 'a b', key: 'hunter2' });

  expect(asked[0]).toContain("\nCommand: echo -n 'a b' '[secret]' | cat\nTool: Plain\n");
  expect(asked[1]).toContain(
    `\nCommand:\n  _MCP_VAR_unit='a b'\n  cd / # $URL\n  echo "unit \${_MCP_VAR_unit}" '[secret]' >&2\nTool: Script`,
  );
  expect(asked[2]).toContain('approval.\nTool: Long');
  expect(asked.join()).not.toContain('hunter2');
});

describeNeeding('with bubblewrap', { bwrap: hasProgram('bwrap') }, () => {
  test("a tool's profile is in the request, on the Tools page and in the history", async () => {
    const tools = [
      { name: 'Mark', description: 'd', command: 'true', parameters: ['word'], confirm: true, profile: 'jail' },
    ];
    const { clientOf, api, page } = await startTeam({ profiles: { jail: { network: false } }, tools });
    const id = await (await clientOf('ops')).ask('a');
    expect(await page('lead', `approvals/${id}`)).toContain('<dt>Profile</dt><dd>jail</dd>');
    expect(await page('lead', 'tools')).toContain('"Profile">jail');
    expect((await api('lead', `history/${id}`)).profile).toBe('jail');
  });

  test("plain `approvals`, `approve` and `history` find the service's config and state folder", async () => {
    const { clientOf, folder, runs } = await startTeam();
    const ops = await clientOf('ops');
    const id = await ops.ask('a');
    writeFileSync(join(folder, 'installed.yaml'), `spec: { audit: { file: ${folder}/audit.jsonl } }`);
    const mounts = [
      ...['--dev-bind', '/', '/', '--tmpfs', '/etc', '--tmpfs', '/var/lib', '--chdir', '/'],
      ...['--ro-bind', join(folder, 'installed.yaml'), '/etc/sysgate/sysgate.yaml'],
      ...['--bind', join(folder, 'state'), '/var/lib/sysgate'],
    ];
    const env = { XDG_CONFIG_HOME: folder };
    const plain = (...args) => runProgram('bwrap', [...mounts, process.execPath, inject('program'), ...args], { env });

    expect((await plain('approvals')).stdout).toContain(`Task ${id}`);
    expect((await plain('approve', id)).code).toBe(0);
    await ops.end(id);
    expect(runs()).toEqual(['a']);
    expect((await plain('history')).stdout).toMatch(new RegExp(`${id} +token:ops +Mark +ok`));
  });
});
