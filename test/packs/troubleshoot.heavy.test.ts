import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { describeNeeding } from '../helpers/suites.ts';
import { bootSystemd, systemdNeeds } from '../rigs/systemd.ts';
import { expectSolved, MORE_INCIDENTS, SIX_INCIDENTS, stage, triageShowing } from './incidents.ts';
import { QUIET_INCIDENTS } from './quiet-incidents.ts';
import { serveOn } from './rig.ts';

const STOP_STAGED_UNITS = `
  cd /etc/systemd/system
  staged=$(find . -maxdepth 1 -type f -printf '%f ')
  systemctl stop $staged; rm $staged; systemctl daemon-reload; systemctl reset-failed
  journalctl --rotate --vacuum-time=1us --quiet`;

describeNeeding('the troubleshoot pack', systemdNeeds, () => {
  let machine;
  let root;
  let plain;

  beforeAll(async () => {
    machine = await bootSystemd();
    await machine.exec('useradd -m plain; systemctl start nginx; echo nameserver 192.0.2.53 >/etc/resolv.conf');
    [root, plain] = await Promise.all([serveOn(machine, 'root'), serveOn(machine, 'plain')]);
  });

  afterAll(async () => {
    await Promise.all([root?.client.close(), plain?.client.close()]);
    await machine?.stop();
  });

  test('the packaged tool list stays under 14,000 bytes', async () => {
    const { tools } = await root.client.listTools();
    expect(tools.map(({ name }) => name)).toEqual(
      expect.arrayContaining(['Triage', 'list_services', 'ListeningPorts']),
    );
    expect(Buffer.byteLength(JSON.stringify(tools))).toBeLessThan(14_000);
  });

  test('a healthy machine raises no alarm of its own', async () => {
    // These are the figures of the machine that runs the tests.
    const shared = /The load is|Memory is short|disks are overloaded|stuck waiting|\/mnt\/(node|checkout)/;
    const alarms = (await root.ok('Triage')).split('\n').filter((line) => /^(CRITICAL|WARNING)/.test(line));
    expect(alarms.filter((line) => !shared.test(line))).toEqual([]);
  });

  function group(title, incidents, moreTests = () => {}) {
    describe(title, () => {
      let triage;
      beforeAll(async () => {
        await stage(machine, incidents);
        triage = await triageShowing(machine, root.ok, incidents);
      });
      afterAll(async () => {
        const mends = Object.values(incidents).map(({ mend = '' }) => mend);
        await machine.exec(['set +e', STOP_STAGED_UNITS, ...mends].join('\n'));
      });
      test.each(Object.keys(incidents))('%s', (name) => expectSolved(root.ok, triage, incidents[name]));
      test('the worst comes first', () => {
        expect(triage.match(/^[A-Z]+(?=:)/gm).join(' ')).toMatch(/^(CRITICAL ?)*(WARNING ?)*(NOTE ?)*$/);
      });
      moreTests();
    });
  }

  group('six incidents at once', SIX_INCIDENTS, () => {
    test('list_failed_services shows the crash loop', async () => {
      await expect.poll(() => root.ok('list_failed_services')).toMatch(/^orders.service crash loop - .*exit code/m);
    });

    test('a user with no rights is told what could not be seen', async () => {
      const triage = await plain.ok('Triage');
      expect(triage).toMatch(/api\.service has failed/);
      expect(triage).toMatch(/^Could not see: .*the journal/m);
      expect(triage).toMatch(/^Could not see: .*open files/m);
      expect(await plain.ok('SearchJournal', { unit: 'api' })).toContain("Could not see: the system's journal");
      expect(await plain.ok('PortOwner', { port: 9200 })).toMatch(/user daemon\. Could not see: its process/);
      expect(await plain.ok('ProcessDetails', { pid: 1 })).toContain('Could not see: its open files');
      expect(await plain.ok('LargestFiles', { path: '/var/lib/invoices' })).toContain('Could not see: 1 folders');
      expect(await plain.ok('CertificateExpiry', { path: '/etc/ssl' })).toContain('Could not see: 1 files or folders');
      expect(await plain.ok('InspectPath', { path: '/var/lib/invoices/out' })).toContain('Could not see: inside');
    });

    test('the tools answer without a finding to start from', async () => {
      expect(await root.ok('PortOwner')).toMatch(/^tcp 0\.0\.0\.0:80: nginx.*\ntcp \[::\]:80: nginx/m);
      expect(await root.ok('CertificateExpiry', { path: '/etc' })).toMatch(/^Ends .*in 3 days: \/etc\/shop\/tls\/shop/);
      expect(await root.ok('SearchJournal', { text: 'PARSE error', since: '-1h', lines: 1 })).toContain('line 3');
      expect(await root.ok('SearchJournal', { text: 'no such words' })).toBe('No entries match.');
      expect(await root.ok('SearchJournal', { unit: 'orders', text: 'parse error', priority: 'err' })).toMatch(
        /^No entry has that priority.*line 3/s,
      );
      expect(await root.error('SearchJournal', { since: 'whenever' })).toContain('Failed to parse timestamp');
      expect(await root.error('ProcessDetails', { pid: 4_000_000 })).toContain('There is no process');
    });
  });
  MORE_INCIDENTS.forEach((incidents, index) => void group(`more incidents, part ${index + 1}`, incidents));
  QUIET_INCIDENTS.forEach((incidents, index) => void group(`quiet incidents, part ${index + 1}`, incidents));

  describe('incidents that leave no error behind', () => {
    beforeAll(() =>
      stage(machine, {
        all: {
          stage: `
            printf '#!/bin/sh\\ncd /mnt/offsite 2>/dev/null || exit 1\\n' | script offsite
            echo '* * * * * root /usr/local/bin/offsite --token Zqcron' >/etc/cron.d/offsite
            echo '(root) CMD (/usr/local/bin/offsite --token Zqcron)' | systemd-cat --identifier=CRON
            printf '[Service]\\nType=oneshot\\nExecStart=false\\n' | unit sync.service
            printf '[Timer]\\nOnActiveSec=0\\nAccuracySec=1us\\n' | unit sync.timer; systemctl start sync.timer
            cat >/etc/nginx/conf.d/shop.conf <<<'server { listen 82; return 302 http://staging.example.test/; }'
            touch -d '1 hour ago' /etc/nginx/conf.d/shop.conf
            systemctl restart nginx ssh
            nft 'add table inet shop; add chain inet shop input { type filter hook input priority 0; }
              add rule inet shop input tcp dport 22 accept; add rule inet shop input tcp dport 79-80 counter reject'`,
        },
      }),
    );
    afterAll(() => machine.exec('nft flush ruleset; rm /etc/cron.d/offsite'));

    test('a cron job that fails with no output, and a timer whose last run failed', async () => {
      await expect
        .poll(() => root.ok('ListSchedules'))
        .toMatch(/sync\.timer: .*last 20.*sync\.service FAILED.*status 1/);
      expect(await root.ok('ListSchedules')).toMatch(
        /offsite --token \[secret\]; last run 20.*\n.*\/mnt\/offsite does not exist.*\n.*Next: ReadSystemFile {"path":"\/usr\/local\/bin\/offsite"}/,
      );
      expect(await root.ok('ReadSystemFile', { path: '/usr/local/bin/offsite' })).toContain('|| exit 1');
    });

    test('a firewall rule that blocks a port', async () => {
      expect(await root.ok('Triage')).toMatch(/port 80, and the firewall may block it.*\n.*FirewallRules {"port":80}/);
      expect(await root.ok('ProbePort', { port: 80 })).toMatch(/does not accept.*firewall.*Next: FirewallRules/s);
      expect(await root.ok('FirewallRules', { port: 80 })).toMatch(
        /^inet shop chain input \(hook input, policy accept\):\n {2}tcp dport 79-80 counter packets [1-9].* reject$/,
      );
      expect(await root.ok('FirewallRules')).toContain('dport 22 accept');
      expect(await plain.ok('FirewallRules')).toContain('Could not see: the firewall');
    });

    test('a valid but wrong edit an hour ago', async () => {
      expect(await root.ok('ProbePort', { port: 82 })).toMatch(/302.*Location: http:\/\/staging/s);
      const changes = await root.ok('RecentChanges', { since: '2h' });
      expect(changes).toMatch(
        /\/etc\/nginx\/conf\.d\/shop\.conf.*Packages:.*install killed.*Services:.*Started nginx/s,
      );
      expect(changes).not.toContain('Nothing has changed');
      expect(Buffer.byteLength(changes)).toBeLessThan(3500);
      expect(await root.ok('SearchFiles', { path: '/etc', text: 'STAGING.example' })).toMatch(
        /^\/etc\/nginx\/conf\.d\/shop\.conf:1: server/,
      );
      expect(await root.ok('ListFiles', { path: '/etc/nginx/conf.d' })).toMatch(
        /^-rw-r--r-- root:root 63 .* shop\.conf$/m,
      );
      expect(await root.error('RecentChanges', { since: 'whenever' })).toContain('Give a time in the past');
    });

    test('a program that cannot be started, for a user who cannot read the journal', async () => {
      const incident = {
        stage: `printf '#!/opt/gone/sh\\n' | script orphan; service orphan '/usr/local/bin/orphan --now'`,
        finding: /orphan\.service has failed/,
        cause: [/interpreter \/opt\/gone\/sh does not exist/],
      };
      await stage(machine, { incident });
      await expectSolved(plain.ok, await triageShowing(machine, plain.ok, { incident }), incident);
    });

    test('ProbePort tells a closed port from one that does not speak HTTP', async () => {
      expect(await plain.ok('ProbePort', { port: 9 })).toMatch(/Connection refused\.\nNothing listens there/);
      expect(await plain.ok('ProbePort', { port: 22 })).toContain('does not speak HTTP, and says: SSH-2.0');
    });
  });

  describe('ReadSystemFile and SearchFiles, as root', () => {
    beforeAll(async () => {
      const { code, stderr } = await machine.exec(`
        mkdir -p /etc/app/closed /srv/app; cd /etc/app
        echo text | tee closed/open.conf private.conf api.key passwd /srv/app/app.conf /usr/local/bin/private
        chmod 750 closed; chmod 640 private.conf /usr/local/bin/private
        cat /etc/ssh/ssh_host_ed25519_key | tee bundle.conf >/var/log/leaked.log
        htpasswd -nb ops secret >users
        ln -s /etc/shadow harmless.conf; ln -s /srv/app/app.conf outside.conf; mkfifo pipe
        printf 'user = ops\\ndb_password = hunter2\\n"apiKey": "abc def",\\nurl = pg://ops:hunter2@db/x\\n' >app.conf
        seq -f 'line %g' 5000 | tee long.conf >/var/log/long.log; chmod 600 /var/log/long.log`);
      expect(code, stderr).toBe(0);
    });

    test.each([
      ['/etc/shadow', 'a key or a password file'],
      ['/etc/app/passwd', 'a key or a password file'],
      ['/usr/local/bin/private', 'not open to all users'],
      ['/etc/ssh/ssh_host_ed25519_key', 'a key or a password file'],
      ['/etc/app/api.key', 'a key or a password file'],
      ['/etc/app/harmless.conf', 'a key or a password file'],
      ['/etc/app/bundle.conf', 'holds a private key'],
      ['/var/log/leaked.log', 'holds a private key'],
      ['/etc/app/users', 'password hashes'],
      ['/etc/app/private.conf', 'not open to all users'],
      ['/etc/app/closed/open.conf', 'not open to all users'],
      ['/etc/app/pipe', 'not a regular file'],
      ['/etc/ld.so.cache', 'not text'],
      ['/etc/app/outside.conf', 'a link that leads out'],
      ['/srv/app/app.conf', 'under /etc or /var/log'],
      ['/etc/../proc/self/environ', 'under /etc or /var/log'],
    ])('refuses %s', async (path, reason) => {
      expect(await root.error('ReadSystemFile', { path })).toContain(reason);
    });

    test('reads /etc/passwd, which holds no secret', async () => {
      expect(await root.ok('ReadSystemFile', { path: '/etc/passwd' })).toMatch(/^1\troot:x:0:0:root:\/root:/);
    });

    test('a search answers a right guess at what is refused or masked as it does a wrong one', async () => {
      const search = (text) => root.ok('SearchFiles', { path: '/etc/app', text });
      const wrong = await search('no such words');
      for (const text of ['hunter', 'text', 'OPENSSH', 'ops:$apr1']) expect(await search(text)).toBe(wrong);
      expect(await search('db_pass')).toContain('/etc/app/app.conf:2: db_password = [secret]\n');
    });

    test('hides the passwords in a file that is open to all', async () => {
      expect(await root.ok('ReadSystemFile', { path: '/etc/app/app.conf' })).toBe(
        '1\tuser = ops\n2\tdb_password = [secret]\n3\t"apiKey": "[secret]",\n4\turl = pg://ops:[secret]@db/x',
      );
    });

    test('pages a config from its start, and a log from its end', async () => {
      const read = (args) => root.ok('ReadSystemFile', args);
      expect(await read({ path: '/etc/app/long.conf' })).toMatch(/^1\tline 1\n.*call again with line 201\.\]$/s);
      expect(await read({ path: '/etc/app/long.conf', line: 201 })).toMatch(/^201\tline 201\n/);
      expect(await read({ path: '/var/log/long.log' })).toMatch(/\n5000\tline 5000\n\[Lines 4986 to 5000 of 5000\.\]$/);
    });

    test("can be widened, and never reads the gateway's audit log", async () => {
      const packs = [{ name: 'troubleshoot', under: ['/var/log', '/srv/app'] }];
      const widened = await serveOn(machine, 'root', { packs, audit: { file: '/var/log/audit.jsonl' } });
      expect(await widened.ok('ReadSystemFile', { path: '/srv/app/app.conf' })).toBe('1\ttext');
      expect(await widened.error('ReadSystemFile', { path: '/var/log/audit.jsonl' })).toContain('audit log');
      expect(await widened.ok('SearchFiles', { path: '/var/log', text: 'ReadSystemFile' })).toContain('No file says');
      await widened.client.close();
    });
  });
});
