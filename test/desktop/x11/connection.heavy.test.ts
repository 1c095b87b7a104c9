import { execFile, execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { x11Screen } from '../../../src/desktop/x11/index.ts';
import { describeNeeding } from '../../helpers/suites.ts';
import { bundledDriver, needs, signal, turn } from './desktop.ts';

describeNeeding('the connection to an X display that wants a cookie', needs, () => {
  // Far above the numbers that other rigs are given, so that it stays free across a restart.
  const DISPLAY = `:${1000 + (process.pid % 8000)}`;
  let folder;
  let env;
  let server;

  async function startServer() {
    const argv = [
      '--pdeathsig',
      'TERM',
      'Xvfb',
      DISPLAY,
      '-displayfd',
      '1',
      '-auth',
      env.XAUTHORITY,
      '-nolisten',
      'tcp',
      '-noreset',
    ];
    server = spawn('setpriv', [...argv, '-screen', '0', '320x200x24'], { stdio: ['ignore', 'pipe', 'ignore'] });
    await once(server.stdout, 'data');
  }
  async function stopServer() {
    server.kill();
    await once(server, 'exit');
  }
  function open(variables = env) {
    const screen = x11Screen(variables);
    onTestFinished(() => screen.close());
    return screen;
  }

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'sysgate-xauth-'));
    env = { DISPLAY, XAUTHORITY: join(folder, '.Xauthority') };
    writeFileSync(env.XAUTHORITY, '');
    execFileSync('xauth', ['-f', env.XAUTHORITY, 'add', DISPLAY, '.', `ff80${randomBytes(14).toString('hex')}`]);
    await startServer();
  });
  afterAll(async () => {
    await stopServer();
    rmSync(folder, { recursive: true });
  });

  test('works from a bundle with only the given variables, and lets the process end', async () => {
    const [program, ...args] = bundledDriver(
      env,
      `
      await screen.typeText('漢', { signal, check() {} });
      await screen.writeClipboard('kept', signal);
      console.log((await screen.monitors(signal))[0].width, await screen.readClipboard(signal));
      await screen.close();`,
    );
    expect(await promisify(execFile)(program, args, { env: {} })).toEqual({ stdout: '320 kept\n', stderr: '' });
  });

  test('finds the cookie in HOME, and says when there is no window manager', async () => {
    expect(await open({ DISPLAY, HOME: folder }).limitations(signal)).toEqual([expect.stringContaining('No EWMH')]);
  });

  test('says what to check without a cookie or a display', async () => {
    const withoutCookie = open({ DISPLAY, XAUTHORITY: join(folder, 'missing') });
    await expect(withoutCookie.windows(signal)).rejects.toThrow(/Authorization required.*XAUTHORITY/s);
    await expect(open({ DISPLAY: 'nonsense' }).windows(signal)).rejects.toThrow('names no X display');
  });

  test('a frozen display costs a deadline', async () => {
    const screen = open();
    await screen.monitors(signal);
    server.kill('SIGSTOP');
    await expect(screen.windows(signal).finally(() => server.kill('SIGCONT'))).rejects.toThrow(
      'did not answer within 5 s',
    );
    expect(await screen.windows(signal)).toEqual([]);
  });

  test('outlives a restart of the display in the middle of input', async () => {
    const screen = open();
    await screen.writeClipboard('before', signal);
    const dragging = screen
      .drag(
        [
          { x: 0, y: 0 },
          { x: 99, y: 99 },
        ],
        3000,
        turn,
      )
      .catch((error) => error.message);
    await stopServer();
    expect(await dragging).toMatch(/was lost|Cannot open/);
    await expect(screen.windows(signal)).rejects.toThrow('Cannot open the X display');
    await startServer();
    await screen.writeClipboard('after', signal);
    const options = { env: { ...env, PATH: process.env.PATH } };
    expect((await promisify(execFile)('xclip', ['-o', '-selection', 'clipboard'], options)).stdout).toBe('after');
  });
});
