// The roots that config/service.yaml ships as comments, under `sysgate install`, with real nginx, sshd, systemd and nft.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { describeNeeding } from '../helpers/suites.ts';
import { taskIdIn } from '../helpers/tasks.ts';
import { CONFIG, connectToService, installPackage, packBuild } from '../install/installed.ts';
import { bootWorkstation, workstationNeeds } from '../rigs/workstation.ts';
import { idIn } from './rig.ts';

const SITE = '/etc/nginx/sites-available/default';
const UNCOMMENT = `sed -i -e 's/^    # admin:/    admin:/' -e '/^    # files:/,/apply: nft/ s/^    # /    /' ${CONFIG}`;

const SET_UP = `
  echo 'server { listen 80; location / { return 200 "first"; } }' > ${SITE}
  chown admin:adm ${SITE}; chmod 640 ${SITE}; setfacl -m user:guest:r ${SITE}
  systemctl start nginx ssh`;

const TRUST = `
  install -d -m 750 -g sysgate /etc/sysgate/ssh; cd /etc/sysgate/ssh
  ssh-keygen -q -t ed25519 -N '' -f key; chown sysgate key
  install -D -m 600 key.pub /root/.ssh/authorized_keys
  echo "127.0.0.1 $(cat /etc/ssh/ssh_host_ed25519_key.pub)" > known_hosts
  printf '%s\\n' 'User root' "IdentityFile $PWD/key" "UserKnownHostsFile $PWD/known_hosts" > config`;

describeNeeding('changes under sysgate install', workstationNeeds, () => {
  let machine;
  let service;
  let original;
  let firstEdit;
  const must = (script) => machine.must(script);
  const site = () => must('curl -sS http://127.0.0.1/');
  const factsOfSite = () => must(`stat -c '%U %G %a' ${SITE}; getfacl -cp ${SITE}; sha256sum ${SITE}`);

  beforeAll(async () => {
    machine = await bootWorkstation();
    await packBuild(machine);
    await installPackage(machine);
    await must(`${UNCOMMENT}\n${SET_UP}`);
    service = await connectToService(machine);
    await service.edit((spec) => {
      spec.approvals = { via: ['cli'], secondPerson: true };
      spec.builtins.files.roots[0].verifySeconds = 5;
      spec.profiles.app = { write: ['/srv/app'] };
      const steps = { preview: 'touch /srv/app/planted 2>&1 || true', saves: ['/srv/app/release'] };
      spec.tools = [{ name: 'Deploy', profile: 'app', confirm: true, command: 'echo v2 > /srv/app/release', ...steps }];
      const preview = 'readlink -v /proc/1/fd/0; touch /etc/planted 2>&1 || true';
      spec.tools.push({ name: 'Repair', profile: 'admin', confirm: true, command: 'true', preview });
    });
    await must('sysgate install');
    original = await factsOfSite();
  }, 600_000);
  afterAll(() => machine?.stop());

  /** Makes a call, which root approves once. Gives what root was shown, and a function that waits for the result. */
  async function begin(name, args) {
    const taskID = taskIdIn(await service.call(name, args));
    const shown = await must(`sysgate approvals --config ${CONFIG}; sysgate approve ${taskID} --config ${CONFIG}`);
    async function result() {
      const text = await service.call('TaskStatus', { taskID, waitSeconds: 45 });
      return /^Status: (running|pending)/.test(text) ? result() : text;
    }
    return { shown, result };
  }

  async function approved(name, args) {
    const { shown, result } = await begin(name, args);
    return { shown, text: await result() };
  }

  const replacing = (old_text, replacement) => ({ file_path: SITE, operation: 'replace', old_text, replacement });
  const append = (file_path, content) => approved('file_edit', { file_path, operation: 'append', content });

  test('a second person sees the diff and approves once, and the site is checked, reloaded and probed', async () => {
    expect(await service.call('file_edit', { file_path: SITE, operation: 'view' })).toContain('1\tserver');
    firstEdit = await approved('file_edit', replacing('first', 'second'));
    expect(firstEdit.shown).toMatch(/-server .*"first".*\n +\+server .*"second".*Then check: nginx -t/s);
    expect(firstEdit.text).toContain('Edited the file. Passed: check, apply, verify.');
    expect(await site()).toBe('second');
  }, 200_000);

  test.each([
    ['"second";', '"second"', /put back, because check failed:\n.*unexpected "}"/],
    ['200 "second"', '502', /put back, because verify failed:\n.*502.*After that, passed: apply, verify/s],
  ])(
    'an edit of %s to %s is put back with no further approval',
    async (old, replacement, reason) => {
      const before = await factsOfSite();
      expect((await approved('file_edit', replacing(old, replacement))).text).toMatch(reason);
      expect([await factsOfSite(), await site()]).toEqual([before, 'second']);
    },
    200_000,
  );

  test('a change whose worker is killed is put back', async () => {
    const before = await factsOfSite();
    const { result } = await begin('file_edit', replacing('200 "second"', '503'));
    await must(
      `timeout 60 sh -c 'until grep -q 503 ${SITE}; do sleep 0.02; done'; systemctl kill -s KILL sysgate-worker-admin.service`,
    );
    await result();
    await expect.poll(() => service.call('ListChanges'), { timeout: 90_000, interval: 1000 }).toMatch(/^.* put back: /);
    expect([await factsOfSite(), await site()]).toEqual([before, 'second']);
  }, 200_000);

  test('after a restart, UndoChange restores the first edit with its owner, mode and ACL', async () => {
    await must('systemctl stop sysgate-worker-admin.service; systemctl restart sysgate');
    const { shown, text } = await approved('UndoChange', { id: idIn(firstEdit) });
    expect([shown, text]).toEqual([expect.stringMatching(/\+server .*"first"/), expect.stringContaining('Undid')]);
    expect([await factsOfSite(), await site()]).toEqual([original, 'first']);
  }, 200_000);

  test.each([
    ['/etc/ssh/sshd_config', 'MaxAuthTries 4', 'Nonsense yes', 'sshd -T | grep "maxauthtries 4"'],
    ['/etc/nftables.conf', 'table inet added {}', 'tabel', 'nft list table inet added'],
    [
      '/etc/systemd/system/added.service',
      '[Service]\nExecStart=/bin/true',
      'Tpye=simple',
      'systemctl start added.service',
    ],
    [
      '/etc/systemd/system/nginx.service.d/added.conf',
      '[Service]\nNice=3',
      'Nice=much',
      'systemctl show nginx | grep ^Nice=3',
    ],
  ])(
    'the root of %s applies a good edit and puts back a bad one',
    async (path, good, bad, isInForce) => {
      expect((await append(path, good)).text).toContain('Passed: check, apply');
      await must(isInForce);
      expect((await append(path, bad)).text).toContain('put back, because check failed');
      expect(await must(['cat', path])).not.toContain(bad);
    },
    200_000,
  );

  test("a declared tool's preview cannot write in its worker, and its change is undone", async () => {
    const made = await approved('Deploy', {});
    expect([made.shown, await must('ls /srv/app')]).toEqual([
      expect.stringContaining('Permission denied'),
      'release\n',
    ]);
    await approved('UndoChange', { id: idIn(made) });
    expect(await must('ls /srv/app')).toBe('');
  }, 200_000);

  test("a root worker's preview sees what other processes hold open, and cannot write", async () => {
    expect(await must('sysgate tool Repair --dry-run')).toMatch(/Preview:\n {2}\/.*\n {2}touch: .*Read-only/);
  }, 200_000);

  test("root previews a call, and lists and undoes a model's change, with no role for that", async () => {
    expect(await must('sysgate tool Deploy --dry-run')).toContain('Permission denied');
    const id = idIn(await approved('Deploy', {}));
    expect(await must('sysgate history --changes')).toMatch(new RegExp(`${id}.*Deploy +made`));
    const undoing = machine.exec(`sysgate undo ${id}`);
    const waiting = () => must('sysgate approvals');
    await expect.poll(waiting, { timeout: 120_000, interval: 1000 }).toContain('Caller: root');
    const [, taskID] = /^Task (\w+)/.exec(await waiting());
    expect((await machine.exec(`sysgate approve ${taskID}`)).stderr).toContain('needs a second person');
    await must(`runuser -u sysgate -- sysgate approve ${taskID}`);
    expect([await undoing, await must('ls /srv/app')]).toMatchObject([
      { stdout: expect.stringContaining('Undid') },
      '',
    ]);
    expect(await must('find /var/lib/sysgate /var/log/sysgate ! -user sysgate')).toBe('');
  }, 300_000);

  test("root's undo is answered on the web where that is the only channel", async () => {
    const id = idIn(await approved('Deploy', {}));
    expect(await must('sysgate tool ListChanges')).toMatch(new RegExp(`^${id} .* made: Deploy`));
    await service.edit((spec) => {
      spec.approvals.via = ['web'];
      spec.auth.proxy.users = { lead: ['lead'] };
      spec.roles.lead = { approve: ['*'] };
    });
    await must('systemctl reload sysgate');
    const undoing = machine.exec(`sysgate undo ${id}`);
    const asLead = (words) => must(`SUDO_USER=lead sysgate ${words} --server unix:/run/sysgate/mcp.sock`);
    await expect.poll(() => asLead('approvals'), { timeout: 120_000, interval: 1000 }).toContain('Caller: root');
    const [, taskID] = /^Task (\w+)/.exec(await asLead('approvals'));
    expect((await machine.exec(`runuser -u sysgate -- sysgate approve ${taskID}`)).stderr).toContain(
      'only in the console',
    );
    await asLead(`approve ${taskID}`);
    expect([(await undoing).stdout, await must('ls /srv/app')]).toEqual([expect.stringContaining('Undid'), '']);
  }, 300_000);

  test('on a host, an edit that locks the gateway out takes itself back', async () => {
    await must(TRUST);
    await service.edit((spec) => {
      spec.approvals.via = ['cli'];
      spec.hosts = { box: { address: '127.0.0.1' } };
      spec.ssh = { configFile: 'ssh/config', silenceSeconds: 15 };
      spec.roles.operator.hosts = ['*'];
      spec.builtins.files = { ...spec.builtins.files, hosts: ['box'], profile: undefined };
    });
    await must('sysgate install');
    for (const [path, content] of [
      ['/etc/ssh/sshd_config', 'DenyUsers root'],
      [
        '/etc/nftables.conf',
        'table inet out { chain input { type filter hook input priority 0; tcp dport 22 drop; }; }',
      ],
    ]) {
      await expect.poll(() => machine.exec('sysgate hosts'), { interval: 2000 }).toMatchObject({ stdout: 'box  ok\n' });
      const { text } = await append(path, content);
      expect(text).toContain('The change took itself back, because it locked the gateway out');
      expect(await must(['cat', path])).not.toContain(content);
    }
    expect(await must('sysgate hosts')).toBe('box  ok\n');
  }, 400_000);

  test('so does an undo that locks it out', async () => {
    const file_path = '/etc/ssh/sshd_config';
    // sshd has not read this line yet.
    await must(`echo 'DenyUsers root' >> ${file_path}`);
    const edit = { file_path, operation: 'replace', old_text: 'DenyUsers root', replacement: 'DenyUsers guest' };
    const repair = await approved('file_edit', edit);
    expect(repair.text).toContain('To undo: UndoChange');
    const { text } = await approved('UndoChange', { id: idIn(repair) });
    expect(text).toContain('locked the gateway out');
    expect(await must(['tail', '-n', '1', file_path])).toBe('DenyUsers guest\n');
    expect(await must('sysgate hosts')).toBe('box  ok\n');
  }, 400_000);
});
