import { execFileSync } from 'node:child_process';
import { closeSync, constants, openSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, inject, onTestFinished, test, vi } from 'vitest';
import { runProgram } from '../../../helpers/cli.ts';
import { configFile, tempFolder } from '../../../helpers/files.ts';
import { openGateway } from '../../../helpers/gateway.ts';
import { describeNeeding, hasProgram } from '../../../helpers/suites.ts';

afterEach(() => vi.unstubAllEnvs());

async function reader(shell = {}, spec = {}) {
  const gateway = await openGateway(configFile({ builtins: { shell: { read: true, ...shell } }, ...spec }));
  const names = gateway.catalog.tools.map(({ name }) => name);
  return { ...gateway, names, read: async (command) => (await gateway.call('shell_read', { command })).text };
}

const needs = { bubblewrap: hasProgram('bwrap'), perl: hasProgram('perl') };

describeNeeding('shell_read', needs, () => {
  test('is off unless asked for, and is not offered on hosts', async () => {
    expect((await reader({ read: undefined })).names).not.toContain('shell_read');
    const { names, logs } = await reader({ hosts: ['web'] }, { hosts: { web: {} } });
    expect(names.filter((name) => name.startsWith('shell_'))).toEqual(['shell_execute']);
    expect(logs.map(({ message }) => message).join()).toContain('shell_read is left out');
  });

  test("reads a home but for its hidden entries and keys, and keeps to the profile's hide", async () => {
    const files = {
      notes: 'plain',
      '.netrc': 'SECRET',
      '.aws/config': 'SECRET',
      'app/.env': 'SECRET',
      'plans/a': 'SECRET',
    };
    vi.stubEnv('HOME', tempFolder(files));
    const { read, config } = await reader({}, { profiles: { default: { hide: ['~/plans'] } } });
    const text = await read(`cat notes; grep -r SECRET .; cat ${config.file}; ls ${config.stateDir}`);
    expect(text).toMatch(/^\{"stdout":"plain".*Note from sysgate: .*hidden entries/s);
  });

  test('says that the sandbox stopped a command, and names shell_execute only where it is served', async () => {
    const command = `touch ${tempFolder()}/new; true`;
    expect(await (await reader()).read(command)).toMatch(/stopped this.*call shell_execute/);
    const alone = await (await reader({ tools: ['shell_read'] })).read(command);
    expect(alone).toContain('stopped this');
    expect(alone).not.toContain('shell_execute');
  });

  test('masks what looks like a secret', async () => {
    const folder = tempFolder({ 'app.conf': 'user = shop\npassword = Tr0ub4dor-3\n' });
    const text = await (await reader()).read(`cat ${folder}/app.conf`);
    expect(text).toContain('user = shop');
    expect(text).not.toContain('Tr0ub4dor');
  });

  test('writes to no FIFO', async () => {
    const fifo = join(tempFolder(), 'fifo');
    execFileSync('mkfifo', ['-m', '666', fifo]);
    const listening = openSync(fifo, constants.O_RDWR);
    onTestFinished(() => closeSync(listening));
    expect(await (await reader()).read(`test -p ${fifo} && echo x > ${fifo}`)).toContain('Permission denied');
  });

  test('leaves no process behind', async () => {
    await (await reader()).read('for start in setsid nohup; do $start sleep 4177 > /dev/null 2>&1 & done; sleep 0.1');
    await expect.poll(async () => (await runProgram('pgrep', ['-fx', 'sleep 4177'])).code).toBe(1);
  });

  test('is not served where the kernel cannot confine it', async () => {
    const config = configFile({ builtins: { shell: { read: true } } });
    const withoutNamespaces = ['--dev-bind', '/', '/', '--unshare-user', '--disable-userns', '--uid', '1'];
    const gateway = (...args) =>
      runProgram('bwrap', [...withoutNamespaces, process.execPath, inject('program'), ...args]);
    expect((await gateway('check', config)).stderr).toMatch(/shell_read is left out: bubblewrap fails here/);
    const { stdout } = await gateway('list-tools', '--config', config);
    expect(stdout.match(/^shell_\w+/gm)).toEqual(['shell_execute']);
  });
});
