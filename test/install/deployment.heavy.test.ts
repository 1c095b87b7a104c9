import { execFileSync } from 'node:child_process';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { describeNeeding, hasProgram } from '../helpers/suites.ts';
import { bootWorkstation, PASSWORDS, workstationNeeds } from '../rigs/workstation.ts';
import { blocks, page } from './page.ts';
import { deploy, PACKAGE } from './server.ts';

const AUDIT = '/var/log/sysgate/audit.jsonl';
const needs = { ...workstationNeeds, git: hasProgram('git'), logrotate: hasProgram('logrotate') };

describeNeeding('a service that was set up by hand', needs, () => {
  let machine, must, server;

  beforeAll(async () => {
    machine = await bootWorkstation();
    must = machine.must;
    return machine.stop;
  });
  beforeAll(async () => {
    server = await deploy(machine);
    await must(`install -m 644 ${machine.checkout}/test/install/tools.yaml /etc/sysgate/conf.d/`);
    await must('systemctl restart sysgate');
  }, 300_000);

  const mainPid = async () => Number(await must('systemctl show -P MainPID sysgate'));
  const lastAudit = async () => JSON.parse(await must(['tail', '-n1', AUDIT]));
  const sleepers = async (seconds) => Number((await machine.exec(['pgrep', '-cfx', `sleep ${seconds}`])).stdout);
  /** How many tasks are in a keeper's care. */
  const keepers = async () => {
    const { stdout } = await machine.exec(['pgrep', '-af', '^sysgate-tasks']);
    return [...stdout.matchAll(/(\d+) running/g)].reduce((sum, [, count]) => sum + Number(count), 0);
  };

  /** Starts tasks, and waits until each is in a keeper's care. */
  async function startTasks(...calls) {
    await expect.poll(keepers).toBe(0);
    const ids = await server.start(...calls);
    await expect.poll(keepers).toBe(calls.length);
    return ids;
  }

  async function expectApproval() {
    const [id] = await server.start(['Guarded']);
    const [list, approve] = page.match(/sysgate approv\w+ [^`]+/g);
    await expect.poll(() => must(list)).toContain('proxy:ops');
    expect(await server.call('TaskStatus', { taskID: id })).toContain(approve.replace('ID', id));
    await must(approve.replace('ID', id));
    expect(await server.outcome(id)).toContain('ran for proxy:ops');
  }

  describe('through nginx', () => {
    test("the page's own trial works", async () => {
      expect(await must(blocks('Try it'))).toMatch(/^Host: rig\n.*"proxy:ops"/s);
    });

    test.each([
      ['2026', /^2026-/],
      ['2025', /^2025-/],
      ['sse', /^2025-/],
    ])('a client on %s calls a tool as its user, and is audited', async (transport, revision) => {
      const script = `echo "$SYSGATE_CALLER $(id -un) ${transport}"`;
      const { version, results } = await server.session([['Probe', { script }]], { transport });
      expect(version).toMatch(revision);
      expect(results).toEqual([{ text: `proxy:ops sysgate ${transport}`, isError: false }]);
      await expect.poll(lastAudit).toMatchObject({ caller: 'proxy:ops', arguments: { script } });
    });

    test.each(['2026', '2025', 'sse'])('a client on %s is refused without the password', async (transport) => {
      for (const credentials of ['', 'ops:wrong']) {
        const { code, stderr } = await server.runClient([['SystemInfo']], { transport, credentials });
        expect(code).toBe(1);
        expect(stderr).toContain('401');
      }
    });

    test('the clients do check the certificate', async () => {
      expect((await server.runClient([], { transport: '2025', trusts: false })).stderr).toContain('SELF_SIGNED');
    });

    test("only the proxy's group can open the socket", async () => {
      const curl = 'curl -s --unix-socket /run/sysgate/mcp.sock http://localhost/healthz';
      expect(await must(curl, { user: 'www-data' })).toContain('ok');
      expect((await machine.exec(curl, { user: 'guest' })).code).toBe(7);
      expect(await server.probe(`${curl}; echo $?; ls -l /proc/$$/fd | grep -c socket; true`)).toBe('7\n0');
    });
  });

  describe('the sandbox', () => {
    test('scores 2.0 or better, as the page says', async () => {
      const [, score] = /level for sysgate.service: (\S+)/.exec(await must('systemd-analyze security sysgate'));
      expect(Number(score)).toBeLessThanOrEqual(2);
      expect(page).toContain(`scores the unit ${score},`);
    });

    test('the units verify', async () => {
      const verify = 'systemd-analyze verify --recursive-errors=no';
      expect(await must(`${verify} sysgate.service sysgate.socket 2>&1`)).toBe('');
      const env = { XDG_RUNTIME_DIR: '/tmp' };
      expect(await must(`${verify} --user ${PACKAGE}/systemd/user/sysgate.service 2>&1`, { env })).toBe('');
    });

    test('every packaged tool sees the machine as it is', async () => {
      await must(`mount -t tmpfs -o size=37M home-disk /home; ip address add 192.0.2.7/32 dev lo
        systemd-run --quiet --unit=bystander --uid=guest tail -f /etc/hostname
        systemd-run --quiet --wait --unit=broken sh -c 'echo out of luck; exit 3' || journalctl --sync`);
      onTestFinished(async () => void (await must('umount /home')));
      const pid = (await must('systemctl show -P MainPID bystander')).trim();
      const [, totalKiB] = /MemTotal: +(\d+)/.exec(await must('cat /proc/meminfo'));
      const disks = await machine.exec('lsblk -o NAME,TYPE,SIZE,FSTYPE,MOUNTPOINT');
      const expected = [
        ['SystemInfo', {}, /^Host: rig\nSystem: Debian.*Uptime: \d+ days.*\): \d/s],
        ['DiskUsage', {}, /^home-disk +37M .* \/home$/m],
        ['ListDisks', {}, disks.stdout.trimEnd()],
        ['MemoryUsage', {}, `MemTotal: ${Math.floor(Number(totalKiB) / 1024)} MiB`],
        ['TopProcesses', { count: 100 }, new RegExp(`^ *${pid} guest .* tail$`, 'm')],
        ['FindProcess', { name: 'tail' }, `${pid} tail`],
        ['NetworkInterfaces', {}, /^lo: state unknown, received [1-9]/m],
        ['NetworkAddresses', {}, (await must('ip address')).trimEnd()],
        ['ListeningPorts', {}, /LISTEN .*:443 /],
        ['list_services', {}, /bystander.service.*running/],
        ['list_failed_services', {}, 'broken.service'],
        ['get_service_status', { name: 'bystander' }, pid],
        ['get_service_logs', { name: 'broken' }, /: out of luck$/m],
        ['get_unit_file', { name: 'sysgate' }, 'KillMode=process'],
        ['Triage', {}, /broken\.service has failed.*out of luck.*Could not see: /s],
        ['SearchJournal', { text: 'of luck' }, /: out of luck$/m],
        ['ReadSystemFile', { path: '/etc/hosts' }, '127.0.0.1 ops.example.com'],
        ['LargestFiles', { path: '/home' }, '/home is 0% full, with 37 MiB free'],
        ['InspectPath', { path: '/etc/shadow' }, "640 root:shadow '/etc/shadow'"],
        ['CertificateExpiry', { path: '/etc/ssl/sysgate' }, 'ops.example.com'],
        ['PortOwner', { port: 443 }, 'unit nginx.service'],
        ['ProcessDetails', { pid }, 'Unit: bystander.service'],
        ['ListFiles', { path: '/etc/nginx' }, 'nginx.conf'],
        ['SearchFiles', { path: '/etc/hosts', text: 'ops.example' }, '127.0.0.1 ops.example.com'],
        ['RecentChanges', {}, '/etc/sysgate/conf.d/tools.yaml'],
        ['ListSchedules', {}, '/etc/crontab'],
        ['FirewallRules', {}, 'Could not see: the firewall'],
        ['ProbePort', { port: 443 }, 'Listening at: 0.0.0.0\nCould not see: whether it answers'],
        ['ListResources', {}, 'sysgate://system/load'],
        ['GetResource', { resourceURI: 'sysgate://system/os-release' }, 'ID=debian'],
        ['SearchResources', { query: 'Load av' }, 'sysgate://system/load'],
      ];
      const { results, tools } = await server.session(expected);
      expected.forEach(([name, , pattern], index) => {
        expect.soft(results[index], name).toMatchObject({ isError: false });
        expect.soft(results[index].text, name).toMatch(pattern);
      });
      const taskTools = ['ListPendingTasks', 'TaskStatus', 'CancelTask', 'ReadOutput'];
      const testTools = ['Probe', 'Job', 'Overrun', 'Stubborn', 'Guarded'];
      expect(tools.toSorted()).toEqual([...expected.map(([name]) => name), ...taskTools, ...testTools].toSorted());
    });

    test('keeps commands from writing elsewhere, and others from the state', async () => {
      await must('install -d -m 777 /srv/open');
      expect(await server.probe('touch /srv/open/x')).toContain('Read-only file system');
      expect(await must('stat -c "%U %a" /var/lib/sysgate /var/log/sysgate')).toBe('sysgate 700\n'.repeat(2));
    });
  });

  describe('running it', () => {
    test.each([
      ['restart', 'systemctl daemon-reload; systemctl restart sysgate'],
      ['crash', 'kill -KILL "$(systemctl show -P MainPID sysgate)"'],
      ['stop', 'systemctl stop sysgate'],
    ])('a %s loses no task, nor its output, /tmp, exit code or deadline', async (name, event) => {
      const [job, overrun] = await startTasks(['Job', { name }], ['Overrun']);
      const before = await mainPid();
      await must(event);
      await expect.poll(mainPid).not.toBe(before);
      expect(await server.call('TaskStatus', { taskID: job })).toMatch(/^Status: running.*before/s);
      await must(`touch /run/${name}.go`);
      expect(await server.outcome(job)).toMatch(/exit code 7.*before\nkept\nafter/is);
      expect(await server.outcome(overrun)).toMatch(/timed out after 10 s.*started/s);
      expect(await sleepers(301)).toBe(0);
    });

    test('stopping the socket ends every task', async () => {
      const [id] = await startTasks(['Stubborn']);
      await must('systemctl stop sysgate.socket');
      await expect.poll(async () => (await machine.exec('pgrep -u sysgate')).stdout).toBe('');
      await must('systemctl start sysgate');
      expect(await server.outcome(id)).toMatch(/^Status: failed.*SIGTERM.*started/s);
    });

    test('an upgrade loses no task', async () => {
      const [job] = await startTasks(['Job', { name: 'upgrade' }]);
      await must(`cd /root\n${blocks('Copy the units')}systemctl restart sysgate; touch /run/upgrade.go`, {
        env: { npm_config_offline: 'true' },
      });
      expect(await server.outcome(job)).toMatch(/exit code 7.*before\nkept\nafter/is);
    });

    test('reload applies a good config, and fails on a bad one, which is not applied', async () => {
      const before = await mainPid();
      const write = (input) => must('cat > /etc/sysgate/conf.d/more.yaml', { input });
      await write('tools: [{ name: More, description: More., command: echo more }]');
      await must('systemctl reload sysgate');
      await expect.poll(() => server.call('More').catch(String)).toBe('more');
      const [job] = await startTasks(['Job', { name: 'typo' }]);
      await write('tools: [{ name: More, description: More., comand: echo less }]');
      expect((await machine.exec('systemctl reload sysgate')).code).toBe(1);
      expect(await must('journalctl --sync; journalctl -u sysgate')).toContain('did you mean "command"');
      await expect.poll(() => server.call('More')).toContain('etc/sysgate/conf.d/more.yaml:1:');
      expect(await server.call('SystemInfo')).toContain('Host: rig');
      expect(await mainPid()).toBe(before);

      expect((await machine.exec('systemctl restart sysgate')).code).toBe(1);
      await must('rm /etc/sysgate/conf.d/more.yaml; touch /run/typo.go');
      expect(await server.outcome(job)).toContain('before\nkept\nafter');
    });

    test('root approves a call', expectApproval);

    test('the audit file goes on after logrotate', async () => {
      // The image has no logrotate, so this machine's is lent to it.
      const lend = `p=$(command -v logrotate); tar -ch --transform 's|.*/||' $p $(ldd $p | grep -o '/\\S*libpopt\\S*')`;
      await must('tar -x -C /opt', { input: execFileSync('bash', ['-c', lend], { stdio: 'pipe' }) });
      await server.call('MemoryUsage');
      await must('LD_LIBRARY_PATH=/opt /opt/logrotate --force --state /run/rotated /etc/logrotate.d/sysgate');
      await server.call('DiskUsage');
      await expect.poll(() => must(['cat', AUDIT])).toMatch(/^.*DiskUsage.*\n$/);
      expect(await must(['tail', '-n1', `${AUDIT}.1`])).toContain('MemoryUsage');
    });
  });

  describe('drop-ins', () => {
    async function add(name) {
      const remove = 'rm -r /etc/systemd/system/sysgate.service.d; systemctl daemon-reload; systemctl restart sysgate';
      onTestFinished(async () => void (await must(remove)));
      await must(blocks('Drop-ins').replace('network.conf', name));
      expect(await must('systemd-analyze verify --recursive-errors=no sysgate.service 2>&1')).toBe('');
    }

    test('network.conf', async () => {
      const script = 'curl -s -o /dev/null -w "%{http_code}" http://127.0.0.1/; true';
      expect(await server.probe(script)).toBe('000');
      await add('network.conf');
      expect(await server.probe(script)).toBe('200');
    });

    test('capabilities.conf, for calls, tasks and approvals', async () => {
      const script = `perl -e 'print socket(S, 17, 3, 0) ? "packet socket" : "refused"'`;
      expect(await server.probe(script)).toBe('refused');
      await add('capabilities.conf');
      expect(await server.probe(script)).toBe('packet socket');
      const [job] = await startTasks(['Job', { name: 'capable' }]);
      await must('systemctl restart sysgate; touch /run/capable.go');
      await expectApproval();
      expect(await server.outcome(job)).toContain('before\nkept\nafter');
    });

    test('sudo.conf', async () => {
      const rule = blocks('Drop-ins', 'sudoers');
      await must('cat > /etc/sudoers.d/sysgate; touch /var/cache/apt/archives/old.deb', { input: rule });
      const script = `sudo -n ${rule.split('NOPASSWD: ')[1].trim()} && echo cleaned`;
      expect(await server.probe(script)).toContain('no new privileges');
      await add('sudo.conf');
      expect(await server.probe(script)).toBe('cleaned');
      await must('test ! -e /var/cache/apt/archives/old.deb');
      expect(await server.probe('sudo -n id')).toContain('a password is required');
    });

    test('credentials.conf', async () => {
      await must('cp -p /etc/sysgate/sysgate.yaml /root/; umask 077; openssl rand -hex 32 > /etc/sysgate/ci.token');
      await add('credentials.conf');
      onTestFinished(async () => void (await must('cp -p /root/sysgate.yaml /etc/sysgate/')));
      await must(`sed -i '/^  auth:/a\\    tokens: [{ name: ci, credential: ci.token, roles: [operator] }]' /etc/sysgate/sysgate.yaml
        systemctl restart sysgate; systemctl reload sysgate`);
      const client = 'sysgate --server unix:/run/sysgate/mcp.sock --token-file /etc/sysgate/ci.token';
      expect(await must(`${client} tool Probe --script 'echo $SYSGATE_CALLER'`)).toBe('token:ci\n');
    });
  });

  test('the user unit shows dialogs and runs sudo in the desktop session', async () => {
    const desktop = await machine.login('admin');
    const runtime = `/run/user/${(await must('id -u admin')).trim()}`;
    const asAdmin = (script) => must(script, { user: 'admin', env: { XDG_RUNTIME_DIR: runtime } });
    await asAdmin(blocks('On a desktop'));
    const client = 'sysgate --token-file ~/.config/sysgate/token';
    await expect.poll(() => asAdmin(`${client} list-tools`)).toContain('ask_user');
    expect((await machine.exec('sysgate list-tools', { user: 'guest' })).code).toBe(4);

    const [result] = await Promise.all([
      asAdmin(`${client} tool sudo_execute --command 'id -un'`),
      desktop.answer('Authentication required', PASSWORDS.admin),
    ]);
    expect(JSON.parse(result)).toMatchObject({ exit_code: 0, stdout: expect.stringMatching(/^root/) });

    await asAdmin(`echo '  include: [${machine.checkout}/test/install/tools.yaml]' >> ~/.config/sysgate/sysgate.yaml
      systemctl --user reload sysgate`);
    await expect.poll(() => asAdmin(`${client} list-tools`)).toContain('Stubborn');
    await asAdmin(`${client} tool Stubborn`);
    await expect.poll(keepers).toBe(1);
    await asAdmin('systemctl --user restart sysgate');
    await expect.poll(() => asAdmin(`${client} tool ListPendingTasks`)).toContain('Stubborn: running');
    await asAdmin('systemctl --user kill sysgate; systemctl --user stop sysgate');
    await expect.poll(() => sleepers(302)).toBe(0);
  });

  // Last, since the machine does not come back.
  test('shutdown ends tasks while their result can still be saved', async () => {
    const [id] = await startTasks(['Stubborn']);
    await must(`systemd-run --quiet --unit=pause -r -p DefaultDependencies=no -p Conflicts=shutdown.target \\
      -p 'Before=sysgate.socket shutdown.target' -p After=sysinit.target -p 'ExecStop=/bin/sleep 80' true`);
    await must('systemctl --no-block start poweroff.target --job-mode=replace-irreversibly');
    await expect
      .poll(() => must(`cat /var/lib/sysgate/tasks/${id}/task.json`))
      .toMatch(/"failed".*SIGTERM|SIGTERM.*"failed"/s);
    await expect.poll(() => sleepers(302)).toBe(0);
  });
});
