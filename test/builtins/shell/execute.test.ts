import { writeFileSync } from 'node:fs';
import { homedir, userInfo } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { toolset } from '../../../src/builtins/shell/index.ts';
import { runCli } from '../../helpers/cli.ts';
import { configFile, tempFolder } from '../../helpers/files.ts';
import { openGateway } from '../../helpers/gateway.ts';
import { isRunning } from '../../helpers/processes.ts';
import { connectAny } from '../../helpers/quick.ts';
import { connect } from '../../helpers/server.ts';
import { ownerPid, taskIdIn, textCalls, UNTIL_GO } from '../../helpers/tasks.ts';

async function openShell(shell = {}, spec = {}) {
  const { call } = await openGateway(configFile({ builtins: { shell }, ...spec }));
  const raw = (args) => call('shell_execute', args);
  async function run(command, args = {}) {
    const { text, isError } = await raw({ command, ...args });
    return { ...JSON.parse(text), isError };
  }
  return { call, raw, run };
}

function stubEnv(variables) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

test('gives both streams as written, the exit code and the folder', async () => {
  const { run } = await openShell();
  expect(await run(`echo 'a "b"' | sed s,a,ü, && echo c >&2`)).toEqual({
    ...{ stdout: 'ü "b"\n', stderr: 'c\n', exit_code: 0, timed_out: false },
    ...{ working_dir: homedir(), isError: false },
  });
  expect(await run('echo half; exit 3')).toMatchObject({ stdout: 'half\n', exit_code: 3, isError: true });
  expect(await run('seq 1 1000000 | head -n 1; cat')).toMatchObject({ stdout: '1\n', exit_code: 0 });
  expect(await run('--version')).toMatchObject({ stdout: '', exit_code: 127 });
});

test('a timeout ends the whole command and keeps its output', async () => {
  const { run } = await openShell();
  const result = await run('sleep 300 & echo $!; wait', { timeout: 1 });
  expect(result).toMatchObject({ exit_code: 124, timed_out: true, isError: true });
  expect(result.stdout).toMatch(/^\d+\n$/);
  await expect.poll(() => isRunning(Number(result.stdout))).toBe(false);
});

test('working_dir starts at the home folder, whose .bashrc is not read', async () => {
  const home = tempFolder({ 'a b/x': '', '.bashrc': 'echo noise' });
  stubEnv({ HOME: home });
  const { run } = await openShell();
  for (const working_dir of ['~/a b', 'a b', join(home, 'a b')]) {
    expect(await run('pwd', { working_dir })).toMatchObject({ stdout: `${home}/a b\n`, working_dir: `${home}/a b` });
  }
  expect(await run('echo $0', { shell: '/bin/sh', working_dir: '' })).toMatchObject({ stdout: '/bin/sh\n' });
});

test.each([
  [{ working_dir: '/no/such' }, 'Cannot use the working_dir "/no/such": it does not exist.'],
  [{ working_dir: '/etc/passwd' }, 'it is not a folder.'],
  [{ working_dir: 'a\0' }, 'NUL'],
  [{ shell: 'nosh' }, 'The shell "nosh" is not installed.'],
  [{ command: ' ' }, '"command" is empty.'],
  [{ command: 'a\0b' }, 'NUL'],
  [{ command: `: ${'x'.repeat(200_000)}` }, '128 KiB'],
  [{ timeout: 21 }, '"timeout" must be at most 20'],
])('refuses bad input %#', async (args, message) => {
  const { raw } = await openShell({ maxTimeoutSeconds: 20 });
  expect(await raw({ command: 'true', ...args })).toMatchObject({
    isError: true,
    text: expect.stringContaining(message),
  });
});

test("passes on the user's variables and envVars, and no others", async () => {
  stubEnv({ SHARED: 'yes', PRIVATE: 'no', LOGNAME: undefined, PATH: `/mine:${process.env.PATH}` });
  const { run } = await openShell({ envVars: ['SHARED'] });
  const { stdout } = await run('echo "$SHARED,$PRIVATE,$LOGNAME,${PATH%%:*}"');
  expect(stdout).toBe(`yes,,${userInfo().username},/mine\n`);
  const findings = await toolset.diagnose({ options: { envVars: ['SHARED', 'NOT_SET'] } });
  expect(findings.map(({ status }) => status)).toEqual(['ok', 'ok', 'optional']);
});

test.each([
  ['long output', 'seq 100000'],
  ['two streams that each fit alone', 'seq 900; seq 900 >&2'],
  ['bytes that grow when escaped', 'head -c 3000 /dev/zero'],
  ['bytes that are not UTF-8', 'head -c 100000 /dev/urandom; yes 🙂 | head -c 50000 >&2'],
])('%s stays valid JSON within the limit', async (_, command) => {
  const { raw, call } = await openShell({}, { limits: { maxOutputBytes: 4096 } });
  const { text } = await raw({ command: `echo first; ${command}; echo last` });
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(4096);
  expect(Buffer.byteLength(text)).toBeGreaterThan(4000);
  const { stdout } = JSON.parse(text);
  expect(stdout).toMatch(/^first\n.*last\n$/s);
  const [, id] = /call ReadOutput with id "(\w+)"/.exec(stdout);
  expect((await call('ReadOutput', { id, pattern: 'last$' })).text).toContain('last');
});

test('a short stderr survives a flood on stdout', async () => {
  const { run } = await openShell({}, { limits: { maxOutputBytes: 4096 } });
  expect((await run('seq 100000; echo why >&2')).stderr).toBe('why\n');
});

test('a slow command becomes a task that outlives the gateway', async () => {
  const [stateDir, folder] = [join(tempFolder(), 'state'), tempFolder()];
  const config = configFile({ builtins: { shell: {} }, stateDir, promoteAfterSeconds: 1 });
  const first = await connect('stdio-2025', config);
  const command = `echo before; ${UNTIL_GO}; echo after; exit 2`;
  const id = taskIdIn(await textCalls(first)('shell_execute', { command, working_dir: folder }));
  const keeper = ownerPid(stateDir, id);
  await first.close();
  writeFileSync(join(folder, 'go'), '');
  await expect.poll(() => isRunning(keeper), { timeout: 10_000 }).toBe(false);
  const second = await connectAny('stdio-2025', config);
  const { contents } = await second.readResource({ uri: `sysgate://tasks/${id}` });
  expect(contents[0].text).toContain(
    JSON.stringify({ stdout: 'before\nafter\n', stderr: '', exit_code: 2, timed_out: false, working_dir: folder }),
  );
});

test('a dry run shows the command and no value from envVars', async () => {
  const config = configFile({ builtins: { shell: { envVars: ['TOKEN'] } }, stateDir: join(tempFolder(), 'state') });
  const args = ['--config', config, 'tool', 'shell_execute', '--dry-run', '--command', 'echo hi'];
  const { stdout, stderr } = await runCli(args, { env: { TOKEN: 'hush' } });
  expect(stdout, stderr).toMatch(/^command: \/bin\/bash -c 'echo hi'\n.*\n {2}TOKEN=\[secret\]\n/s);
  expect(stdout).not.toContain('hush');
});
