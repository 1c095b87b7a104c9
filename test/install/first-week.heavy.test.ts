// One machine follows docs/deployment.md from the install to a second person's approval, so the tests run in order.
import { beforeAll, expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import manifest from '../../package.json' with { type: 'json' };
import { describeNeeding } from '../helpers/suites.ts';
import { bootWorkstation, workstationNeeds } from '../rigs/workstation.ts';
import { CONFIG, connectToService, installPackage, packBuild } from './installed.ts';
import { blocks, page } from './page.ts';

vi.setConfig({ testTimeout: 240_000 });

function merge(target, source) {
  for (const [key, value] of Object.entries(source)) {
    if (value.constructor === Object && target[key]) merge(target[key], value);
    else target[key] = value;
  }
}

/** The command in the page's text that starts with these words. */
const quoted = (start) => new RegExp(`\`(${start}[^\`]*)\``).exec(page)[1];

describeNeeding('the first week', workstationNeeds, () => {
  let machine, must, service, printed;

  beforeAll(async () => {
    machine = await bootWorkstation();
    must = machine.must;
    return machine.stop;
  });
  beforeAll(async () => {
    await packBuild(machine);
    // Neither the order of names nor that of times may choose the file.
    await must('cd /root; mv sysgate-0.tgz sysgate-0.10.0.tgz; echo old > sysgate-0.9.0.tgz');
    printed = await installPackage(machine);
    service = await connectToService(machine);
  }, 300_000);

  const mainPid = () => must('systemctl show -P MainPID sysgate');

  test('the newer of two packages is installed, and its version is shown', () => {
    expect(printed).toContain(`The service is running. Its version is ${manifest.version}.`);
  });

  test('root reaches the service with no flag, under its own name, and others are told how', async () => {
    expect(await must('SUDO_USER=ann sysgate tool SystemInfo; tail -n 1 /var/log/sysgate/audit.jsonl')).toMatch(
      /^Host: rig\n.*"proxy:ann"/s,
    );
    expect(await machine.exec('sysgate list-tools', { user: 'guest' })).toMatchObject({
      code: 4,
      stderr: expect.stringContaining('run this as root'),
    });
  });

  test('a call through nginx waits for a second person, who alone can approve it', async () => {
    await must(`echo 127.0.0.1 ops.example.com >> /etc/hosts\n${blocks('Put nginx in front')}`);
    const shell = `{\n${blocks('Try it')}} > /dev/null\n`;
    await service.edit((spec) => merge(spec, parse(blocks('Add tools', 'yaml')).spec));
    await must(`${blocks('Add tools')}touch /root/said`);
    expect(service.client.getInstructions()).not.toMatch(/none of them/i);

    const calling = machine.exec(`${shell}${quoted('call_as ops tool')} 2> /root/said`);
    const link = /https:\/\/ops\.example\.com\/gw\/console\/approvals\/(\w+)/;
    await expect.poll(() => must('cat /root/said'), { timeout: 60_000, interval: 500 }).toMatch(link);
    const [url, id] = link.exec(await must('cat /root/said'));
    const browser = 'curl -fsS --cacert /etc/ssl/sysgate/cert.pem -u "lead:$(cat ~/lead.password)"';
    expect(await must(`${browser} ${url}`)).toContain('systemctl reload nginx');

    const approve = quoted('call_as lead approve').replace('ID', id);
    const reloads = async () => (await must('journalctl --sync; journalctl -u nginx')).split('Reloaded').length;
    const before = await reloads();
    expect((await machine.exec(shell + approve.replace('lead', 'ops'))).code).not.toBe(0);
    expect(await reloads()).toBe(before);
    await must(shell + approve);
    expect(await calling).toMatchObject({ code: 0 });
    expect(await reloads()).toBe(before + 1);
    expect(await must(`sysgate history ${id}`)).toMatch(/proxy:ops.*proxy:lead/s);
  });

  test('a token that is added as the page says works', async () => {
    await must(quoted('sysgate token ci'));
    await service.edit((spec) => {
      spec.auth.tokens = [{ name: 'ci', tokenFile: 'ci.token', roles: ['operator'] }];
    });
    await must('sysgate install');
    expect(await must('sysgate tool SystemInfo --token-file /etc/sysgate/ci.token')).toContain('Host: rig');
    expect((await machine.exec('cat /etc/sysgate/ci.token', { user: 'guest' })).code).toBe(1);
  });

  test('install, check and doctor foresee a token file that only root can read, and their fix works', async () => {
    const before = await mainPid();
    await must('chmod 600 /etc/sysgate/ci.token; chgrp root /etc/sysgate/ci.token');
    let fix;
    for (const command of ['install', 'check', 'doctor']) {
      const { code, stdout, stderr } = await machine.exec(`sysgate ${command}`);
      expect([command, code, stdout + stderr]).toEqual([command, 1, expect.stringContaining('EACCES')]);
      [, fix] = /and run: (.*)/.exec(stdout + stderr);
    }
    expect(await mainPid()).toBe(before);
    expect(await must(`${fix}; sysgate doctor`)).toMatch(/^start\n +ok/);
  });

  test('so does install for all else that only the service would lack, until a drop-in passes it', async () => {
    await must(`cp -p ${CONFIG} /root/good.yaml; echo 0123456789abcdef > /root/secret`);
    const dryRunWith = async (change) => {
      await must(`cp -p /root/good.yaml ${CONFIG}`);
      await service.edit(change);
      return machine.exec('TOKEN=0123456789abcdef sysgate install --dry-run');
    };
    const addTokens = ({ auth }) =>
      auth.tokens.push({ name: 'a', tokenEnv: 'TOKEN' }, { name: 'b', credential: 'secret' });
    expect((await dryRunWith(addTokens)).stderr).toMatch(/error: token "a".*not set.*error: token "b"/s);
    await must('cat > /etc/systemd/system/sysgate.service.d/more.conf', {
      input: '[Service]\nEnvironment=TOKEN=fedcba9876543210\nLoadCredential=secret:/root/secret\n',
    });
    expect(await machine.exec('sysgate install --dry-run')).toMatchObject({ code: 0 });

    const withSecret = await dryRunWith((spec) => Object.assign(spec, { secrets: { KEY: { env: 'ABSENT' } } }));
    expect([withSecret.code, withSecret.stderr]).toEqual([1, expect.stringContaining('ABSENT')]);
    const withAudit = await dryRunWith((spec) => Object.assign(spec, { audit: { file: 'audit.jsonl' } }));
    expect(withAudit.stderr).toContain('may not write /etc/sysgate/audit.jsonl');
    await must(`cp -p /root/good.yaml ${CONFIG}; chmod 700 /etc/sysgate/conf.d`);
    expect((await machine.exec('sysgate install --dry-run')).stderr).toContain('could not read /etc/sysgate/conf.d/');
    await must('chmod 750 /etc/sysgate/conf.d');
  });

  test("a typo's line stays out of the journal", async () => {
    const input = 'tools: [{ name: Dump, command: pg_dump, envs: { PGPASSWORD: hunter2 } }]';
    await must('cat > /etc/sysgate/conf.d/typo.yaml', { input });
    expect((await machine.exec('systemctl reload sysgate')).code).toBe(1);
    const journal = () => must("journalctl --sync; journalctl -u 'sysgate*'");
    await expect.poll(journal).toMatch(/Not reloaded.*typo\.yaml:1:\d+ error: unknown key/);
    expect(await journal()).not.toContain('hunter2');
    await must('rm /etc/sysgate/conf.d/typo.yaml');
  });

  test('uninstall refuses while a command runs, unless it is forced', async () => {
    const input = 'tools: [{ name: Deploy, command: sleep 304, async: true, timeoutSeconds: 400 }]';
    await must('cat > /etc/sysgate/conf.d/deploy.yaml', { input });
    await expect.poll(() => service.call('Deploy').catch(String)).toContain('sysgate://tasks/');
    const sleepers = async () => Number((await machine.exec(['pgrep', '-cfx', 'sleep 304'])).stdout);
    await expect.poll(sleepers).toBe(1);
    const { code, stderr } = await machine.exec('sysgate uninstall');
    expect([code, stderr, await sleepers()]).toEqual([1, expect.stringMatching(/\(PID \d+\).*--force/s), 1]);
    await must('sysgate uninstall --force');
    expect(await sleepers()).toBe(0);
  });
});
