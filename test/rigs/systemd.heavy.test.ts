import { existsSync, readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { describeNeeding } from '../helpers/suites.ts';
import { bootSystemd, systemdNeeds } from './systemd.ts';

describeNeeding('the systemd rig', systemdNeeds, () => {
  test('runs this Node and the program for any user, keeps boots apart, and leaves nothing behind', async () => {
    const [first, second] = await Promise.all([bootSystemd(), bootSystemd()]);
    onTestFinished(async () => void (await Promise.all([first.stop(), second.stop()])));

    expect(await first.exec('useradd -m tester; systemctl is-system-running')).toMatchObject({ stdout: 'running\n' });
    const script = `echo $HOME $X; cat; node -v; npm -v >/dev/null; ${first.node} ${first.program} --version >/dev/null`;
    expect(await first.exec(script, { user: 'tester', env: { X: 'x' }, input: 'in\n' })).toEqual({
      code: 0,
      stdout: `/home/tester x\nin\n${process.version}\n`,
      stderr: '',
    });
    expect((await first.exec(['touch', first.program])).stderr).toContain('Read-only');
    expect((await second.exec('id tester')).code).toBe(1);
    expect((await second.exec('systemctl is-active nginx')).stdout).toBe('inactive\n');

    await first.stop();
    expect(existsSync(first.cgroup)).toBe(false);
    expect(readFileSync('/proc/mounts', 'utf8')).not.toContain('/run/rig');
  });
});
