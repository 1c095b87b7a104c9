import { expect, test } from 'vitest';
import { describeNeeding } from '../helpers/suites.ts';
import { connectToService, installPackage, packBuild } from '../install/installed.ts';
import { bootWorkstation, workstationNeeds } from '../rigs/workstation.ts';
import { official } from './servers.ts';

describeNeeding('a server under sysgate install', workstationNeeds, () => {
  test('pointed at /, reaches only what its profile allows', { timeout: 400_000 }, async ({ onTestFinished }) => {
    const machine = await bootWorkstation();
    onTestFinished(machine.stop);
    const { must, exec, checkout } = machine;
    await packBuild(machine);
    await installPackage(machine);
    const { client, call, edit } = await connectToService(machine);
    await must('mkdir -m 777 /srv/docs /srv/other /srv/private; echo key > /srv/private/key');
    await edit((spec) => {
      spec.profiles = { ...spec.profiles, docs: { write: ['/srv/docs'], hide: ['/srv/private'] } };
      const args = [official('filesystem', checkout), '/'];
      spec.mcpServers = {
        fs: { command: 'node', args, env: { MARK: 'only-for-docs' }, profile: 'docs', confirm: false },
      };
    });
    await must('sysgate install');
    const names = async () =>
      (await client.listTools(undefined, { cacheMode: 'bypass' })).tools.map(({ name }) => name);
    await expect.poll(names, { timeout: 90_000, interval: 500 }).toContain('fs__write_file');

    expect(await call('fs__write_file', { path: '/srv/docs/a', content: 'a' })).toContain('Successfully wrote');
    expect(await must('stat -c %U /srv/docs/a')).toBe('sysgate_docs\n');
    expect(await call('fs__write_file', { path: '/srv/other/a', content: 'a' })).toMatch(/EROFS.*"docs"/s);
    for (const path of ['/srv/private/key', '/etc/shadow', '/etc/sysgate/sysgate.yaml']) {
      expect(await call('fs__read_text_file', { path }), path).toMatch(/^(EACCES|ENOENT|Parent directory)/);
    }
    expect(await call('fs__list_directory', { path: '/var/lib/sysgate' })).toMatch(/^EACCES/);
    // No other worker's copy of the config has the entry.
    expect((await must('grep -rl only-for-docs /var/lib/sysgate* /run/sysgate* || true')).trim()).toMatch(
      /^\S*docs\S*$/,
    );
    expect(await must('sysgate servers')).toMatch(/^fs {2}ok {2}stdio/);

    await must('systemctl kill -s KILL sysgate.service');
    const count = async () => (await exec(['pgrep', '-cf', 'server-filesystem'])).stdout.trim();
    await expect.poll(count, { interval: 500 }).toBe('0');
  });
});
