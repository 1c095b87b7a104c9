import { chmodSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { findProgram } from '../../../src/process/environment.ts';
import { tempFolder } from '../../helpers/files.ts';
import { isRunning } from '../../helpers/processes.ts';
import { describeNeeding } from '../../helpers/suites.ts';
import { startX11, x11Needs } from '../../rigs/x11.ts';
import { AWKWARD, gatewayOn } from './rig.ts';

const uninstalled = vi.hoisted(() => new Set());

// The programs stay on the machine, so their absence is the one thing faked here.
vi.mock('../../../src/process/environment.ts', async (load) => {
  const real = await load();
  return { ...real, findProgram: (name, path) => (uninstalled.has(name) ? undefined : real.findProgram(name, path)) };
});

describeNeeding('notifications and xdg_open', x11Needs, () => {
  let desktop;
  beforeAll(async () => {
    desktop = await startX11();
    return desktop.stop;
  });
  afterEach(() => {
    vi.unstubAllEnvs();
    uninstalled.clear();
  });

  describe('notify', () => {
    const latest = async () => (await desktop.notifications())[0];

    test.each(['notify-send', 'kdialog', 'zenity'])('%s sends text that is shown literally', async (backend) => {
      if (backend !== 'notify-send') uninstalled.add('notify-send');
      const { json } = await gatewayOn(desktop.env, backend === 'notify-send' ? {} : { backend });
      const title = `- [ ] ${backend} ${AWKWARD}`;
      const result = await json('notify', { title, message: `--help ${AWKWARD}\nmore` });
      expect(result).toEqual({ success: true, backend, method: backend });
      const body = '--help a &amp;&amp; b &lt;x&gt; &amp;amp; snake_case C:\\new %s Spaß 漢字\nmore';
      await expect.poll(latest).toMatchObject({ summary: title, body });
    });

    test('passes on the urgency and the timeout', async () => {
      const monitor = desktop.spawn(['dbus-monitor', 'member=Notify']);
      let seen = '';
      monitor.stdout.on('data', (chunk) => {
        seen += chunk;
      });
      await expect.poll(() => seen).toContain('NameLost');
      const { json } = await gatewayOn(desktop.env);
      await json('notify', { title: 'Disk', message: 'Full', urgency: 'critical', timeout: 7 });
      await expect.poll(() => seen).toMatch(/"urgency"\s+variant\s+byte 2[\s\S]*int32 7000/);
    });

    test('says what is missing', async () => {
      const { call } = await gatewayOn(desktop.env);
      const failure = async () => (await call('notify', { title: 'T', message: 'M' })).text;
      for (const name of ['notify-send', 'kdialog', 'zenity']) uninstalled.add(name);
      expect(await failure()).toMatch(/notify-send is not installed\. Fix: .*libnotify/);
      expect((await call('ask_user', { op: 'alert', message: 'M' })).text).toMatch(/kdialog or zenity.*Fix: .*zenity/);
      vi.stubEnv('DBUS_SESSION_BUS_ADDRESS', `unix:path=${tempFolder()}/bus`);
      expect(await failure()).toContain('No notification daemon answers');
    });

    test('get_dialog_backend_stats lists backends and counts', async () => {
      uninstalled.add('kdialog');
      const { json } = await gatewayOn(desktop.env);
      await json('notify', { title: 'T', message: 'M' });
      expect(await json('get_dialog_backend_stats', {})).toEqual({
        availableDialogBackends: [
          { name: 'kdialog', available: false },
          { name: 'zenity', available: true },
        ],
        availableNotifyBackends: ['notify-send', 'zenity'],
        stats: { dialog: {}, notify: { 'notify-send': { success: 1, failures: 0, consecutiveFailures: 0 } } },
        desktop: null,
        display: desktop.env.DISPLAY,
      });
    });
  });

  describe('xdg_open', () => {
    /** A home whose default application writes down its PID and argument, then runs `rest`. */
    async function homeWithViewer(rest = '') {
      const home = tempFolder({ viewer: `#!/bin/sh\nprintf '%s\\n' $$ "$1" > "$HOME/opened"\n${rest}\n` });
      const types = ['inode/directory', 'text/plain', 'x-scheme-handler/https'];
      const applications = join(home, '.local/share/applications');
      for (const folder of [applications, join(home, '.config')]) mkdirSync(folder, { recursive: true });
      writeFileSync(
        join(applications, 'viewer.desktop'),
        `[Desktop Entry]\nType=Application\nExec=${home}/viewer %u\n`,
      );
      const defaults = types.map((type) => `${type}=viewer.desktop\n`).join('');
      writeFileSync(join(home, '.config/mimeapps.list'), `[Default Applications]\n${defaults}`);
      const gateway = await gatewayOn({ ...desktop.env, HOME: home, BROWSER: 'false' });
      const record = join(home, 'opened');
      return { ...gateway, home, opened: () => (existsSync(record) ? readFileSync(record, 'utf8').split('\n') : []) };
    }

    test('opens files, folders and URLs', async () => {
      const { json, home, opened } = await homeWithViewer();
      const notes = join(home, 'a b; $(c).txt');
      writeFileSync(notes, 'Some notes.\n');
      const url = 'https://docs.example.com/?a=1&b=2';
      for (const [target, expected] of [
        [notes, notes],
        ['~', home],
        [pathToFileURL(notes).href, notes],
        [url, url],
      ]) {
        const message = `Opened ${expected} in the default desktop application.`;
        expect(await json('xdg_open', { target })).toEqual({ success: true, message });
        await expect.poll(() => opened()[1]).toBe(expected);
      }
    });

    test('the application outlives the call and the gateway', async () => {
      const { json, close, opened } = await homeWithViewer('exec zenity --info --title=Viewer');
      await json('xdg_open', { target: '~' });
      await close();
      const window = await desktop.window('Viewer');
      expect(window.pid).toBe(Number(opened()[0]));
      await window.press('Return');
      await expect.poll(() => isRunning(window.pid)).toBe(false);
    });

    test('reports an application that fails', async () => {
      const { call } = await homeWithViewer('exit 1');
      await expect.poll(async () => (await call('xdg_open', { target: '~' })).text).toContain('No application opened');
    });

    test('refuses options, missing files, programs and launchers', async () => {
      const { call, home, opened } = await homeWithViewer();
      const launcher = '[Desktop Entry]\nType=Application\nExec=true\n';
      for (const name of ['app.desktop', 'plain']) writeFileSync(join(home, name), launcher);
      writeFileSync(join(home, 'script.txt'), '#!/bin/sh\n', { mode: 0o755 });
      writeFileSync(join(home, 'binary.pdf'), readFileSync(findProgram('true')));
      symlinkSync('app.desktop', join(home, 'link.txt'));
      const programs = [
        'viewer',
        'app.desktop',
        'plain',
        'script.txt',
        'binary.pdf',
        'link.txt',
        `file://${home}/viewer`,
      ];
      for (const [target, reason] of [
        ['--manual', 'like an option'],
        [' ', 'is empty'],
        ['~/absent.pdf', 'does not exist'],
        ['/dev/null', 'neither a regular file nor a folder'],
        ['apt:hello', 'apt: URLs are not opened'],
        ['file://elsewhere/notes.txt', 'does not name a file on this machine'],
        ...programs.map((name) => [name, 'is a program or a launcher']),
      ]) {
        const refusal = { isError: true, text: expect.stringContaining(reason) };
        expect(await call('xdg_open', { target }), target).toMatchObject(refusal);
      }
      expect(opened()).toEqual([]);
    });

    test('opens a document that its drive marks executable', async () => {
      const { json, home, opened } = await homeWithViewer();
      writeFileSync(join(home, 'notes.txt'), 'Some notes.\n');
      chmodSync(join(home, 'notes.txt'), 0o777);
      await json('xdg_open', { target: 'notes.txt' });
      await expect.poll(() => opened()[1]).toBe(join(home, 'notes.txt'));
    });
  });
});
