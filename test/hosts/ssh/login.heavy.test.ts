import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { runCli } from '../../helpers/cli.ts';
import { configFile, tempFolder } from '../../helpers/files.ts';
import { describeNeeding } from '../../helpers/suites.ts';
import { freePort, makeKey, sshdNeeds } from '../../rigs/sshd.js';
import { fleetSpec, machineOf, run, sshdForSuite } from './helpers.ts';

/** A port that takes connections and never speaks. */
async function mutePort() {
  const server = createServer((socket) => socket.on('error', () => {}).resume()).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

describeNeeding('logging in to hosts', sshdNeeds, () => {
  const settings = ['Match User bare', 'SetEnv PATH=/nowhere'];
  const sshd = sshdForSuite({ users: { bare: '/bin/sh', jumper: '/bin/sh' }, settings });

  test("each fault has its own message and fix, whatever the user's ssh config allows, and nothing prompts", async () => {
    const folder = tempFolder({ empty: '', askpass: '#!/bin/sh\ntouch "$0.asked"; echo yes\n' });
    writeFileSync(join(folder, 'changed'), `rig ${makeKey(join(folder, 'other'))}\n`);
    const lax = { StrictHostKeyChecking: 'no', LogLevel: 'QUIET', NoHostAuthenticationForLocalhost: 'yes' };
    const options = {
      good: {},
      unknown: { ...lax, UserKnownHostsFile: join(folder, 'empty') },
      changed: { ...lax, UserKnownHostsFile: join(folder, 'changed') },
      refused: { User: 'nobody-there' },
      down: { Port: await freePort() },
      bare: {},
      behind: { ProxyJump: 'strange' },
    };
    const sshConfig = sshd.sshConfig({ ...options, strange: { UserKnownHostsFile: join(folder, 'empty') } });
    const config = configFile(fleetSpec(sshConfig, Object.fromEntries(Object.keys(options).map((name) => [name, {}]))));
    const env = { SSH_ASKPASS: join(folder, 'askpass'), SSH_ASKPASS_REQUIRE: 'force' };
    const { code, stdout } = await runCli(['hosts', '--config', config, '--json'], { env });

    const fix = (text) => expect.stringContaining(text);
    expect(JSON.parse(stdout).hosts).toMatchObject([
      { name: 'good', state: 'ok', user: 'root' },
      { state: 'unknown host key', fix: fix(`run "ssh -F ${sshConfig} unknown" once`) },
      { state: 'changed host key', fix: fix('remove the old key') },
      { state: 'login refused', fix: fix('authorized_keys') },
      { state: 'no connection', fix: fix('that sshd runs') },
      { state: 'no bash', fix: fix('install bash') },
      { state: 'unknown host key' },
    ]);
    expect([code, readFileSync(join(folder, 'empty'), 'utf8'), existsSync(join(folder, 'askpass.asked'))]).toEqual([
      1,
      '',
      false,
    ]);

    const doctor = await runCli(['doctor', '--config', config]);
    expect(doctor.stdout).toMatch(/hosts\n +ok +1 of 7 hosts can be reached\..*missing +bare: The host has no bash/s);
    expect(doctor.code).toBe(1);
    expect(await runCli(['hosts', 'good', '--config', config])).toMatchObject({ code: 0, stdout: 'good  ok\n' });
  });

  test('a host that never answers times out', async () => {
    const machine = machineOf(sshd.sshConfig({ box: { Port: await mutePort() } }), 'box', { connectTimeoutSeconds: 1 });
    await expect(run(machine, ['true'])).rejects.toThrow(/did not answer in time.*raise ssh\.connectTimeoutSeconds/);
  });

  test("the user's jump host is used, and their options for a terminal or a command are not", async () => {
    const box = { ProxyJump: 'jumper', RequestTTY: 'force', RemoteCommand: 'false' };
    const machine = machineOf(sshd.sshConfig({ box }));
    expect(await run(machine, ['echo', 'through'])).toMatchObject({ code: 0, stdout: 'through\n' });
    expect(sshd.processes().map(({ command }) => command)).toContain('sshd: jumper');
  });
});
