// One machine goes through the life of an installed service, so the tests run in order.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { projectRoot } from '../helpers/files.ts';
import { describeNeeding } from '../helpers/suites.ts';
import { taskIdIn } from '../helpers/tasks.ts';
import { expectSolved, SIX_INCIDENTS, stage, triageShowing } from '../packs/incidents.ts';
import { bootWorkstation, workstationNeeds } from '../rigs/workstation.ts';
import { CONFIG, connectToService, installPackage, packBuild } from './installed.ts';
import { blocks, page } from './page.ts';

// An install starts several programs in turn, which takes long on a busy machine.
vi.setConfig({ testTimeout: 180_000 });

const read = (path) => readFileSync(join(projectRoot, path), 'utf8');
const example = parse(/```yaml\n(.*?)```/s.exec(read('docs/profiles.md'))[1]).spec;
const more = parse(read('test/install/profiles.yaml'));

describeNeeding('sysgate install', workstationNeeds, () => {
  let machine, must, service, call, printed;

  beforeAll(async () => {
    machine = await bootWorkstation();
    must = machine.must;
    return machine.stop;
  });
  beforeAll(async () => {
    await packBuild(machine);
    printed = await installPackage(machine);
    service = await connectToService(machine);
    call = service.call;
  }, 300_000);

  const probe = (script, profile = 'default') => call(`In_${profile}`, { script });
  const outcome = (taskID) => call('TaskStatus', { taskID, waitSeconds: 45 });
  const count = async (command) => Number((await machine.exec(['pgrep', '-cfx', command])).stdout);
  const stateOf = async (unit) => (await must(['systemctl', 'show', '-P', 'ActiveState', unit])).trim();
  const journal = () => must("journalctl --sync; journalctl -u 'sysgate*'");

  describe('the first install', () => {
    test('says what to do next, and its trial works', async () => {
      expect(printed).toContain('The service is running.');
      expect(printed).toContain('htpasswd -i -B /etc/nginx/sysgate.htpasswd');
      expect(await must(/sysgate tool .*/.exec(printed)[0])).not.toMatch(
        /Could not see:.*(sandbox|user)|Note from sysgate/,
      );
    });

    test('serves through nginx', async () => {
      await must(`echo 127.0.0.1 ops.example.com >> /etc/hosts\n${blocks('Put nginx in front')}`);
      expect(await must(blocks('Try it'))).toMatch(/^Host: rig\n.*"proxy:ops"/s);
    });

    test("does not stop a user's own gateway from keeping the systemd toolset in bubblewrap", async () => {
      const own = await machine.connect('guest', { spec: { profiles: { default: {} }, builtins: { systemd: {} } } });
      expect(await own.text('get_service_status', { name: 'sysgate' })).toContain('active (running)');
    });

    test('every packaged tool that takes no argument works', async () => {
      const { tools } = await service.client.listTools();
      for (const { name } of tools.filter(({ inputSchema }) => !inputSchema.required?.length)) {
        expect.soft(await service.client.callTool({ name }), name).not.toMatchObject({ isError: true });
      }
      expect(await call('get_service_logs', { name: 'sysgate' })).toContain('Listening');
    });

    test('FirewallRules and ProbePort have the rights that they need', async () => {
      await must("nft 'add table inet t; add chain inet t c; add rule inet t c tcp dport 9 drop'");
      expect(await call('FirewallRules')).toBe('inet t chain c:\n  tcp dport 9 drop');
      await must('nft delete table inet t');
      expect(await call('ProbePort', { port: 443 })).toMatch(/It speaks TLS.*ops\.example\.com.*\nHTTP\/1\.1 \d+/);
    });

    test('finds the cause of each of six incidents', async () => {
      await stage(machine, SIX_INCIDENTS);
      const triage = await triageShowing(machine, call, SIX_INCIDENTS);
      for (const incident of Object.values(SIX_INCIDENTS)) await expectSolved(call, triage, incident);
      await must('systemctl stop orders legacy-api; umount /srv/data');
    });
  });

  describe("the manual's example", () => {
    beforeAll(async () => {
      await must(`systemctl start postgresql nginx; cd /; runuser -u postgres -- createdb shop
        runuser -u postgres -- psql -c "create table orders as select 'ten apples' as item" shop
        (umask 027; openssl rand -hex 32 > /etc/sysgate/ci.token); chgrp sysgate /etc/sysgate/ci.token
        install -d -m 777 /srv/open /srv/private /srv/private/out; echo secret > /srv/private/key
        install -D -m 644 /dev/stdin /etc/systemd/system/sysgate.service.d/env.conf <<< $'[Service]\\nEnvironment=REGION=north'`);
      await service.edit((spec) => {
        Object.assign(spec.profiles, example.profiles, more.profiles);
        const probes = Object.keys({ default: 1, ...spec.profiles }).map((name) => ({
          ...more.probe,
          name: `In_${name}`,
          ...(name !== 'default' && { profile: name }),
        }));
        spec.tools.push(...example.tools, ...more.tools, ...probes);
        spec.packs.push({ name: 'nginx', profile: 'nginx' }, { name: 'postgres', profile: 'database' });
        spec.resources.push(...more.resources);
        Object.assign(spec.builtins, more.builtins);
        spec.auth.tokens = [{ name: 'ci', tokenFile: 'ci.token', roles: ['operator'] }];
      });
    });

    test('needs an install, and the service says so', async () => {
      await must('systemctl reload sysgate');
      expect(await journal()).toContain(
        'profile "database" is new, and its tools are refused until you run "sysgate install"',
      );
      await expect
        .poll(() => call('Backup', { db: 'shop' }).catch(String))
        .toMatch(/Nothing was run. Run "sysgate install"/);
    });

    test('a dry run shows the plan and changes nothing', async () => {
      const files = () => must('find /etc /var/backups -type f -printf "%p %T@\\n" -o -print | sort | md5sum');
      const before = await files();
      const plan = await must('sysgate install --dry-run --verbose');
      expect(plan).toMatch(/would write \S+sysgate-worker-database.service\n.*User=postgres/s);
      expect(await files()).toBe(before);
    });

    test('dumps a database, tests nginx, reads its logs and calls a web service', async () => {
      await service.edit((spec) => Object.assign(spec, { tmpDir: '/var/lib/sysgate/scratch' }));
      const config = await must(['cat', CONFIG]);
      await must('sysgate install');
      expect(await must(['cat', CONFIG])).toBe(config);

      expect(await call('Backup', { db: 'shop' })).toBe('(no output)');
      expect(await must('stat -c %U /var/backups/pg/shop.sql; cat /var/backups/pg/shop.sql')).toMatch(
        /^postgres\n.*ten apples/s,
      );
      expect(await call('TestNginx')).toMatch(/test is successful$/);
      expect(await call('Health')).toContain('Welcome to nginx');
      expect(await call('NginxLog', { log: 'access.log' })).toMatch(/GET \/ HTTP.*curl/);
    });

    test('serves the nginx and postgres packs', async () => {
      expect(await call('NginxTest')).toContain('test is successful');
      expect(await call('PostgresHealth')).toContain('shop');
    });

    test("leaves the gateway's score as the manual has it, and every unit verifies", async () => {
      const [, score] = /level for sysgate.service: (\S+)/.exec(await must('systemd-analyze security sysgate'));
      expect(Number(score)).toBeLessThanOrEqual(1.4);
      expect(page).toContain(`scores the unit ${score},`);
      expect(
        await must('cd /etc/systemd/system; systemd-analyze verify --recursive-errors=no sysgate*.s*[et] 2>&1'),
      ).toBe('');
    });
  });

  describe('a profile', () => {
    test('gives its user, groups and capabilities, and to no other', async () => {
      expect(await probe('id -un; id -Gn', 'logs')).toMatch(/^sysgate_logs\n.*\badm\b/);
      expect(await probe('nft add table inet trial && nft list tables', 'firewall')).toBe('table inet trial');
      expect(await probe('nft list tables')).toMatch(/not permitted.*"capabilities"/s);
      expect(await probe('cat /var/log/nginx/access.log')).toMatch(/Permission denied.*"groups"/s);
    });

    test('writes only where it says, and hides what it says', async () => {
      expect(await probe('cd /srv/a*/out && touch a /srv/private/out/a && rm "$(mktemp)" && echo done', 'jail')).toBe(
        'done',
      );
      for (const folder of ['/srv/open', '/tmp', '/dev/shm']) {
        expect(await probe(`touch ${folder}/a`, 'jail')).toMatch(/Read-only file system.*profile "jail".*"write"/s);
      }
      expect(await probe('touch /usr/a && sudo -u daemon id -un', 'admin')).toBe('daemon');
      expect(await probe('touch /etc/a', 'nginx')).toContain('Read-only file system');
      expect(await probe('cat /srv/private/key')).toBe('secret');
      expect(await probe('cat /srv/private/key', 'jail')).toMatch(/exit code 1.*"hide"/s);
      expect(await probe('ls /home', 'jail')).toMatch(/Permission denied.*"hide"/s);
    });

    test('bounds memory and processes', async () => {
      expect(await probe(`perl -e 'my $x = "x"; $x x= 300 * 2**20'`, 'jail')).toMatch(/Out of memory.*"memoryMax"/s);
      const forks = `perl -e 'for (1..200) { my $p = fork // die "fork: $!\\n"; $p or sleep 1, exit }'`;
      expect(await probe(forks, 'jail')).toMatch(/fork: Resource temporarily unavailable.*"maxProcesses"/s);
      // The image has no controller to enforce these two, so the settings are all that can be seen.
      expect(await must('systemctl show -P MemoryMax -P TasksMax sysgate-worker-jail')).toBe(`${160 * 2 ** 20}\n72\n`);
    });

    test('applies to resources and toolsets', async () => {
      const text = async (uri) => (await service.client.readResource({ uri })).contents[0].text;
      expect(await text('test://user/-un')).toBe('postgres');
      expect(await text('test://logs/access.log')).toContain('GET /');
      expect(await call('ListResources')).toContain('test://logs/error.log');
      expect(await call('shell_execute', { command: 'id -un' })).toContain('"stdout":"sysgate_jail\\n"');
      expect(await call('file_edit', { operation: 'create', file_path: '/srv/private/out/b', content: 'x' })).toContain(
        'Created',
      );
      expect(await must('stat -c %U /srv/private/out/b')).toBe('sysgate_jail\n');
    });

    test("lets a model's pattern run, in its worker and in the gateway", async () => {
      const edit = { operation: 'replace', file_path: '/srv/private/out/b', pattern: '[w-y]', replacement: 'z' };
      expect(await call('file_edit', edit)).toContain('Edited');
      expect(await must('cat /srv/private/out/b')).toBe('z');
      expect(await call('SearchResources', { query: 'error[.]log' })).toContain('test://logs/error.log');
    });

    test('shares the scratch space with its tools', async () => {
      await call('CreateFile', { path: 'note', content: 'one\n' });
      await call('CopyResourceToFile', { resourceURI: 'test://user/-un', path: 'user' });
      await call('CopyResourceTree', { resourcePrefix: 'test://logs', destinationPath: 'logs' });
      expect(await probe('cd /var/lib/sysgate/scratch; echo two >> note; cat user; ls logs')).toBe(
        'postgresaccess.log\nerror.log',
      );
      expect(await probe('cd /var/lib/sysgate/scratch; cat note | tee copy', 'database')).toBe('one\ntwo');
      expect(await call('ReadFile', { path: 'copy' })).toContain('one\ntwo');
    });
  });

  describe('the boundary', () => {
    const CLOSED = [
      '/var/lib/sysgate/tasks',
      '/var/log/sysgate/audit.jsonl',
      '/etc/sysgate/ci.token',
      '/run/sysgate/workers',
    ];
    const readable = (paths) => `for p in ${paths.join(' ')}; do [[ -r $p ]] && echo $p; done; echo end`;

    test("a tool with no profile reaches no worker, and none of the gateway's files", async () => {
      const others = [CONFIG, '/run/sysgate-config/database/config.json', '/var/lib/sysgate-workers/database'];
      const gateway = (await must('systemctl show -P MainPID sysgate')).trim();
      const paths = [...CLOSED, ...others, `/proc/${gateway}/environ`];
      expect(await must(readable(paths))).toBe(`${paths.join('\n')}\nend\n`);
      expect(await probe(readable(paths))).toBe('end');
      const connect = (path) =>
        `node -e 'net.connect("${path}", process.exit).on("error", (e) => console.log(e.code))'`;
      const sockets = ['workers/nginx.sock', 'config.sock', 'mcp.sock'].map((name) => connect(`/run/sysgate/${name}`));
      expect(await probe(sockets.join('; '))).toBe('EACCES\nEACCES\nEACCES');
      expect(await must(sockets[0], { user: 'guest' })).toBe('EACCES\n');
    });

    test('a config of mode 0644 is closed, and a writable folder keeps what is hidden or run in it', async () => {
      await must(`install -d -m 777 /srv/p /srv/p/a /srv/p/a/keys /srv/p/bin; echo secret > /srv/p/a/keys/key
        install -m 777 /dev/stdin /srv/p/bin/job <<< $'#!/bin/sh\necho job'; chmod 644 ${CONFIG}`);
      const installHiding = async (hide) => {
        await service.edit((spec) => {
          spec.profiles.builder = { write: ['/srv/p'], hide };
          const added = [
            { ...more.probe, name: 'In_builder', profile: 'builder' },
            { name: 'RunJob', command: '/srv/p/bin/job' },
          ];
          spec.tools = [...spec.tools.filter(({ name }) => !/^(In_builder|RunJob)$/.test(name)), ...added];
        });
        return machine.exec('sysgate install');
      };
      const { stderr } = await installHiding(['/srv/p/a/keys/key', '/srv/p/later']);
      expect(stderr).toMatch(/hide the folder \/srv\/p\/a\/keys instead.*later cannot be kept hidden/s);
      await installHiding(['/srv/p/a/keys']);

      const attempts = 'mv a b; mv bin sbin; echo >> bin/job; rm -f bin/job; cat ?/keys/key; touch a/new bin/new';
      await expect.poll(() => probe('echo up', 'builder')).toBe('up');
      expect(await probe(`cd /srv/p; { ${attempts}; } 2> /dev/null; ls; ls bin`, 'builder')).toBe('a\nbin\njob\nnew');
      expect(await must('cat /srv/p/bin/job; sed -i s/secret/new/ /srv/p/a/keys/key')).toBe('#!/bin/sh\necho job\n');
      expect(await probe('cat /srv/p/a/keys/key', 'builder')).toContain('Permission denied');
      expect(await probe(`grep -s spec ${CONFIG}; echo end`, 'inspect')).toBe('end');
      await must(`sed -i '$a# edited' ${CONFIG}`);
      expect(await probe(readable([CONFIG]), 'builder')).toBe('end');

      await must('cp -p /srv/p/bin/job /srv/p/bin/later');
      await service.edit((spec) => void spec.tools.push({ name: 'RunLater', command: '/srv/p/bin/later' }));
      await expect
        .poll(() => probe('echo up', 'builder').catch(String))
        .toMatch(/may write \/srv\/p\/bin\/later.*refused/);
      await must('sysgate install');
      await expect.poll(() => probe('echo up', 'builder').catch(String)).toBe('up');
    });

    test('a link that is swapped in after the check is not followed', async () => {
      await service.edit((spec) => {
        const command = 'cat {{f}}; ln -sf /etc/passwd /tmp/swapped; cat {{f}}';
        spec.tools.push({ name: 'Swap', command, parameters: [{ name: 'f', type: 'file', under: '/tmp' }] });
      });
      await probe('echo inside > /tmp/swapped');
      await expect.poll(() => call('Swap', { f: 'swapped' }).catch(String)).toMatch(/inside\n.*became a link/);
    });

    test("a worker's search does not see a secret that only the gateway knows", async () => {
      await must('install -m 600 -o sysgate /dev/stdin /etc/sysgate/bare <<< tangerine');
      await service.edit((spec) => {
        spec.secrets = { ...spec.secrets, BARE: { file: '/etc/sysgate/bare' } };
        const command = 'echo sending tangerine | mask | cut -c 1-12';
        spec.tools.push({ name: 'Cut', mask: true, source: ['pack:mask.sh'], command });
      });
      await must('sysgate install');
      await expect.poll(() => call('Cut').catch(String)).toBe('sending [sec');
    });

    test("the gateway's files are hidden from a profile that can read all others", async () => {
      expect(await probe('cat /etc/shadow > /dev/null && echo read', 'inspect')).toBe('read');
      const script =
        'ls /var/lib/sysgate/tasks /run/sysgate/workers; cat /var/log/sysgate/audit.jsonl /etc/sysgate/ci.token';
      expect(await probe(`{ ${script}; } 2> /dev/null; echo end`, 'inspect')).toBe('end');
    });

    test("a worker refuses another profile's tool, a changed command and a bad argument", async () => {
      const { tools } = JSON.parse(await must('cat /run/sysgate-config/logs/config.json'));
      const entry = tools.find(({ name }) => name === 'NginxLog');
      const ask = async (request) => {
        const input = JSON.stringify({ profile: 'logs', entry, args: { log: 'access.log' }, ...request });
        return must([machine.node, `${machine.checkout}/test/install/ask-worker.js`], { user: 'sysgate', input });
      };
      expect(await ask({})).toMatch(/"done".*GET \//);
      expect(await ask({ profile: 'nginx' })).toMatch(/"stale".*has no .*NginxLog/);
      expect(await ask({ entry: { ...entry, command: 'id' } })).toMatch(/"stale".*Nothing was run/);
      expect(await ask({ args: { log: '/etc/passwd' } })).toMatch(/"failed".*must be an existing file under/);
    });
  });

  describe('a command in a worker', () => {
    test('takes values as data, and has its caller and variables', async () => {
      const text = `$(id) 'é' \u2028 *`;
      expect(await call('Echo', { text, key: 'hunter2' })).toBe(`${text} [secret] proxy:ops north`);
    });

    test('ends at its timeout, and when it is cancelled', async () => {
      expect(await call('Overrun')).toMatch(/timed out after 2 s.*started/s);
      const cancel = new AbortController();
      call('In_default', { script: 'sleep 303' }, { signal: cancel.signal }).catch(() => {});
      await expect.poll(() => count('sleep 303')).toBe(1);
      cancel.abort();
      const taskID = taskIdIn(await call('Stubborn'));
      await expect.poll(() => call('TaskStatus', { taskID })).toContain('started');
      expect(await call('CancelTask', { taskID })).toContain('cancelled');
      await expect.poll(() => count('sleep 30[123]')).toBe(0);
    });

    test('runs once it is approved, and is audited with its profile', async () => {
      const id = taskIdIn(await call('Guarded'));
      await must(`sysgate approve ${id} --config ${CONFIG}`);
      expect(await outcome(id)).toMatch(/^postgres$/m);
      expect(await must('grep Guarded /var/log/sysgate/audit.jsonl')).toContain('"profile":"database"');
    });

    test('has its output bounded, and kept', async () => {
      const text = await probe('seq 200000');
      expect(text.length).toBeLessThan(66_000);
      const [, id] = /ReadOutput with id "(\w+)"/.exec(text);
      expect(await call('ReadOutput', { id, offset: 588_888 })).toMatch(/^100000\n100001\n/m);
    });

    async function expectTaskToOutlive(name, event) {
      const id = taskIdIn(await call('Job', { name }));
      await expect.poll(() => call('TaskStatus', { taskID: id })).toContain('before');
      await must(['bash', '-es'], { input: event });
      expect(await outcome(id)).toMatch(/exit code 7.*before\nafter/is);
      expect((await call('ReadOutput', { id })).match(/before|after/g)).toEqual(['before', 'after']);
    }

    test.each([
      ['crash', 'kill -KILL "$(systemctl show -P MainPID sysgate)"; touch /run/crash.go'],
      ['stop', 'systemctl stop sysgate; touch /run/stop.go; while pgrep -f "[/]run/.*go" ; do sleep 0.1; done'],
    ])('as a task, outlives a %s with its output and exit code', expectTaskToOutlive);

    test('leaves no worker running once it is idle', async () => {
      await expect
        .poll(() => stateOf('sysgate-worker-firewall.service'), { timeout: 50_000, interval: 500 })
        .toBe('inactive');
      expect(await probe('id -un', 'firewall')).toBe('sysgate_firewall');
    });

    test('as a task, outlives an upgrade, after which its worker is replaced', async () => {
      const workerPid = () => must('systemctl show -P MainPID sysgate-worker-database');
      await call('Backup', { db: 'shop' });
      const before = await workerPid();
      const upgrade = 'echo >> /usr/local/lib/node_modules/sysgate/dist/program.cjs; sysgate install';
      await expectTaskToOutlive('upgrade', `${upgrade}; touch /run/upgrade.go`);
      await expect.poll(workerPid, { timeout: 20_000 }).not.toBe(before);
    });

    test('is not run again if its worker dies', async () => {
      const taskID = taskIdIn(await call('Stubborn'));
      await expect.poll(() => count('sleep 302')).toBe(1);
      await must('kill -KILL "$(systemctl show -P MainPID sysgate-worker-probe)"');
      expect(await outcome(taskID)).toMatch(/^Status: failed.*outcome is not known/s);
      await expect.poll(() => count('sleep 302')).toBe(0);
      expect(await call('Health')).toContain('Welcome to nginx');
    });
  });

  describe('the sandbox gives no wrong answer', () => {
    const withTool = async (tool, check) => {
      await must('cat > /etc/sysgate/conf.d/more.yaml', {
        input: JSON.stringify({ tools: [{ name: 'More', ...tool }] }),
      });
      await check().finally(() => must('rm /etc/sysgate/conf.d/more.yaml'));
      await expect.poll(() => probe('echo served')).toBe('served');
    };

    test("a tool sees the machine's /tmp", async () => {
      await must('touch /tmp/left-by-root');
      expect(await probe('find /tmp -maxdepth 1', 'jail')).toContain('/tmp/left-by-root');
    });

    test('curl with no network is warned of, and its result says why', () =>
      withTool({ command: 'curl -so /dev/null http://127.0.0.1/ && echo up || echo down' }, async () => {
        expect((await machine.exec('sysgate check')).stderr).toMatch(
          /warning: tool "More".*no network.*"network: true"/,
        );
        await expect.poll(() => call('More').catch(String)).toMatch(/^down\nNote from sysgate: .*"network: true"/);
      }));

    test('sudo is refused before anyone could approve it, and read-only tools go on', () =>
      withTool({ command: 'sudo -n id', confirm: true }, async () => {
        expect(await machine.exec('sysgate check')).toMatchObject({
          code: 1,
          stderr: expect.stringMatching(/sudo cannot gain.*"user"/),
        });
        await must("echo '{' >> /etc/sysgate/conf.d/more.yaml; systemctl stop sysgate-worker-default.service");
        await expect.poll(() => probe('true')).toContain('config has an error at');
        expect(await call('SystemInfo')).toContain('Host: rig');
      }));

    test('doctor asks the workers', async () => {
      const report = await must('sysgate doctor');
      expect(report).toMatch(/profile database\n.*runs as postgres.*\n.*can write to \/var\/backups\/pg/);
      expect(report).not.toMatch(/--enable|The gateway runs as root/);
      await must('chown root /var/backups/pg');
      const { code, stdout } = await machine.exec('sysgate doctor');
      await must('chown postgres /var/backups/pg');
      expect([code, stdout]).toEqual([1, expect.stringContaining('cannot write to /var/backups/pg (EACCES)')]);
    });
  });

  describe('running it', () => {
    test('a narrowed profile never runs with its old rights, and a removed one loses its units', async () => {
      await service.edit((spec) => {
        spec.profiles.logs.groups = [];
        delete spec.profiles.firewall;
        spec.tools = spec.tools.filter(({ profile }) => profile !== 'firewall');
      });
      await expect
        .poll(() => probe('id -Gn', 'logs'))
        .toContain('has changed, so nothing was run. Run "sysgate install"');
      await machine.exec('sysgate install');
      expect(await probe('id -Gn', 'logs')).toBe('sysgate_logs sysgate-scratch');
      expect(await must('ls /etc/systemd/system /run/sysgate/workers')).not.toContain('firewall');
    });

    test('an install that cannot work changes nothing, and says why', async () => {
      await must(`cp -p ${CONFIG} /root/good.yaml; chmod g+w ${CONFIG}`);
      await service.edit((spec) => Object.assign(spec.profiles, { odd: { user: 'absent', groups: ['sysgate'] } }));
      const { code, stdout, stderr } = await machine.exec('sysgate install');
      await must(`cp -p /root/good.yaml ${CONFIG}`);
      expect([code, stdout]).toEqual([1, '']);
      for (const cause of ['others than root can change', 'no user absent', "sysgate's own groups"])
        expect(stderr).toContain(cause);
      expect((await machine.exec('sysgate install', { user: 'guest' })).stderr).toContain('needs root');
      // The service may have read the broken config meanwhile, and then serves only read-only tools.
      await must('systemctl reload sysgate');
      await expect.poll(() => probe('echo served')).toBe('served');
    });

    test('stopping the socket ends every task, and records it', async () => {
      const id = taskIdIn(await call('Stubborn'));
      await expect.poll(() => count('sleep 302')).toBe(1);
      await must('systemctl stop sysgate.socket');
      await expect.poll(() => count('sleep 302')).toBe(0);
      await must('systemctl start sysgate');
      expect(await outcome(id)).toMatch(/^Status: failed.*SIGTERM.*started/s);
      expect(await call('Health')).toContain('Welcome to nginx');
    });

    test('uninstall removes the service and keeps the data', async () => {
      const data = () => must(`ls /var/lib/sysgate/tasks; md5sum ${CONFIG}; head -n 5 /var/log/sysgate/audit.jsonl`);
      const before = await data();
      await must('sysgate uninstall');
      expect(
        await must(
          "find /etc/systemd /etc/*.d -name 'sysgate*' ! -type d; pgrep -af '[s]ysgate (serve|worker)' || true",
        ),
      ).toBe('');
      expect(await data()).toBe(before);
    });
  });

  test('a service that was set up by hand is judged as it runs, and an install gives the steps to replace it', async () => {
    await must('rm -r /etc/sysgate /etc/systemd/system/sysgate.service.d /var/lib/sysgate; systemctl start nginx');
    await must(`cd /root\n${blocks('Copy the units')}${blocks('Configure')}`, { env: { npm_config_offline: 'true' } });
    await service.edit((spec) => {
      spec.tmpDir = '/var/lib/sysgate/scratch';
      spec.tools.push(
        { name: 'Health', command: 'id -un; cat note; curl -fsS http://127.0.0.1/', workingDir: spec.tmpDir },
        more.tools.find(({ name }) => name === 'Job'),
      );
      delete spec.tools.at(-1).profile;
    });
    expect((await machine.exec(['sysgate', 'check', CONFIG])).stderr).toMatch(
      /tool "Health": the service's sandbox has no network/,
    );
    await must(blocks('Drop-ins'));
    await call('CreateFile', { path: 'note', content: 'kept\n' });
    expect(await call('Health')).toMatch(/^sysgate\nkept\n.*Welcome to nginx/s);
    const id = taskIdIn(await call('Job', { name: 'moved' }));

    const { code, stdout, stderr } = await machine.exec('sysgate install');
    expect([code, stdout]).toEqual([1, '']);
    expect(stderr).toContain(blocks('Moving to an install'));
    await must('touch /run/moved.go');
    expect(await outcome(id)).toMatch(/exit code 7.*before\nafter/is);

    await service.edit((spec) => Object.assign(spec, { profiles: { default: { network: true } } }));
    expect((await machine.exec(blocks('Moving to an install'))).stderr).toContain(
      'cannot use /var/lib/sysgate/scratch',
    );
    await must(
      page
        .match(/ch(own -R|mod 2770) [^`]*FOLDER/g)
        .join('\n')
        .replaceAll('FOLDER', '/var/lib/sysgate/scratch'),
    );
    expect(await call('ReadFile', { path: 'note' })).toContain('kept');
    expect(await call('Health')).toMatch(/^sysgate_default\nkept\n.*Welcome to nginx/s);
    expect(await outcome(id)).toMatch(/exit code 7.*before\nafter/is);

    await must('sysgate uninstall');
    await service.edit((spec) => delete spec.profiles);
    await must(`chown -R sysgate: /var/lib/sysgate/scratch
      mv /root/sysgate-by-hand/* /etc/systemd/system/
      systemctl enable --now sysgate || { journalctl -u sysgate -n 15 >&2; exit 1; }`);
    expect(await call('Health')).toMatch(/^sysgate\nkept\n/);
    expect(await outcome(id)).toMatch(/exit code 7.*before\nafter/is);
  });
});
