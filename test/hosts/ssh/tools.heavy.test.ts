import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ROLES, startTeam } from '../../console/rig.ts';
import { runCli } from '../../helpers/cli.ts';
import { configFile } from '../../helpers/files.ts';
import { openGateway } from '../../helpers/gateway.ts';
import { describeNeeding } from '../../helpers/suites.ts';
import { taskIdIn } from '../../helpers/tasks.ts';
import { freePort, sshdNeeds } from '../../rigs/sshd.js';
import { fleetSpec, sleeper, sshdForSuite } from './helpers.ts';

const WEB = ['web1', 'web2', 'web3', 'web4', 'web5'];
const HOSTS = {
  ...Object.fromEntries(WEB.map((name) => [name, { groups: ['web'] }])),
  db1: { groups: ['db'] },
  dead: {},
};

describeNeeding('tools on hosts', sshdNeeds, () => {
  const sshd = sshdForSuite({ users: Object.fromEntries([...WEB, 'db1'].map((name) => [name, '/bin/sh'])) });

  async function open(tool, spec = {}, files = {}) {
    const tools = tool ? [{ name: 'T', hosts: ['*'], ...tool }] : [];
    const sshConfig = sshd.sshConfig({ dead: { Port: await freePort() } });
    const config = configFile(fleetSpec(sshConfig, HOSTS, { tools, audit: { file: 'audit.jsonl' }, ...spec }), files);
    const opened = await openGateway(config);
    const audit = () =>
      readFileSync(join(dirname(config), 'audit.jsonl'), 'utf8')
        .trim()
        .split('\n')
        .map(JSON.parse);
    return { ...opened, audit, run: (args, context?) => opened.call('T', args, context) };
  }

  test('a search on a host cannot guess a secret, which that host is not given', async () => {
    const command =
      'env | grep -c "wal[n]ut" || true; echo bare wal""nut-orchard | mask | grep -c -F -e {{text}} || true';
    const tool = { command, mask: true, source: ['pack:mask.sh'], parameters: ['text'] };
    const { run } = await open(tool, { secrets: { KEY: { file: 'key' } } }, { key: 'walnut-orchard' });
    const counts = async (text) => (await run({ host: 'web1', text })).text.match(/\d+$/gm).slice(-2);
    expect([await counts('bare wa'), await counts('bare [secret]')]).toEqual([
      ['0', '0'],
      ['0', '1'],
    ]);
  });

  test('hosts that answer alike are folded, failures and odd ones come first, and the audit has each', async () => {
    const command = 'case $(id -un) in web2) echo broken; exit 3;; web4) echo odd;; *) echo fine;; esac';
    const { run, audit } = await open({ command });
    const { text, isError } = await run({ host: 'web,dead' });
    expect(text.split('\n')).toEqual([
      '6 hosts: 1 failed, 1 unreachable, 4 ok.',
      ...['failed: web2', '| The command failed with exit code 3.', '| broken'],
      ...['unreachable: dead', expect.stringMatching(/^\| The host is down.*Nothing was run/)],
      ...['ok: web4', '| odd', 'ok: web1, web3, web5', '| fine'],
    ]);
    expect([isError, audit().at(-1).outcome]).toEqual([true, 'error']);
    expect(audit().at(-1).hosts.map(Object.values).map(String)).toEqual([
      'web1,ok,0',
      'web2,error,3',
      'web3,ok,0',
      'web4,ok,0',
      'web5,ok,0',
      'dead,unreachable',
    ]);
    expect(await run({ host: 'web4' })).toMatchObject({ text: 'odd', isError: false });
    expect(await run({ host: 'dead' })).toMatchObject({
      text: expect.stringMatching(/^dead: The host/),
      isError: true,
    });
  });

  test('a slow host costs only its own entry', async () => {
    const { run } = await open({ command: '[ $(id -un) = web1 ] && sleep 300; echo done', timeoutSeconds: 3 });
    expect((await run({ host: 'web1,web2' })).text).toBe(
      '2 hosts: 1 failed, 1 ok.\nfailed: web1\n| The command timed out after 3 s and was stopped.\nok: web2\n| done',
    );
  });

  test("the whole is bounded, and ReadOutput has each host's full text", async () => {
    const { run, call } = await open({ command: 'seq -f "$(id -un) line %g" 9000' });
    const { text } = await run({ host: 'web' });
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(8192);
    for (const name of WEB) expect(text).toContain(`ok: ${name}\n| ${name} line 1\n`);
    const id = /ReadOutput with id "(\w+)"/.exec(text)[1];
    const offset = Number(/ok: web3\n[^[]*\[[^\]]*offset (\d+)/.exec(text)[1]);
    expect((await call('ReadOutput', { id, offset, limit: 200 })).text).toMatch(/^ok: web3\n\| web3 line 1\n/);
    const middles = (await call('ReadOutput', { id, pattern: 'line 4500$' })).text;
    expect(middles.match(/web\d/g)).toEqual(WEB);
  });

  test('a rollout goes batch by batch, stops on a failure and names the hosts that it did not touch', async () => {
    const command =
      'me=$(id -un); [ $me = web1 ] && sleep 1; touch /home/$me/touched; [ $me != web3 ] || ! ls /home/web1';
    const { run, audit } = await open({ command, rollout: { batch: 2 } });
    const { text, isError } = await run({ host: 'web' });
    expect(text).toMatch(
      /^5 hosts: 1 failed, 1 not touched, 3 ok\. It stopped early\.\nfailed: web3\n.*\n\| touched\nnot touched: web5\n/,
    );
    expect([isError, WEB.filter((name) => existsSync(sshd.path(`/home/${name}/touched`)))]).toEqual([
      true,
      WEB.slice(0, 4),
    ]);
    expect(audit().at(-1).hosts.at(-1)).toEqual({ name: 'web5', outcome: 'skipped' });
  });

  test('a cancellation ends the command on every host', async () => {
    const { sleep, count } = sleeper(sshd);
    const { run } = await open({ command: `${sleep} & ${sleep}` });
    const cancel = new AbortController();
    const running = run({ host: 'web1,web2' }, { signal: cancel.signal });
    await expect.poll(count).toBe(4);
    cancel.abort();
    expect([(await running).text, count()]).toEqual([expect.stringMatching(/^2 hosts: 2 cancelled/), 0]);
  });

  test('a caller can name only hosts that the tool and one and the same role allow', async () => {
    const roles = {
      ops: { tools: ['T'], hosts: ['web1', 'web2', 'db'] },
      viewer: { tools: ['Other'], hosts: ['*'] },
      bare: { tools: ['T'] },
    };
    const { run, call } = await open({ command: 'id -un', hosts: ['web'] }, { roles });
    const ops = { caller: { name: 'ops', roles: ['ops', 'viewer'] } };
    expect((await run({ host: '*' }, ops)).text).toBe('2 hosts: 2 ok.\nok: web1\n| web1\nok: web2\n| web2');
    for (const host of ['web3', 'db1', 'web1,web9', '-oProxyCommand=x', 'root@web1']) {
      const { text } = await run({ host }, ops);
      expect(text).toContain('is no host or group that this tool can run on. Nothing was run.');
      expect(text).not.toMatch(/web4|dead/);
    }
    expect((await run({}, ops)).text).toContain('"host" is required');
    expect((await run({ host: 'web1' }, { caller: { name: 'x', roles: ['bare'] } })).text).toContain('on no host');
    expect((await call('ListHosts', {}, ops)).text).toBe('reachable: web1, web2\ngroup web: web1, web2');
  });

  test('nobody is asked to approve what every host refuses', async () => {
    const tool = {
      command: 'cat {{path}}',
      parameters: [{ name: 'path', type: 'file', under: '/etc' }],
      confirm: true,
    };
    const { run } = await open(tool, { approvals: { via: ['cli'] } });
    expect(await run({ host: 'web', path: '/bin/sh' })).toMatchObject({
      isError: true,
      text: expect.stringContaining('"path" must be'),
    });
    expect((await run({ host: 'web', path: 'passwd' })).text).toContain('Status: pending');
    expect((await run({ host: 'web1, dead', path: '/bin/sh' })).text).toContain('Status: pending');
  });

  test('an approval shows the resolved hosts, and a host that joins the group meanwhile is not touched', async () => {
    const tool = { command: 'touch /home/$(id -un)/approved', hosts: ['db'], confirm: 'Touch {{host}}?' };
    const { run, call, config } = await open(tool, { stateDir: 'state', approvals: { via: ['cli'] } });
    const id = taskIdIn((await run({ host: 'db' })).text);
    expect((await runCli(['approvals', '--config', config.file])).stdout).toMatch(/host = "db1".*Touch db1\?/s);
    const file = JSON.parse(readFileSync(config.file, 'utf8'));
    file.spec.hosts.web1.groups.push('db');
    writeFileSync(config.file, JSON.stringify(file));
    const preview = await runCli(['tool', 'T', '--host', 'db', '--dry-run', '--config', config.file]);
    expect(preview.stdout).toMatch(/^hosts: web1, db1\n/);
    await runCli(['approve', id, '--config', config.file]);
    expect((await call('TaskStatus', { taskID: id, waitSeconds: 30 })).text).toMatch(/^Status: completed/);
    expect(['db1', 'web1'].map((name) => existsSync(sshd.path(`/home/${name}/approved`)))).toEqual([true, false]);
  });

  test('the console shows each visitor their hosts, those in trouble first', async () => {
    const spec = fleetSpec(sshd.sshConfig({ dead: { Port: await freePort() } }), { web1: {}, dead: {} });
    const roles = { ...ROLES, operator: { tools: ['*'], hosts: ['web1'] } };
    const { page } = await startTeam({ ...spec, roles, tools: [{ name: 'T', hosts: ['*'], command: 'true' }] });
    // As the open page asks, until each host has answered.
    await expect
      .poll(() => page('lead', 'hosts?follow='))
      .toMatch(/1 of 2 can be reached.*>dead<.*that sshd runs.*>no connection<.*>web1</s);
    expect(await page('ops', 'hosts?follow=')).toMatch(/^(?!.*dead).*1 of 1 can be reached/s);
  });

  test('a tool that only reads runs everywhere unless told otherwise', async () => {
    const { run } = await open({ command: 'echo same', hosts: ['web1', 'db'], readOnly: true });
    expect((await run({})).text).toBe('2 hosts: 2 ok.\nok: web1, db1\n| same');
  });

  test('paths and required programs are judged on the host, never here', async () => {
    const there = sshd.path('/var/tmp/only-there');
    mkdirSync(join(there, 'logs'), { recursive: true });
    writeFileSync(join(there, 'logs/a b.log'), '');
    writeFileSync(join(there, 'probe'), '#!/bin/sh\n', { mode: 0o755 });
    symlinkSync('a b.log', join(there, 'logs/latest'));
    symlinkSync('/etc/passwd', join(there, 'logs/out'));
    const parameters = [{ name: 'f', type: 'file', under: '/var/tmp/only-there/logs' }];
    const tool = { hosts: ['web1'], command: 'echo {{f}}', parameters, requires: ['/var/tmp/only-there/probe', 'ls'] };
    const { run } = await open(tool);
    expect((await run({ f: 'latest' })).text).toBe('/var/tmp/only-there/logs/a b.log');
    for (const f of ['out', '../probe', 'absent', '.', '/etc/passwd']) {
      expect((await run({ f })).text).toContain(
        '"f" must be an existing file under /var/tmp/only-there/logs on the host',
      );
    }
    rmSync(join(there, 'probe'));
    expect((await run({ f: 'latest' })).text).toBe(
      'The host lacks /var/tmp/only-there/probe, which this tool requires. Nothing was run.',
    );
  });

  test('a link that is swapped in on the host after the check is not followed', async () => {
    const { run: make } = await open({ hosts: ['web1'], command: 'cd "$(mktemp -d)"; echo inside > f; pwd' });
    const { text: under } = await make({});
    const swap = `cat {{f}}; ln -sf /etc/passwd ${under}/f; cat {{f}} || cat < {{f}}`;
    const parameters = [{ name: 'f', type: 'file', under }];
    const { run } = await open({ hosts: ['web1'], command: swap, parameters });
    const { text } = await run({ f: 'f' });
    expect(text).toMatch(/inside\n.*became a link.*\n.*became a link/);
    expect(text).not.toContain('root:');

    const byName = `sh -c 'mv $0 $0.aside; ln -s /etc/passwd $0; cat $0; mv $0.aside $0' {{f}}`;
    const other = [{ name: 'f', type: 'file', under: (await make({})).text }];
    const { run: read } = await open({
      hosts: ['web1'],
      command: byName,
      parameters: other.map((f) => ({ ...f, allowCode: true })),
    });
    const withheld = await read({ f: 'f' });
    expect(withheld.text).toContain('its output is withheld');
    expect(withheld.text).not.toContain('root:');
  });

  // The config's folder is closed to the host's user, so each of these can only have been sent.
  test.each([
    ['with placeholders', './s', '#!/bin/bash\nprintf "%s\\n" {{v}}\n'],
    ['with variables', 's', '#!/bin/sh\nprintf "%s\\n" "$_MCP_VAR_v"\n'],
    ['in another language', ['./s', '{{v}}'], '#!/usr/bin/env perl\nprint "$ARGV[0]\\n";\n'],
  ])('a script file %s is sent to the host', async (_, command, script) => {
    const { run } = await open(
      { hosts: ['web1'], command, parameters: [{ name: 'v', allowCode: true }] },
      {},
      { s: script },
    );
    const v = `a "$(touch M)" 'ë'`;
    expect(await run({ v })).toMatchObject({ text: v, isError: false });
  });

  test("shell_execute runs in the host's home folder, with its account's variables", async () => {
    const { call } = await open(undefined, { builtins: { shell: { hosts: ['web'] } } });
    const shell = (args) =>
      call('shell_execute', { host: 'web2', command: 'echo $USER $HOME $PWD; echo no >&2; exit 4', ...args });
    expect(JSON.parse((await shell({})).text)).toEqual({
      ...{ stdout: 'web2 /home/web2 /home/web2\n', stderr: 'no\n' },
      ...{ exit_code: 4, timed_out: false, working_dir: '/home/web2' },
    });
    expect(JSON.parse((await shell({ working_dir: '~/../db1' })).text).working_dir).toBe('/home/db1');
    expect((await shell({ working_dir: 'absent' })).text).toContain('the host has no such folder');
  });
});
