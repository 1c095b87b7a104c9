import { spawn } from 'node:child_process';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { describeNeeding } from '../helpers/suites.ts';
import { textCalls } from '../helpers/tasks.ts';
import { bootSystemd, systemdNeeds } from '../rigs/systemd.ts';
import { desktopControls, sessionEnvironment } from '../rigs/x11.ts';

describeNeeding('a gateway started with only HOME, PATH and USER', systemdNeeds, () => {
  test("finds the desktop through the user's manager, and never guesses", async () => {
    const box = await bootSystemd();
    onTestFinished(box.stop);
    const setUp =
      'useradd -m -u 1500 tester; systemctl start user@1500; echo "spec: {builtins: {dialogs: {}}}" >/etc/t.yaml';
    expect(await box.exec(setUp)).toMatchObject({ code: 0 });

    const user = 'tester';
    const script = `${box.checkout}/test/rigs/x11-session.sh`;
    const { command, args } = box.command(['bash', script], { user, env: { XDG_RUNTIME_DIR: '/run/user/1500' } });
    const session = spawn(command, args, { stdio: ['pipe', 'pipe', 'inherit'] });
    const env = await sessionEnvironment(session);
    const desktop = desktopControls(async (argv) => {
      const { code, stdout, stderr } = await box.exec(argv, { user, env });
      if (code !== 0) throw new Error(stderr);
      return stdout;
    });

    async function gateway(...variables) {
      const bare = ['env', '-i', 'HOME=/home/tester', 'PATH=/usr/bin:/bin', 'USER=tester', ...variables];
      const argv = [...bare, box.node, box.program, '--config', '/etc/t.yaml', '--transport', 'stdio'];
      const client = new Client({ name: 'sysgate-test', version: '1.0.0' });
      onTestFinished(() => client.close());
      await client.connect(new StdioClientTransport({ ...box.command(argv, { user }), stderr: 'ignore' }));
      return textCalls(client);
    }
    const call = await gateway();
    const question = { op: 'confirmation', title: 'Found', message: 'Well?' };

    // The X server is running and would let it in, but nothing says that it is this user's.
    expect(await call('ask_user', question)).toContain('There is no desktop');

    const desktopName = "Bob's $desk\\top é";
    await desktop.run([
      'systemctl',
      '--user',
      'set-environment',
      `DISPLAY=${env.DISPLAY}`,
      `XDG_CURRENT_DESKTOP=${desktopName}`,
    ]);
    const answer = call('ask_user', question);
    await (await desktop.window('Found')).press('Return');
    expect(JSON.parse(await answer)).toMatchObject({ confirmed: true, backend: 'zenity' });
    await call('notify', { title: 'Also found', message: 'M' });
    expect(await desktop.notifications()).toMatchObject([{ summary: 'Also found' }]);

    const stats = async (through) => JSON.parse(await through('get_dialog_backend_stats', {}));
    expect(await stats(call)).toMatchObject({ display: env.DISPLAY, desktop: desktopName });
    expect(await stats(await gateway('DISPLAY=:77'))).toMatchObject({ display: ':77', desktop: null });
  });
});
