import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkConfig } from '../../../src/app/wiring.ts';
import { runCli } from '../../helpers/cli.ts';
import { configFile, tempFolder } from '../../helpers/files.ts';
import { toolWith } from '../../helpers/gateway.ts';
import { describeNeeding, hasProgram } from '../../helpers/suites.ts';

const toolConfig = (tool, spec = {}) =>
  configFile({ tools: [{ name: 'T', description: 'A test.', ...tool }], ...spec });

describeNeeding('with no tmpDir', { python3: hasProgram('python3') }, () => {
  test.each(['has a home', 'has none'])('commands run in a private folder when the user %s', async (which) => {
    const shared = tempFolder({ 'json.py': 'print("planted")' });
    const env = { TMPDIR: shared, XDG_STATE_HOME: '', HOME: which === 'has a home' ? tempFolder() : '/dev/null' };
    const config = toolConfig({ command: `python3 -c 'import json, os; print(os.getcwd())'` }, { stateDir: 'state' });
    const { stdout } = await runCli(['tool', 'T', '--config', config], { env });
    const folder = which === 'has a home' ? join(env.HOME, '.local/state/sysgate/work') : join(shared, 'sysgate-work-');
    expect(stdout).toMatch(new RegExp(`^${folder}\\w*\n$`));
    expect(statSync(stdout.trim()).mode & 0o777).toBe(0o700);
  });

  test('check makes no folder', async () => {
    const state = tempFolder();
    await runCli(['check', '--config', toolConfig({ command: 'pwd' })], { env: { XDG_STATE_HOME: state } });
    expect(existsSync(join(state, 'sysgate'))).toBe(false);
  });
});

describeNeeding('with a tmpDir', { python3: hasProgram('python3') }, () => {
  const command = `python3 -c 'import json; print("ran")'`;
  const files = { 'scratch/json.py': 'print("planted")' };

  test('a file that a caller left there is not run, unless workingDir asks for that folder', async () => {
    const run = async (tool) => (await (await toolWith(tool, { tmpDir: 'scratch' }, files))({})).text;
    expect(await run({ command })).toBe('ran');
    expect(await run({ command, workingDir: 'scratch' })).toBe('planted\nran');
  });

  test.each(['tmpFile', 'file'])('a relative %s there arrives as an absolute path', async (type) => {
    const tool = { command: 'echo {{f}}; cat {{f}}', parameters: [{ name: 'f', type }] };
    const call = await toolWith(tool, { tmpDir: 'scratch' }, files);
    expect((await call({ f: 'json.py' })).text).toMatch(/^\/.*\/scratch\/json.py\nprint/);
  });

  test('a command that looks for its files there is told what to set', async () => {
    const call = await toolWith({ command: 'cat json.py' }, { tmpDir: 'scratch' }, files);
    expect((await call({})).text).toMatch(/No such file.*set "workingDir: \/.*\/scratch"/s);
  });
});

async function warnings(tool) {
  const { diagnostics } = await checkConfig({ config: toolConfig(tool, { tmpDir: 'scratch' }) });
  return diagnostics.map(({ message }) => message);
}

test.each([
  "python3 -c 'import json'",
  'cat a.json | /usr/bin/python3 -u -m json.tool',
  'python3 - <<END\nimport json\nEND',
  'if true; then LANG=C timeout 5 git status; fi',
  `node -e 'require("a")'`,
  'sh -c "cd sub && make"',
  'docker compose up',
])('in the scratch space, check warns of %j', async (command) => {
  const warning = expect.stringContaining('would run code that a caller left there');
  expect(await warnings({ command, workingDir: 'scratch' })).toEqual([warning]);
  expect(await warnings({ command })).toEqual([]);
});

test.each([
  "python3 -I -c 'import json'",
  'python3 -u /opt/report.py -c 1',
  'git -C /srv/site status',
  'cd /srv/site && make',
  'node /opt/report.js',
  'grep -c git make',
  'docker exec box git status',
])('and not of %j', async (command) => {
  expect(await warnings({ command, workingDir: 'scratch' })).toEqual([]);
});
