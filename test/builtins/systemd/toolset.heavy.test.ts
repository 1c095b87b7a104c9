import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { HEAP_CAP, times } from '../../app/limits/rig.ts';
import { expectFlatSchema } from '../../helpers/flat-schema.ts';
import { describeNeeding } from '../../helpers/suites.ts';
import { bootSystemd, systemdNeeds } from '../../rigs/systemd.ts';

const WITHOUT_SYSTEMD = ['unshare', '--mount', 'sh', '-c', 'mount -t tmpfs tmpfs /run/systemd && exec "$@"', '-'];

describeNeeding('the systemd toolset', systemdNeeds, () => {
  const clients = [];
  let machine;
  let root;

  async function configWith(systemd, spec = {}) {
    const input = JSON.stringify({ spec: { builtins: { systemd }, ...spec } });
    const { stdout } = await machine.exec('f=$(mktemp --suffix .yaml); cat >$f; chmod a+r $f; printf $f', { input });
    return ['--config', stdout];
  }

  /** With no options, serves the packaged config. `ok` and `error` give the text of a call that must end that way. */
  async function serve(user, options, { wrapper = [], spec = {} } = {}) {
    const config = options ? await configWith(options, spec) : [];
    const argv = [...wrapper, machine.node, machine.program, '--transport', 'stdio', ...config];
    const client = new Client({ name: 'test', version: '1' });
    clients.push(client);
    const command = machine.command(argv, { user, env: HEAP_CAP });
    await client.connect(new StdioClientTransport({ ...command, stderr: 'ignore' }));
    const ending = (isError) => async (name, args) => {
      const result = await client.callTool({ name, arguments: args });
      expect(result.isError ?? false, result.content[0].text).toBe(isError);
      return result.content[0].text;
    };
    return { ok: ending(false), error: ending(true), tools: (await client.listTools()).tools };
  }

  const shell = async (script) => (await machine.exec(script)).stdout.trim();
  const unitsIn = (text) => text.split('\n').map((line) => line.split(' ')[0]);
  const logs = (args, server = root) => server.ok('get_service_logs', { name: 'talker', ...args });
  const messagesIn = (text) => [...text.matchAll(/^\S+ talker.*?: (.*)$/gm)].map((match) => match[1]);
  const cursorIn = (text) => /^Cursor: (.*)$/m.exec(text)[1];

  beforeAll(async () => {
    machine = await bootSystemd();
    const setUp = await machine.exec(readFileSync(join(import.meta.dirname, 'machine.sh'), 'utf8'));
    expect(setUp.code, setUp.stderr).toBe(0);
    root = await serve('root', { control: true });
    await vi.waitFor(async () => expect(await logs({ lines: 1 })).toContain('red'), 30_000);
  });

  afterAll(async () => {
    await Promise.all(clients.map((client) => client.close()));
    await machine?.stop();
  });

  describe('reading', () => {
    test('lists by state, pattern and type, with stopped units that systemd has not loaded', async () => {
      expect(await root.ok('list_services', { pattern: 'web' })).toBe('web.service active (running) - A web server');
      expect(await root.ok('list_services', { pattern: 'app-*' })).toBe('app-idle.service inactive (dead)');
      const running = unitsIn(await root.ok('list_services', { state: 'running' }));
      expect(running).toContain('web.service');
      expect(running).not.toContain('broken.service');
      expect(await root.ok('list_services', { state: 'inactive', pattern: 'web' })).toBe('No units match.');
      expect(unitsIn(await root.ok('list_services', { type: 'mount' }))).toContain('a\\x2db.mount');
      expect(await root.ok('list_services', { pattern: '--help' })).toBe('No units match.');
      expect(await root.ok('list_failed_services')).toBe('broken.service failed');
    });

    test('gives the status of a running unit, asked for by its alias', async () => {
      const text = await root.ok('get_service_status', { name: 'www' });
      expect(text).toMatch(/^web.service - A web server\nState: active \(running\)\n/);
      expect(text).toContain(`PID: ${await shell('systemctl show -P MainPID web')}\n`);
      expect(text).toMatch(/Uptime: \d.*\nMemory: [\d.]+ [KM]iB.*\nCPU: [\d.]+ s\n/);
      expect(text).toMatch(/Restarts: 0\n.*Log:\n\S+Z systemd: Started/s);
    });

    test('says why a unit failed', async () => {
      expect(await root.ok('get_service_status', { name: 'broken' })).toMatch(
        /State: failed\nResult: exit-code \(exit code 3\).*port 80 is taken/s,
      );
    });

    test.each([
      ['getty@tty1', 'getty@tty1.service'],
      ['a\\x2db.mount', 'a\\x2db.mount'],
      ['php8.2-fpm', 'php8.2-fpm.service'],
    ])('takes the name %s', async (name, id) => {
      expect((await root.ok('get_service_status', { name })).split(/\s/)[0]).toBe(id);
      expect(await root.ok('get_unit_file', { name })).toMatch(/^\[(Service|Mount)]$/m);
      expect(await root.ok('get_service_logs', { name })).toBe('No entries match.');
    });

    test('shows unit files with their drop-ins, templates, and masks', async () => {
      expect(await root.ok('get_unit_file', { name: 'web' })).toMatch(/ExecStart=sleep.*nice.conf.*Nice=5/s);
      expect(await root.ok('get_unit_file', { name: 'app-worker@' })).toContain('app-worker@.service');
      expect(await root.ok('get_unit_file', { name: 'hidden' })).toContain('is masked');
      expect(await root.error('get_service_status', { name: 'app-worker@' })).toContain('is a template');
    });

    test.each(['get_service_status', 'get_service_logs', 'get_unit_file', 'service_control'])(
      '%s names a missing unit',
      async (tool) => {
        const args = tool === 'service_control' ? { action: 'start' } : {};
        expect(await root.error(tool, { name: 'absent', ...args })).toContain(
          'There is no system unit absent.service.',
        );
        expect(await root.error(tool, { name: '--version', ...args })).toContain('no system unit --version.service.');
      },
    );
  });

  describe('logs', () => {
    test('gives the newest entries that pass each filter, oldest first', async () => {
      expect(messagesIn(await logs({ lines: 3, since: '1 hour ago' }))).toEqual(['line 60', 'Disk FULL', 'red']);
      expect(messagesIn(await logs({ boot: 0, since: '2020-01-01T00:00:00Z' }))).toHaveLength(50);
      expect(await logs({ priority: 'err' })).toMatch(/^\S+ talker \[err]: Disk FULL\nCursor: /);
      expect(messagesIn(await logs({ grep: '^line [12]$|full', lines: 2 }))).toEqual(['line 2', 'Disk FULL']);
      expect(await logs({ grep: 'Full' })).toBe('No entries match.');
      expect(await logs({ until: '1 hour ago' })).toBe('No entries match.');
      expect(await logs({ since: 'tomorrow' })).toBe('No entries match.');
    });

    test('a priority that no entry has does not hide what the service printed', async () => {
      const text = await logs({ priority: 'emerg', lines: 3 });
      expect(text).toMatch(/^No entry has that priority/);
      expect(messagesIn(text)).toEqual(['line 60', 'Disk FULL', 'red']);
    });

    test('goes on from a cursor with no gap or repeat, though the result is limited in size', async () => {
      const small = await serve('root', {}, { spec: { limits: { maxOutputBytes: 1024 } } });
      const first = cursorIn(await logs({ grep: '^line 1$' }));
      let page = `Cursor: ${first}`;
      const seen = [];
      do {
        page = await logs({ cursor: cursorIn(page), since: 'yesterday' }, small);
        seen.push(...messagesIn(page));
      } while (page.includes('More entries follow'));
      expect(seen).toEqual([...Array.from({ length: 59 }, (_, index) => `line ${index + 2}`), 'Disk FULL', 'red']);
      expect(messagesIn(await logs({ cursor: first, grep: '0$', lines: 2 }))).toEqual(['line 10', 'line 20']);
      expect(messagesIn(await logs({ cursor: first, priority: 'err' }))).toEqual(['Disk FULL']);

      const cursor = cursorIn(page);
      expect(await logs({ cursor })).toBe(`No new entries match.\nCursor: ${cursor}`);
      await shell('echo later >>/run/talk');
      await expect.poll(async () => messagesIn(await logs({ cursor }))).toEqual(['later']);
    });

    test('reads the log of a unit that is gone', async () => {
      await shell('systemd-run --wait -u once sh -c "echo was here; sleep 0.2"');
      await expect.poll(() => logs({ name: 'once' })).toContain('was here');
    });

    test.each([
      [{ since: 'a while' }, 'Give a time such as'],
      [{ cursor: 'nonsense' }, 'The cursor is not valid'],
      [{ grep: '(' }, 'Not a valid regular expression'],
      [{ boot: -5 }, 'No such boot'],
    ])('explains %j', async (args, message) => {
      expect(await root.error('get_service_logs', { name: 'talker', ...args })).toContain(message);
    });
  });

  describe('limits', () => {
    // The priority leaves out what systemd itself logs about the unit.
    const flood = (args) => ({ name: 'flood', priority: 'notice', ...args });

    beforeAll(async () => {
      await shell('systemctl start flood');
      await vi.waitFor(async () => expect(await logs(flood({ lines: 1 }))).toContain(': 20001\n'), 30_000);
    });

    test('a list has 300 units', async () => {
      const add = (names) => shell(`for n in ${names}; do echo [Unit] >/run/systemd/system/many-$n.target; done`);
      const list = async () => (await root.ok('list_services', { type: 'target', pattern: 'many-' })).split('\n');
      onTestFinished(() => shell('rm /run/systemd/system/many-*'));
      await add('{100..399}');
      const full = await list();
      expect(unitsIn(full.join('\n'))).toEqual(times(300, (index) => `many-${100 + index}.target`));
      await add('400');
      expect(await list()).toEqual([...full, '1 more are not shown. Narrow the list with a pattern.']);
    });

    test('a call gives 1,000 entries', async () => {
      expect((await logs(flood({ lines: 1000 }))).match(/: \d+$/gm)).toHaveLength(1000);
      expect(await root.error('get_service_logs', flood({ lines: 1001 }))).toContain('at most 1000');
    });

    test('a search covers 20,000 entries, and says where it stopped', async () => {
      expect(await logs(flood({ grep: '^[12]$' }))).toMatch(/^Entries before \S+ were not read.*\n.*: 2\nCursor: /);
    });

    test('an entry has 4,096 bytes, with its time and source', async () => {
      const fits = 4096 - '2025-01-31T14:00:00Z wide: '.length;
      const input = `${'x'.repeat(fits)}\n${'y'.repeat(fits + 1)}\n`;
      await machine.exec('cat >/run/wide; systemd-run -u wide -p SyslogIdentifier=wide tail -f /run/wide', { input });
      await expect.poll(() => logs({ name: 'wide' })).toContain('yyy');
      const text = await logs({ name: 'wide' });
      expect(text).toContain(`wide: ${'x'.repeat(fits)}\n`);
      expect(text).toMatch(/wide: y+\n {2}\[\.{3} 1 bytes cut .*\n {2}y+\n/);
    });
  });

  describe('control', () => {
    test('carries out each action, and reports the state reached', async () => {
      const act = (action) => root.ok('service_control', { name: 'www', action });
      expect(await act('stop')).toContain('State: inactive (dead)');
      expect(await shell('systemctl is-active web')).toBe('inactive');
      const started = await act('start');
      const pid = /PID: \d+$/m.exec(started)[0];
      expect(await act('reload')).toContain(pid);
      expect(await act('restart')).not.toContain(pid);
      expect(await act('enable')).toContain('At boot: enabled');
      expect(await act('disable')).not.toContain('At boot: enabled');
      // Disabling removed the alias.
      await shell('ln -sf web.service /etc/systemd/system/www.service; systemctl daemon-reload');
    });

    test.each([
      ['broken', 'start', /^Could not start broken.service.*exit code 3.*port 80 is taken/s],
      ['crashing', 'start', /^Could not start crashing.service.*exit code 4.*bad setting/s],
      ['hidden', 'start', /is masked/],
      ['private', 'reload', /reload is not applicable/],
    ])('explains why %s does not %s', async (name, action, message) => {
      expect(await root.error('service_control', { name, action })).toMatch(message);
    });

    test('says when a condition kept a unit from starting', async () => {
      expect(await root.ok('service_control', { name: 'skipped', action: 'start' })).toMatch(
        /State: inactive.*ConditionPathExists=\/absent/s,
      );
    });

    test('without root, does only what the shipped polkit rule names', async () => {
      const [service, other] = await Promise.all(['sysgate', 'plain'].map((user) => serve(user, { control: true })));
      const restart = { name: 'www', action: 'restart' };
      expect(await service.error('service_control', restart)).toMatch(
        /^The user sysgate has no permission to restart web.service.*50-sysgate.rules/,
      );
      await shell(`sed 's/units = \\[]/units = ["web.service"]/' ${machine.checkout}/systemd/50-sysgate.rules \
        >/etc/polkit-1/rules.d/50-sysgate.rules`);
      await expect.poll(() => service.ok('service_control', restart)).toContain('State: active');
      for (const action of ['reload', 'stop', 'start']) await service.ok('service_control', { name: 'web', action });
      expect(await service.error('service_control', { name: 'private', action: 'stop' })).toContain('no permission');
      expect(await service.error('service_control', { name: 'web', action: 'enable' })).toContain(
        'sudo systemctl enable',
      );
      expect(await other.error('service_control', restart)).toContain('The user plain has no permission');
    });
  });

  test('the units limit holds for every tool, by real name and by alias', async () => {
    const limited = await serve('root', { control: true, units: ['www', 'app-*', 'system.slice'] });
    expect(unitsIn(await limited.ok('list_services'))).toEqual(['app-idle.service', 'web.service']);
    expect(await limited.ok('list_services', { pattern: 'priv*' })).toMatch(/^No units match among/);
    expect(await limited.ok('list_failed_services')).toMatch(/^No units have failed among/);
    expect(await limited.error('get_service_logs', { name: 'system.slice' })).toContain("A slice's log");
    for (const tool of ['get_service_status', 'get_service_logs', 'get_unit_file', 'service_control']) {
      const args = (name) => (tool === 'service_control' ? { name, action: 'stop' } : { name });
      for (const name of ['web', 'www', 'app-worker@1']) await limited.ok(tool, args(name));
      for (const name of ['private', 'app-door', 'absent', 'web.socket']) {
        expect(await limited.error(tool, args(name))).toContain('is outside the units');
      }
      for (const name of ['app-*', 'app-/../private', '/etc/systemd/system/private.service', 'web private']) {
        expect(await limited.error(tool, args(name))).toContain('must name one unit');
      }
    }
    expect(await shell('systemctl is-active private web')).toBe('active\ninactive');
    await shell('systemctl start web');
  });

  test('nobody is asked about a unit that is outside the limit, or is not there', async () => {
    const options = { control: true, units: ['www', 'absent'], confirm: true };
    const guarded = await serve('root', options, { spec: { approvals: { via: ['cli'] } } });
    const stop = (name) => ['service_control', { name, action: 'stop' }];
    expect(await guarded.error(...stop('private'))).toContain('outside the units');
    expect(await guarded.error('get_unit_file', { name: 'private' })).toContain('outside the units');
    expect(await guarded.error(...stop('absent'))).toContain('There is no system unit');
    expect(await guarded.ok(...stop('web'))).toContain('Status: pending');
  });

  test('a list under control limits only what is changed, by real name and by alias', async () => {
    const limited = await serve('root', { control: ['www', 'app-*'] });
    expect(await limited.ok('service_control', { name: 'web', action: 'restart' })).toContain('State: active');
    for (const name of ['private', 'app-door']) {
      expect(await limited.error('service_control', { name, action: 'stop' })).toContain('builtins.systemd.control');
    }
    expect(await limited.ok('get_service_status', { name: 'private' })).toContain('State: active');
    expect(await limited.ok('list_failed_services')).toContain('broken.service');
  });

  test("manages a user's own units, though the host passed no runtime folder", async () => {
    const user = await serve('lingering', { control: true });
    const notes = { name: 'notes', scope: 'user' };
    expect(await user.ok('service_control', { ...notes, action: 'start' })).toContain('State: active');
    expect(await user.ok('service_control', { ...notes, action: 'enable' })).toContain('At boot: enabled');
    expect(await user.ok('list_services', { scope: 'user', state: 'running' })).toContain('notes.service');
    expect(await user.ok('get_unit_file', notes)).toContain('/systemd/user/notes.service');
    await expect.poll(() => user.ok('get_service_logs', notes)).toContain('notes are up');
    expect(await user.error('get_service_status', { name: 'notes' })).toContain('try scope "user"');
    // journalctl itself reports no error here, since it can open this user's own journal.
    expect(await user.error('get_service_logs', { name: 'talker' })).toContain('may not read the journal');
  });

  test('the packaged config serves the read-only tools, and says what an ordinary user lacks', async () => {
    const plain = await serve('plain');
    const names = plain.tools.map(({ name }) => name);
    expect(names).toEqual(expect.arrayContaining(['list_services', 'list_failed_services', 'get_service_logs']));
    expect(names).not.toContain('service_control');
    expect(await plain.error('get_service_logs', { name: 'web' })).toContain('usermod -aG systemd-journal plain');
    expect(await plain.ok('get_service_status', { name: 'web' })).toMatch(/State: active.*Log: not available/s);
    expect(await plain.error('list_services', { scope: 'user' })).toContain('loginctl enable-linger plain');
    expect(await logs({ priority: 'err' }, await serve('sysgate'))).toContain('Disk FULL');
    for (const tool of root.tools) expectFlatSchema(tool);
  });

  test('without systemd, the packaged config leaves the tools out, and another says why they fail', async () => {
    const packaged = await serve('root', undefined, { wrapper: WITHOUT_SYSTEMD });
    expect(packaged.tools.map(({ name }) => name)).not.toContain('list_services');
    const named = await serve('root', {}, { wrapper: WITHOUT_SYSTEMD });
    expect(await named.error('list_services')).toContain('systemd is not running on this machine');
    expect(await named.error('get_service_logs', { name: 'web' })).toContain('systemd is not running on this machine');
  });

  test('doctor gives the fix for each thing missing', async () => {
    const doctor = [
      machine.node,
      machine.program,
      'doctor',
      ...(await configWith({ control: true, units: ['www', 'ngnix'] })),
    ];
    const { stdout } = await machine.exec(doctor, { user: 'plain' });
    for (const text of [
      'system manager answers',
      'enable-linger plain',
      'systemd-journal plain',
      '50-sysgate.rules',
      'no unit ngnix',
    ]) {
      expect(stdout).toContain(text);
    }
    expect(stdout).not.toContain('no unit www');
    expect((await machine.exec(doctor)).stdout).toContain('The journal can be read.');
  });
});
