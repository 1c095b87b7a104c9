import { existsSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { configFile, tempFolder } from '../../helpers/files.ts';
import { openGateway } from '../../helpers/gateway.ts';
import { describeNeeding, hasProgram } from '../../helpers/suites.ts';

afterEach(() => vi.unstubAllEnvs());

const probe = {
  ...{ name: 'Probe', description: 'A test.', profile: 'jail', workingDir: '.' },
  ...{ command: 'bash -c {{script}}', parameters: [{ name: 'script', allowCode: true }] },
};

function jailConfig(jail, { tools = [], ...spec } = {}, files = {}) {
  return configFile({ profiles: { jail }, tools: [probe, ...tools], ...spec }, files);
}

/** `run` gives a script to a tool with the profile, in the config's folder. */
async function served(config) {
  const { call, read } = await openGateway(config);
  const run = async (script) => (await call('Probe', { script: `{ ${script}; } 2> /dev/null; echo end` })).text;
  return { call, read, run, path: (name) => join(dirname(config), name) };
}

describeNeeding('what bubblewrap keeps from a profile', { bubblewrap: hasProgram('bwrap') }, () => {
  test("SSH keys, the audit file's rotated copies and the config", async () => {
    const other = { name: 'Other', description: 'A test.', command: 'true', env: { PGPASSWORD: 'SECRET' } };
    const files = {
      ...{ 'home/.ssh/id_ed25519': 'SECRET', 'home/keys/own': 'SECRET', 'home/keys/web.pem': 'SECRET' },
      ...{ 'home/.ssh/config': 'Include more*', 'home/.ssh/more.conf': 'IdentityFile="~/keys/own"' },
      ...{ ssh_config: 'Host *\n  IdentityFile %d/keys/%h.pem', 'home/keys/open': 'plain' },
      ...{ 'log/audit.jsonl.1': 'SECRET', 'log/audit.jsonl-20270101': 'SECRET' },
    };
    const spec = { tools: [other], audit: { file: 'log/audit.jsonl' }, hosts: { web: {} } };
    const config = jailConfig({}, { ...spec, ssh: { configFile: 'ssh_config' } }, files);
    vi.stubEnv('HOME', join(dirname(config), 'home'));
    const { run } = await served(config);
    expect(await run('grep -rl SECRET .; cat home/.ssh/id_ed25519 home/keys/open')).toBe('plainend');
  });

  test("the backups that editors and people leave beside the config and a secret's file", async () => {
    const files = { db: 'SECRET', 'db.old': 'SECRET', 'db.sql': 'plain' };
    const config = jailConfig({}, { secrets: { DB: { file: 'db' } } }, files);
    const { run, path } = await served(config);
    for (const form of ['@~', '.@.swp', '#@#', '@.bak', '@.2027-01-31', '@.bak-20270131', '@.dpkg-old']) {
      writeFileSync(path(form.replace('@', basename(config))), 'SECRET');
    }
    expect(await run('grep -rl SECRET .; cat db.sql')).toBe('plainend');
  });

  test('~/.ssh, also where the config has no hosts, unless "write" names it', async () => {
    const read = async (jail) => {
      const config = jailConfig(jail, {}, { 'home/.ssh/key': 'key ' });
      vi.stubEnv('HOME', join(dirname(config), 'home'));
      return (await served(config)).run('cat home/.ssh/key');
    };
    expect(await read({ write: ['~'] })).toBe('end');
    expect(await read({ write: ['~/.ssh'] })).toBe('key end');
  });

  test('a hidden folder and the state folder, whose parents cannot be renamed', async () => {
    const files = { 'p/config/keys/key': 'SECRET', 'p/var/other': '' };
    const config = jailConfig({ write: ['p'], hide: ['p/config/keys'] }, { stateDir: 'p/var/state' }, files);
    const { run, path } = await served(config);
    writeFileSync(path('p/var/state/kept'), 'SECRET');
    await run('cd p; mv config conf; mv var war; mv var/state var/s; mv config/keys config/k');
    expect(await run('grep -r SECRET .; touch p/config/new; ls p; ls p/config')).toBe('config\nvar\nkeys\nnew\nend');
  });

  test('a hidden file or a rotated audit file that is replaced, or first made, while a command runs', async () => {
    const files = { 'conf/old': 'SECRET', 'conf/open': 'plain', 'flags/other': '', 'log/audit': 'SECRET' };
    const { run, path } = await served(
      jailConfig({ hide: ['conf/old', 'conf/new/key'], write: ['flags'] }, { audit: { file: 'log/audit' } }, files),
    );
    const running = run('touch flags/up; until [[ -e flags/go ]]; do sleep 0.05; done; cat conf/* conf/new/* log/*');
    await expect.poll(() => existsSync(path('flags/up'))).toBe(true);
    renameSync(join(tempFolder({ old: 'SECRET' }), 'old'), path('conf/old'));
    renameSync(tempFolder({ key: 'SECRET' }), path('conf/new'));
    writeFileSync(path('log/audit.1'), 'SECRET');
    writeFileSync(path('flags/go'), '');
    expect(await running).toBe('plainend');
  });

  test("a config with another tool's env, when an editor replaces it while a command runs", async () => {
    const flags = tempFolder();
    const tools = [
      { name: 'Other', description: 'A test.', command: 'true', env: { PGPASSWORD: 'SECRET' } },
      { ...probe, name: 'Elsewhere', workingDir: flags },
    ];
    const config = jailConfig({ write: [flags] }, { tools });
    const script = `touch up; until [[ -e go ]]; do sleep 0.05; done; cat ${config}`;
    const running = (await served(config)).call('Elsewhere', { script });
    await expect.poll(() => existsSync(join(flags, 'up'))).toBe(true);
    renameSync(join(tempFolder({ saved: readFileSync(config) }), 'saved'), config);
    writeFileSync(join(flags, 'go'), '');
    expect((await running).text).toContain('Permission denied');
  });

  test("a secret's file in the folder that a command works in, when it is replaced while that runs", async () => {
    const files = { key: 'SECRET', open: 'plain', 'flags/other': '' };
    const { run, path } = await served(jailConfig({ write: ['flags'] }, { secrets: { KEY: { file: 'key' } } }, files));
    const running = run('touch flags/up; until [[ -e flags/go ]]; do sleep 0.05; done; cat key open');
    await expect.poll(() => existsSync(path('flags/up'))).toBe(true);
    renameSync(join(tempFolder({ key: 'RENEWED' }), 'key'), path('key'));
    writeFileSync(path('flags/go'), '');
    expect(await running).toBe('plainend');
  });

  test.each([
    ['p/config/secrets.env', /once it is replaced.*hide the folder \S+\/p\/config instead/],
    ['p/later', /once it is made.*create it as a folder/],
    ['p/link', /could replace the link.*hide \S+\/p\/config instead/],
  ])('hiding %s in a writable folder is refused, with what to hide instead', async (hide, message) => {
    const config = jailConfig({ write: ['p'], hide: [hide] }, {}, { 'p/config/secrets.env': 'SECRET' });
    symlinkSync('config', join(dirname(config), 'p/link'));
    await expect(served(config)).rejects.toThrow(message);
  });

  test('a call is refused once a hidden folder in a writable one is gone', async () => {
    const { run, path } = await served(jailConfig({ write: ['p'], hide: ['p/keys'] }, {}, { 'p/keys/key': '' }));
    rmSync(path('p/keys'), { recursive: true });
    expect(await run('true')).toMatch(/^Nothing was run.*cannot be kept hidden/);
  });

  test("another tool's script, the included files and the folder where commands start stay read-only", async () => {
    const tools = [
      { name: 'Free', description: 'A test.', command: './p/bin/job' },
      { name: 'Own', description: 'A test.', command: './p/bin/own', profile: 'jail' },
    ];
    const files = {
      'p/bin/job': '#!/bin/sh\necho job; ls',
      'p/bin/own': '#!/bin/sh\n',
      'p/conf.d/a.yaml': 'tools: []',
    };
    const config = jailConfig({ write: ['p'] }, { tools, include: ['p/conf.d/*.yaml'] }, files);
    vi.stubEnv('XDG_STATE_HOME', join(dirname(config), 'p/state'));
    const { run, call, path } = await served(config);
    await run('cd p; echo id >> bin/job; rm -f bin/job; mv bin sbin; echo : >> bin/own');
    await run('cd p; touch conf.d/b.yaml state/sysgate/work/json.py');
    expect((await call('Free')).text).toBe('job');
    expect(readFileSync(path('p/bin/own'), 'utf8')).toBe('#!/bin/sh\n:\n');
    expect(existsSync(path('p/conf.d/b.yaml'))).toBe(false);
  });

  test('a script that is replaced under a running command is not run, while one edited in place is', async () => {
    const tools = [
      { name: 'Free', description: 'A test.', command: './p/job' },
      { name: 'Other', description: 'A test.', command: 'echo other' },
    ];
    const resources = [{ uri: 'test://job', command: './p/job' }];
    const config = jailConfig({ write: ['p'] }, { tools, resources }, { 'p/job': '#!/bin/sh\necho old' });
    const { run, call, read, path } = await served(config);
    writeFileSync(path('p/job'), '#!/bin/sh\necho edited');
    expect((await call('Free')).text).toBe('edited');

    const running = run('cd p; touch up; until [[ -e go ]]; do sleep 0.05; done; echo "echo planted" >> job');
    await expect.poll(() => existsSync(path('p/up'))).toBe(true);
    renameSync(join(tempFolder({ job: '#!/bin/sh\n' }), 'job'), path('p/job'));
    writeFileSync(path('p/go'), '');
    await running;
    expect((await call('Free')).text).toMatch(/^Nothing was run: \S+job has been replaced.*"jail".*restart/);
    await expect(read('test://job')).rejects.toThrow('has been replaced');
    expect((await call('Other')).text).toBe('other');
    expect((await (await served(config)).call('Free')).isError).toBe(false);
  });

  test('where the profile could swap a link, a changing tool with more rights gets no path by name', async () => {
    const parameters = [{ name: 'f', type: 'file', under: ['p', 'q'] }];
    const byName = { description: 'A test.', command: ['perl', '-pe', '', '--', '{{f}}'], parameters };
    const tools = [
      { ...byName, name: 'Free' },
      { ...byName, name: 'Reads', readOnly: true },
      { ...byName, name: 'Jailed', profile: 'jail' },
      { ...byName, name: 'Redirected', command: 'perl -pe "" < {{f}}' },
    ];
    const { call, path } = await served(jailConfig({ write: ['p'] }, { tools }, { 'p/f': 'text', 'q/f': 'text' }));
    const textOf = async (name, file = 'p/f') => (await call(name, { f: path(file) })).text;
    expect(await textOf('Free')).toContain(`a tool of another profile could swap ${path('p/f')}`);
    expect(await textOf('Free', 'q/f')).toBe('text');
    for (const name of ['Reads', 'Jailed', 'Redirected']) expect(await textOf(name), name).toBe('text');
  });

  test("a profile that could make another tool's script, or swap the link to it, is refused", async () => {
    const open = tempFolder();
    symlinkSync('/bin/true', join(open, 'link'));
    const withCommand = (command) => served(jailConfig({ write: [open] }, { tools: [{ name: 'Free', command }] }));
    await expect(withCommand(`bash ${open}/job.sh`)).rejects.toThrow('it could create');
    await expect(withCommand(`${open}/link -a`)).rejects.toThrow('it could replace the link');
  });
});

describeNeeding(
  'with an inventory',
  { bubblewrap: hasProgram('bwrap'), ansible: hasProgram('ansible-inventory') },
  () => {
    test('the key that it names is hidden', async () => {
      const keys = tempFolder({ deploy: 'SECRET', open: 'plain' });
      const files = { 'hosts.ini': `web ansible_ssh_private_key_file=${keys}/deploy\n` };
      const { run } = await served(jailConfig({ write: [keys] }, { inventory: { ansible: 'hosts.ini' } }, files));
      expect(await run(`cat ${keys}/* hosts.ini`)).toBe('plainend');
    });

    test('so are the key in its own ssh config, and the variables beside its ansible.cfg', async () => {
      const keys = tempFolder({ deploy: 'SECRET', open: 'plain' });
      const project = tempFolder({
        'ansible.cfg': '[ssh_connection]\nssh_args = -F ssh.cfg\n',
        'ssh.cfg': `IdentityFile ../${basename(keys)}/deploy\n`,
        'prod/hosts': 'web\n',
        'group_vars/all.yml': 'word: SECRET\n',
      });
      const inventory = { ansible: `${project}/prod/hosts` };
      const { run } = await served(jailConfig({ write: [keys] }, { inventory }));
      expect(await run(`cat ${keys}/* ${project}/group_vars/all.yml`)).toBe('plainend');
    });
  },
);
