import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runCli, runProgram } from '../../helpers/cli.ts';
import { configFile, tempFolder } from '../../helpers/files.ts';
import { isRunning } from '../../helpers/processes.ts';
import { taskIdIn, UNTIL_GO } from '../../helpers/tasks.ts';
import { readSettings, startMcphost } from './mcphost.ts';
import { DOCUMENTED_ORIGIN, GREET, serveWithToken, userEnvironment } from './rig.ts';

const START = {
  async remote(spec) {
    const { url, token } = await serveWithToken(spec);
    return startMcphost('mcphost.yaml', { SYSGATE_URL: url, SYSGATE_TOKEN: token });
  },
  stdio: (spec) => startMcphost('mcphost-stdio.yaml', { ...userEnvironment(), SYSGATE_CONFIG: configFile(spec) }),
};

function job(workingDir) {
  const tool = (name, description, command, more = {}) => ({ name, description, command, workingDir, ...more });
  return {
    stateDir: join(workingDir, 'state'),
    promoteAfterSeconds: 1,
    tools: [
      GREET,
      tool('Backup', 'Back up the disk.', `${UNTIL_GO}; echo backed up`, { timeoutSeconds: 90 }),
      tool('Report', 'Print the long report.', 'seq 50000; echo ERROR in the middle; seq 50000'),
      tool('Clean', 'Remove old files.', 'touch cleaned; echo all clean', { confirm: true }),
    ],
  };
}

describe.each(Object.keys(START))('over %s', (kind) => {
  test.each([false, true])('a job runs to its end, with deferLoading %s', async (deferLoading) => {
    const folder = tempFolder();
    const host = await START[kind]({ ...job(folder), deferLoading });
    const call = async (name, args = {}) => {
      const route = deferLoading ? ['linux_system_tool_call', { name, arguments: args }] : [name, args];
      return (await host.call(`sysgate__${route[0]}`, route[1])).text;
    };
    const outcome = (taskID) => call('TaskStatus', { taskID, waitSeconds: 30 });

    if (deferLoading) {
      const found = await host.call('sysgate__linux_system_tool_search', { query: 'back up my disk' });
      expect(found.text).toMatch(/^Backup: /);
    }
    await expect.poll(() => call('Greet', { who: 'Ada' })).toBe('Hello, Ada');

    const started = await call('Backup');
    expect(started).toMatch(/^Status: running/);
    const firstServer = host.serverPid();
    await host.reconnect();
    if (kind === 'stdio') await expect.poll(() => isRunning(firstServer)).toBe(false);
    expect(await call('ListPendingTasks')).toContain(taskIdIn(started));
    writeFileSync(join(folder, 'go'), '');
    expect(await outcome(taskIdIn(started))).toMatch(/^Status: completed.*backed up/s);

    const first = await call('Report');
    const report = first.startsWith('Status:') ? await outcome(taskIdIn(first)) : first;
    expect(report).not.toContain('ERROR');
    const [, id] = /ReadOutput with id "(\w+)"/.exec(report);
    expect(await call('ReadOutput', { id, pattern: '(?i)error' })).toContain('ERROR in the middle');

    const waiting = await call('Clean');
    expect(waiting).toContain("needs a person's approval");
    expect(existsSync(join(folder, 'cleaned'))).toBe(false);
    const [, command] = /`(sysgate approve .*?)`/.exec(waiting);
    expect(await runProgram('bash', ['-c', command], { env: userEnvironment() })).toMatchObject({ code: 0 });
    expect(await outcome(taskIdIn(waiting))).toMatch(/^Status: completed.*all clean/s);
  });
});

test('a limit reaches the model in words, and the server enforces it', async () => {
  const host = await START.stdio({ tools: [GREET] });
  expect(host.schemas.sysgate__Greet.properties.who.description).toContain('40');
  expect(await host.call('sysgate__Greet', { who: 'A'.repeat(41) })).toMatchObject({ isError: true });
});

test('the health check before each call does not count against the rate limit', async () => {
  const host = await START.remote({ tools: [GREET], limits: { callsPerMinute: 3 } });
  const greet = () => host.call('sysgate__Greet', { who: 'Ada' }).catch((error) => ({ text: error.message }));
  for (let turn = 0; turn < 3; turn++) expect((await greet()).text).toBe('Hello, Ada');
  expect((await greet()).text).toMatch(/minute/);
});

test('the remote config needs a token, and the right one', async () => {
  expect(() => readSettings('mcphost.yaml', {})).toThrow('SYSGATE_TOKEN is not set');
  expect(readSettings('mcphost.yaml', { SYSGATE_TOKEN: 'x' }).mcpServers.sysgate.url).toBe(`${DOCUMENTED_ORIGIN}/mcp`);
  const { url } = await serveWithToken({ tools: [GREET] });
  await expect(startMcphost('mcphost.yaml', { SYSGATE_URL: url, SYSGATE_TOKEN: 'wrong' })).rejects.toMatchObject({
    code: 401,
  });
});

test('an exit over HTTP leaves one refusal in the history', async () => {
  const { url, token, config } = await serveWithToken({ stateDir: tempFolder(), tools: [GREET] });
  const host = await startMcphost('mcphost.yaml', { SYSGATE_URL: url, SYSGATE_TOKEN: token });
  expect((await host.exit()).status).toBe(401);
  const history = async () => JSON.parse((await runCli(['history', '--json', '--config', config])).stdout).calls;
  await expect.poll(history).toMatchObject([{ kind: 'auth', outcome: 'refused' }]);
});

test.each(['mcphost-stdio.yaml', 'kit.yaml'])("%s fits Ollama's default context", async (name) => {
  const host = await startMcphost(name, userEnvironment());
  // A token is about 3.5 bytes, so this leaves half of the 4,096 for results.
  expect(Buffer.byteLength(host.systemPrompt + host.toolList)).toBeLessThan(7200);
  expect(host.schemas).toHaveProperty('sysgate__Triage');

  const long = await host.call('sysgate__ReadSystemFile', { path: '/etc/login.defs' });
  expect(long).toMatchObject({ isError: false, seen: expect.stringMatching(/^\{.*"text":.*ReadOutput/) });
  expect(Buffer.byteLength(long.seen)).toBeLessThan(2500);
});

test('tool search finds the troubleshooting tools by plain words, within a small result', async () => {
  const host = await START.stdio({ deferLoading: true, limits: { maxOutputBytes: 2000 }, packs: ['troubleshoot'] });
  const search = (query) => host.call('sysgate__linux_system_tool_search', { query });
  expect((await search('disk space')).text).toMatch(/^LargestFiles: /);
  for (const query of ['why is it slow', 'memory', 'high load']) {
    expect((await search(query)).text).toMatch(/^Triage: /m);
  }
  const found = await search('read a log file');
  expect(found.text).toMatch(/^ReadSystemFile: /m);
  expect(found.text).not.toContain('bytes cut');
  expect(Buffer.byteLength(found.seen)).toBeLessThan(2500);
});
