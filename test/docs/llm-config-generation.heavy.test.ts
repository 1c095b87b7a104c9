import { beforeAll, expect, test } from 'vitest';
import { describeNeeding } from '../helpers/suites.ts';
import { taskIdIn } from '../helpers/tasks.ts';
import { installPackage, packBuild } from '../install/installed.ts';
import { bootSystemd, systemdNeeds } from '../rigs/systemd.ts';
import { blockIn, FOLDER, prompt, textOf } from './llm-examples.ts';

describeNeeding('in a booted systemd', systemdNeeds, () => {
  let machine;
  async function run(script, options = {}) {
    const { code, stdout, stderr } = await machine.exec(script, options);
    const journal = code === 0 ? '' : (await machine.exec('journalctl -u sysgate -n 20')).stdout;
    expect(code, `${stdout}${stderr}${journal}`).toBe(0);
    return stdout + stderr;
  }

  beforeAll(async () => {
    machine = await bootSystemd();
    return machine.stop;
  });

  beforeAll(async () => {
    await packBuild({ ...machine, must: run });
    await installPackage({ must: run });
    await run(`
      mkdir -p /srv/site /home/editor
      echo welcome > /srv/site/index.html`);
  });

  /** Follows the README. A caller then comes as the proxy would send it. */
  async function install(name) {
    await run(blockIn(textOf(`${name}/job.md`), 'sh') ?? 'true');
    const output = await run(`cd ${machine.checkout}/${FOLDER}/${name}\n${blockIn(textOf('README.md'), 'sh')}`);
    expect(output).not.toMatch(/warning:/);
  }
  const CLIENT = ['sysgate', '--server', 'unix:/run/sysgate/mcp.sock', '--header', 'X-Remote-User: ops'];
  const call = (...words) => run([...CLIENT, 'tool', ...words]);
  /** Runs `command` as a profile's worker, which must be running, sees the files. */
  const inWorker = (profile, command) =>
    machine.exec(`nsenter -m -t "$(systemctl show -P MainPID sysgate-worker-${profile})" \
      runuser -u "$(systemctl show -P User sysgate-worker-${profile})" -- ${command}`);

  test('the config of the prompt installs with no warning', async () => {
    await run('mkdir /root/prompt; cat > /root/prompt/sysgate.yaml', { input: blockIn(prompt, 'yaml') });
    await run('install -d -m 775 -g staff /srv/reports; echo "north 12" > /srv/reports/sales-2026-01.txt');
    expect(await run(`cd /root/prompt\n${blockIn(textOf('README.md'), 'sh')}`)).not.toMatch(/warning:/);
    expect(await call('SearchReport', '--text', 'north', '--report', '/srv/reports/sales-2026-01.txt')).toContain('12');
  });

  test("read-web-logs reads nginx's logs and not the hidden ones", async () => {
    await run(`
      echo 'GET /missing 404' | install -m 640 -o www-data -g adm /dev/stdin /var/log/nginx/access.log
      install -m 640 -g adm /dev/null /var/log/auth.log`);
    await install('read-web-logs');
    expect(await call('RecentRequests')).toContain('GET /missing 404');
    expect(await call('SearchLog', '--text', '/missing')).toContain('GET /missing 404');
    expect(await inWorker('logs', 'cat /var/log/nginx/access.log')).toMatchObject({ code: 0 });
    expect((await inWorker('logs', 'cat /var/log/auth.log')).stderr).toContain('Permission denied');
  });

  test('restart-web-server restarts the site once approved, and cannot stop it', async () => {
    const site = 'require("http").createServer((_, response) => response.end()).listen(3000, "127.0.0.1")';
    await run('cat > /srv/site.cjs', { input: site });
    await run('cat > /etc/systemd/system/site.service', { input: '[Service]\nExecStart=node /srv/site.cjs\n' });
    await run('systemctl start site');
    await install('restart-web-server');
    await expect.poll(() => call('CheckSite')).toMatch(/^HTTP 200/);

    async function approved(action) {
      const calling = machine.exec([...CLIENT, 'tool', 'service_control', '--name', 'site', '--action', action]);
      const waiting = () => run('sysgate approvals --state-dir /var/lib/sysgate');
      await expect.poll(waiting).toContain(`"${action}"`);
      await run(`sysgate approve ${/\b[0-9a-f]{12}\b/.exec(await waiting())[0]} --state-dir /var/lib/sysgate`);
      return calling;
    }
    const pid = () => run('systemctl show -P MainPID site');
    const before = await pid();
    expect(await approved('stop')).toMatchObject({ code: 1, stderr: expect.stringMatching(/polkit|denied/i) });
    expect(await pid()).toBe(before);
    expect(await approved('restart')).toMatchObject({ code: 0 });
    expect([before, '0\n']).not.toContain(await pid());
  });

  test('back-up-site writes one archive a day, and can change nothing else', async () => {
    await install('back-up-site');
    const backUp = async () =>
      call('TaskStatus', '--taskID', taskIdIn(await call('BackUpSite')), '--waitSeconds', '30');
    expect(await backUp()).toMatch(/^Status: completed.*Wrote site-/s);
    expect(await backUp()).toContain('exists already');
    expect(await call('ListBackups')).toMatch(/site-[\d-]+\.tar\.gz/);
    expect(await run('tar -xzOf /var/backups/site/*.tar.gz site/index.html')).toBe('welcome\n');
    expect((await inWorker('backup', 'touch /srv/site/new')).stderr).toContain('Read-only file system');
    expect((await inWorker('backup', 'ls /home/editor')).stderr).toContain('Permission denied');
  });
});
