import { once } from 'node:events';
import { chmodSync, cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { expect, inject, onTestFinished, test } from 'vitest';
import { runCli, runProgram } from '../../helpers/cli.ts';
import { configFile, tempFolder } from '../../helpers/files.ts';
import { openGateway } from '../../helpers/gateway.ts';
import { describeNeeding, hasProgram } from '../../helpers/suites.ts';

const needs = { bubblewrap: hasProgram('bwrap'), curl: hasProgram('curl'), root: process.getuid() === 0 };

const probe = { name: 'Probe', command: 'bash -c {{script}}', parameters: [{ name: 'script', allowCode: true }] };

/** A gateway whose tools have the profile "jail". `run` gives a script to one of them. */
async function jailed(jail, { tools = [], ...spec } = {}, files = {}) {
  const all = [probe, ...tools].map((tool) => ({ description: 'A test.', profile: 'jail', ...tool }));
  const path = configFile({ profiles: { jail }, tools: all, ...spec }, files);
  const gateway = await openGateway(path);
  return { ...gateway, folder: dirname(path), run: (script) => gateway.call('Probe', { script }) };
}

async function webService(...address) {
  const server = createServer((_, response) => response.end('healthy')).listen(...address);
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return server.address();
}

const isRunning = async (command) => (await runProgram('pgrep', ['-fx', command])).code === 0;

/** Runs the command line as a user who is not root, from a copy of the build that this user can read. */
function runAsNobody(spec, ...args) {
  const folder = tempFolder();
  chmodSync(folder, 0o777);
  cpSync(dirname(inject('program')), join(folder, 'dist'), {
    recursive: true,
    filter: (path) => !/\/state\b/.test(path),
  });
  writeFileSync(join(folder, 'sysgate.yaml'), JSON.stringify({ spec }));
  const become = ['--reuid=65534', '--regid=65534', '--clear-groups', '--reset-env', 'env', `HOME=${folder}`];
  return runProgram('setpriv', [...become, process.execPath, 'dist/sysgate.js', ...args, '--config', 'sysgate.yaml'], {
    cwd: folder,
  });
}

describeNeeding('profiles without an install', needs, () => {
  test("NixOS's programs in /run stay in sight, and the rest of /run does not", async () => {
    const tools = [{ name: 'Look', description: 'A test.', profile: 'jail', command: 'ls /run /run/*/bin/env' }];
    const config = configFile({ profiles: { jail: {} }, tools });
    const run = '--tmpfs /run --symlink /usr /run/current-system --ro-bind /usr /run/wrappers --dir /run/other';
    const gateway = [process.execPath, inject('program'), 'tool', '--config', config, 'Look'];
    const { stdout, stderr } = await runProgram('bwrap', ['--dev-bind', '/', '/', ...run.split(' '), ...gateway]);
    expect(stdout, stderr).toContain('/run/current-system/bin/env\n/run/wrappers/bin/env');
    expect(stdout).not.toContain('other');
  });

  test('a command writes only where its profile says, and a refusal names the key', async () => {
    const [open, closed] = [tempFolder(), tempFolder()];
    const { run, folder } = await jailed({ write: [open] });
    expect(await run(`echo made > ${open}/a && echo scratch > /tmp/b && cat /tmp/b`)).toMatchObject({
      text: 'scratch',
    });
    expect(readFileSync(join(open, 'a'), 'utf8')).toBe('made\n');
    expect((await run(`touch ${folder}/a`)).text).toMatch(/Read-only file system\n.*profile "jail".*"write"/);
    expect((await run(`touch ${closed}/a`)).text).toMatch(/No such file.*\n.*a \/tmp and a \/run of its own.*"write"/);
    expect([folder, closed].some((path) => existsSync(join(path, 'a')))).toBe(false);
  });

  test('hidden files and folders are refused, not empty, and "write" opens a folder inside one', async () => {
    const files = { 'private/key': 'secret', 'private/out/old': 'open', 'one.txt': 'secret', 'other.txt': 'plain' };
    const { run, folder } = await jailed({ hide: ['private', 'one.txt'], write: ['private/out'] }, {}, files);
    expect((await run(`cd ${folder}; cat other.txt private/out/old; touch private/out/new`)).text).toBe('plainopen');
    for (const script of ['ls private', 'cat one.txt']) {
      expect((await run(`cd ${folder}; ${script}`)).text).toMatch(/Permission denied\n.*with "hide"/);
    }
    expect(await run(`cat ${folder}/private/key`)).toMatchObject({ isError: true });
    expect(existsSync(join(folder, 'private/out/new'))).toBe(true);
  });

  test('a file in a hidden home gets the note too', async () => {
    const home = tempFolder({ key: 'x' });
    const tools = [{ name: 'Read', description: 'A test.', profile: 'jail', command: `cat ${home}/key` }];
    const config = configFile({ profiles: { jail: { hide: ['~'] } }, tools });
    const { stderr } = await runCli(['tool', 'Read', '--config', config], { env: { HOME: home } });
    expect(stderr).toContain('closes ~ with "hide"');
  });

  test('a misspelt path in "hide" gets a warning, and one that is only absent does not', async () => {
    const { logs } = await jailed({ hide: ['secrets', 'absent'] }, {}, { 'secret/key': 'x' });
    const warnings = logs.filter(({ level }) => level === 'warn').map(({ message }) => message);
    expect(warnings).toEqual([expect.stringMatching(/secrets does not exist.*Did you mean "secret"/)]);
  });

  test('a dry run names the profile, and not the folder that the sandbox replaces', async () => {
    const tools = [{ name: 'Where', description: 'A test.', profile: 'jail', command: 'pwd' }];
    const config = configFile({ profiles: { jail: {} }, tools });
    const { stdout } = await runCli(['tool', 'Where', '--dry-run', '--config', config]);
    expect(stdout).toMatch(/^profile: jail\n.*\ndirectory: the profile's private folder\n/s);
  });

  test("the gateway's own files stay closed below a folder that may be written", async () => {
    const spec = {
      stateDir: 'p/state',
      audit: { file: 'p/own/audit.jsonl' },
      auth: { tokens: [{ name: 'a', tokenFile: 'p/own/token' }] },
    };
    const files = { 'p/own/token': 'x'.repeat(40), 'p/state/other': '' };
    await expect(jailed({ write: ['p'] }, spec, files)).rejects.toThrow(
      /token cannot be kept hidden.*add \S+\/p\/own to "hide"/,
    );
    await expect(jailed({ write: ['.'] })).rejects.toThrow(/sysgate.yaml cannot be kept hidden.*move it out/);
    const { run, folder } = await jailed({ write: ['p'], hide: ['p/own'] }, spec, files);
    const attempts = 'ls state; ls own; cat ../sysgate.yaml; echo >> ../sysgate.yaml; echo fine > new';
    const { text } = await run(`cd ${folder}/p; ${attempts}`);
    expect(text.match(/Permission denied|Read-only/g)).toEqual(Array(4).fill('Permission denied'));
    expect(existsSync(join(folder, 'p/new'))).toBe(true);
  });

  test('only "network" reaches a service, and its lack is never read as an outage', async () => {
    const { port } = await webService(0, '127.0.0.1');
    const tools = [{ name: 'Health', command: `curl -s http://127.0.0.1:${port}/ || echo down` }];
    expect((await (await jailed({ network: true }, { tools })).call('Health')).text).toBe('healthy');
    const { call, logs } = await jailed({}, { tools });
    expect((await call('Health')).text).toMatch(/^down\nNote from sysgate: .*has no network.*"network: true"/);
    expect(logs).toContainEqual(
      expect.objectContaining({ level: 'warn', message: expect.stringContaining('no network') }),
    );
  });

  test("the private /tmp has a real one's mode, so that Triage finds no fault with it", async () => {
    const { run } = await jailed({});
    expect((await run('stat -c %a /tmp')).text).toBe('1777');
  });

  test('a warning points at the program, and not at a word that holds its name', async () => {
    const tools = [{ name: 'Ports', description: 'A test.', profile: 'jail', command: 'echo processes; ss -l' }];
    const config = configFile({ profiles: { jail: {} }, tools });
    const [{ place }] = JSON.parse((await runCli(['check', '--json', config])).stdout).diagnostics;
    expect(place.sourceLine.slice(place.column - 1)).toMatch(/^ss -l/);
  });

  test('a socket in /tmp is out of reach', async () => {
    const socket = await webService(join(tempFolder(), 'web.sock'));
    const script = `curl -s --unix-socket ${socket} http://localhost/`;
    expect((await (await jailed({})).run(script)).text).toContain('exit code 7');
    expect((await (await jailed({ write: [dirname(socket)] })).run(script)).text).toBe('healthy');
  });

  test('values, pipelines, stdin, variables and exit codes work as they do with no profile', async () => {
    const tools = [
      { name: 'Pipe', command: 'printf "[%s]" {{text}} | tr a b | cat', parameters: ['text'] },
      { name: 'Fails', command: 'ls /nowhere | cat' },
      { name: 'Head', command: 'yes | head -n 1' },
      { name: 'Stdin', command: 'cat', stdin: '{{text}}', parameters: ['text'] },
      { name: 'Env', command: 'printenv A IFS LD_LIBRARY_PATH', env: { A: 'a b', IFS: ':', LD_LIBRARY_PATH: '/x' } },
      { name: 'Missing', command: 'no-such-program' },
      { name: 'Killed', command: 'kill -TERM $$' },
      { name: 'Json', command: 'echo "{}"; echo noise >&2', output: 'json' },
      { name: 'Script', command: './run.sh' },
    ];
    const both = tools.flatMap((tool) => [tool, { ...tool, name: `Free${tool.name}`, profile: undefined }]);
    const { call } = await jailed({}, { tools: both }, { 'run.sh': '#!/usr/bin/perl\nprint "script"' });
    for (const { name, parameters } of tools) {
      const args = parameters ? { text: `a "$(id)" 'é'\n*` } : {};
      expect(await call(name, args), name).toEqual(await call(`Free${name}`, args));
    }
    expect((await call('Pipe', { text: 'a $(id)' })).text).toBe('[b $(id)]');
  });

  test('a timeout lets the command clean up, then ends even what left the session', async () => {
    const command = 'setsid sleep 4101 & trap "echo cleaned; exit" TERM; sleep 4102 & wait';
    const { call } = await jailed({}, { tools: [{ name: 'Slow', command, timeoutSeconds: 3 }] });
    expect((await call('Slow')).text).toMatch(/timed out after 3 s.*cleaned/s);
    await expect.poll(() => isRunning('sleep 410[12]')).toBe(false);
  });

  test('cancelling ends a command that ignores SIGTERM', async () => {
    const { call } = await jailed({});
    const cancel = new AbortController();
    const result = call('Probe', { script: "trap '' TERM; setsid sleep 4103 & wait" }, { signal: cancel.signal });
    await expect.poll(() => isRunning('sleep 4103')).toBe(true);
    cancel.abort();
    expect(await result).toMatchObject({ isError: true });
    await expect.poll(() => isRunning('sleep 4103')).toBe(false);
  });

  test('a task outlives the gateway, still confined', async () => {
    const command = 'until [[ -e go ]]; do sleep 0.05; done; touch made';
    const tools = [{ name: 'Job', command, async: true, workingDir: '.' }];
    const { call, close, folder, config } = await jailed({}, { tools, stateDir: 'state' });
    const [, taskID] = /tasks\/(\w+)/.exec((await call('Job')).text);
    await close();
    writeFileSync(join(folder, 'go'), '');
    const { text } = await (await openGateway(config.file)).call('TaskStatus', { taskID, waitSeconds: 45 });
    expect(text).toMatch(/Read-only file system.*"write"/s);
  });

  test('memoryMax and maxProcesses hold, and say so', async () => {
    const allocate = (megabytes) => `perl -e 'my $x = "x"; $x x= ${megabytes} * 2**20; print "held"'`;
    const { run } = await jailed({ memoryMax: '64M' });
    expect((await run(allocate(8))).text).toBe('held');
    expect((await run(allocate(200))).text).toMatch(/Out of memory.*"memoryMax"/s);

    const forks = `perl -e 'for (1..20) { my $p = fork // die "fork $_: $!\\n"; $p or sleep 60, exit }'`;
    const spec = {
      profiles: { jail: { maxProcesses: 5 } },
      tools: [{ name: 'Forks', profile: 'jail', command: forks }],
    };
    const { stdout, stderr } = await runAsNobody(spec, 'tool', 'Forks');
    expect(stdout + stderr).toMatch(/fork [45]: Resource temporarily unavailable.*"maxProcesses"/s);
  });

  test('resources and the shell and files toolsets keep to a profile, and "default" covers what names none', async () => {
    const root = tempFolder();
    for (const name of ['out', 'private']) mkdirSync(join(root, name));
    writeFileSync(join(root, 'private/key'), 'secret');
    const { call, read } = await openGateway(
      configFile({
        profiles: { default: { write: [join(root, 'out')], hide: [join(root, 'private')] } },
        builtins: { shell: {}, files: { roots: [root] } },
        resources: [{ uri: 'x://init', command: 'cat /proc/1/comm; ls /run | wc -l' }],
      }),
    );
    expect((await read('x://init')).text).toMatch(/^bash\n[01]$/);
    const shell = async (command) => (await call('shell_execute', { command, working_dir: '/' })).text;
    expect(await shell(`touch ${root}/out/a`)).toContain('"exit_code":0');
    expect(await shell('touch /var/tmp/sysgate-not-made')).toMatch(/Read-only.*"write"/s);
    expect(await shell('find /tmp')).toContain('has a /tmp of its own');
    const edit = async (operation, name) =>
      (
        await call('file_edit', {
          operation,
          file_path: join(root, name),
          ...(operation === 'create' && { content: 'x' }),
        })
      ).text;
    expect(await edit('create', 'out/b')).toContain('Created');
    expect(await edit('create', 'b')).toContain('does not have it in "write"');
    expect(await edit('view', 'private/key')).toContain('closes it with "hide"');
  });

  test.each([
    [{ user: 'nobody' }, /"user" adds rights.*sysgate install/],
    [{ groups: ['adm'] }, /"groups" adds rights/],
    [{ capabilities: ['CAP_NET_ADMIN'] }, /"capabilities" adds rights/],
    [{ maxProcesses: 8 }, /does not hold root to "maxProcesses"/],
  ])('%j cannot be enforced, so nothing is served', async (profile, message) => {
    await expect(jailed(profile)).rejects.toThrow(message);
  });

  test('where bubblewrap cannot work, the tool is refused with the reason', async () => {
    const made = join(tempFolder(), 'made');
    const path = configFile({
      profiles: { jail: {} },
      tools: [{ name: 'T', profile: 'jail', command: `touch ${made}` }],
    });
    const withoutNamespaces = [
      '--dev-bind',
      '/',
      '/',
      '--unshare-user',
      '--disable-userns',
      '--uid',
      '1',
      process.execPath,
    ];
    const { code, stderr } = await runProgram('bwrap', [
      ...withoutNamespaces,
      inject('program'),
      'tool',
      'T',
      '--config',
      path,
    ]);
    expect(stderr).toMatch(/profile "jail" cannot be enforced: bubblewrap fails here.*user namespaces/);
    expect([code, existsSync(made)]).toEqual([1, false]);
  });

  test('check refuses sudo in a profile, and doctor fails on a tool that would answer wrongly', async () => {
    const withCommand = (command) =>
      configFile({ profiles: { jail: {} }, tools: [{ name: 'T', profile: 'jail', command }] });
    expect((await runCli(['check', withCommand('sudo -n id')])).stderr).toMatch(
      /error: tool "T": sudo cannot gain rights.*"user"/,
    );
    expect(await runCli(['doctor', '--config', withCommand('ps ax')])).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("ps sees only the command's own processes"),
    });
  });
});
