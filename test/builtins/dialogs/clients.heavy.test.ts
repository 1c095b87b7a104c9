import { spawnSync } from 'node:child_process';
import { beforeAll, expect, test } from 'vitest';
import { isGuarded } from '../../../src/linux/dialogs/guard.ts';
import { runCli } from '../../helpers/cli.ts';
import { configFile, tempFolder } from '../../helpers/files.ts';
import { isRunning } from '../../helpers/processes.ts';
import { connect, startServer } from '../../helpers/server.ts';
import { describeNeeding } from '../../helpers/suites.ts';
import { taskIdIn, textCalls } from '../../helpers/tasks.ts';
import { startX11, x11Needs } from '../../rigs/x11.ts';
import { withoutDesktop } from './rig.ts';

const builtins = { dialogs: {} };

describeNeeding('a gateway on a desktop', x11Needs, () => {
  let desktop;
  beforeAll(async () => {
    desktop = await startX11();
    return desktop.stop;
  });
  const env = () => ({ ...withoutDesktop(''), ...desktop.env });

  test('an unanswered dialog becomes a task, whose password reaches no file or log', async () => {
    const stateDir = tempFolder();
    const config = configFile({ builtins, stateDir, promoteAfterSeconds: 1 });
    const server = await startServer(config, { env: env(), args: ['--auth', 'none'] });
    const call = textCalls(await connect('http-2025', server));
    const id = taskIdIn(await call('ask_user', { op: 'password', title: 'Slow', message: 'M' }));
    const window = await desktop.window('Slow');
    await window.type('hunter-two');
    await window.press('Return');
    await expect.poll(() => call('TaskStatus', { taskID: id })).toContain('hunter-two');
    await server.stop();
    expect(spawnSync('grep', ['-r', id, stateDir]).status).toBe(0);
    expect(spawnSync('grep', ['-r', 'hunter-two', stateDir]).status).toBe(1);
    expect(server.stderr()).not.toContain('hunter-two');
  });

  test('a call that waits at the approval dialog is pending, also where ask_user is not on offer', async () => {
    const tools = [{ name: 'T', description: 'A test.', command: 'echo ran', confirm: true }];
    const config = configFile({
      builtins: { dialogs: { tools: ['notify'], backend: 'zenity' } },
      tools,
      promoteAfterSeconds: 1,
    });
    const call = textCalls(await connect('stdio-2025', config, { env: env() }));
    const handle = await call('T', {});
    expect(handle).toMatch(/^Status: pending\n.*Not run yet.*dialog/s);
    await (await desktop.window('approval needed')).click('Yes');
    expect(await call('TaskStatus', { taskID: taskIdIn(handle), waitSeconds: 30 })).toMatch(
      /^Status: completed.*ran$/s,
    );
  });

  test('other processes see the guard; a killed gateway leaves no dialog and no guard', async () => {
    const server = await startServer(configFile({ builtins, auth: 'none' }), { env: env() });
    const call = textCalls(await connect('http-2025', server));
    call('ask_user', { op: 'alert', title: 'Orphan', message: 'M' }).catch(() => {});
    const window = await desktop.window('Orphan');
    expect(isGuarded(desktop.env)).toBe(true);
    await server.stop('SIGKILL');
    await expect.poll(() => isRunning(window.pid)).toBe(false);
    expect(isGuarded(desktop.env)).toBe(false);
  });

  test('doctor tells a desktop from none', async () => {
    const doctor = (given) => runCli(['doctor', '--config', configFile({ builtins })], { env: given });
    expect((await doctor(env())).stdout).toContain(`The display is ${desktop.env.DISPLAY}.`);
    expect((await doctor(withoutDesktop(tempFolder()))).stdout).toContain('systemctl --user import-environment');
  });
});
