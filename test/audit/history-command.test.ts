import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { runCli } from '../helpers/cli.ts';
import { configFile } from '../helpers/files.ts';

/** As the first release wrote them: with no `call`, `command` or `approver`. */
const OLD_LINES = `\
{"time":"2025-12-01T09:30:00.000Z","caller":"token:ci","roles":["operator"],"kind":"tool","name":"Deploy","arguments":{"tag":"v2","key":"[secret]"},"outcome":"started","task":"aaaaaaaaaaaa","durationMs":3}
{"time":"2025-12-01T09:30:08.000Z","caller":"token:ci","roles":["operator"],"kind":"tool","name":"Deploy","arguments":{"tag":"v2","key":"[secret]"},"approval":{"verdict":"approved","channel":"cli"},"exitCode":3,"task":"aaaaaaaaaaaa","outcome":"error","durationMs":8120}
{"time":"2025-12-02T10:00:00.000Z","caller":"proxy:ops","roles":[],"kind":"tool","name":"Note","arguments":{"text":"\\u001b[2J\\u202e\\nforged"},"outcome":"ok","durationMs":4}
`;

const tools = [{ name: 'Echo', description: 'd', command: 'echo {{host}} {{since}}', parameters: ['host', 'since'] }];
const site = () => configFile({ audit: { file: 'audit.jsonl' }, tools }, { 'audit.jsonl.2.gz': gzipSync(OLD_LINES) });
const history = (config, ...args) => runCli(['history', '--config', config, ...args], { env: { TZ: 'Asia/Tokyo' } });

test('lists old and new calls, one row each, and shows one in full', async () => {
  const config = site();
  // The flags of `history` are not taken from a tool.
  expect((await runCli(['tool', 'Echo', '--config', config, '--host', 'a', '--since', 'b'])).stdout).toBe('a b\n');

  const rows = (await history(config)).stdout.trimEnd().split('\n');
  expect(rows).toEqual([
    expect.stringMatching(/^TIME +ID +CALLER +TOOL +OUTCOME/),
    expect.stringMatching(/Echo +ok +- +change +echo/),
    expect.stringMatching(/^2025-12-02 19:00:00 .*proxy:ops +Note +ok .*text = "\\u001b\[2J\\u202e\\nforged"$/),
    expect.stringMatching(/^2025-12-01 18:30:08 +aaaaaaaaaaaa +token:ci +Deploy +error/),
  ]);

  expect((await history(config, 'aaaaaaaaaaaa')).stdout).toBe(`\
Deploy, call aaaaaaaaaaaa
Time: 2025-12-01 18:30:08
Caller: token:ci (operator)
Approval: approved (cli)
Outcome: error
Exit code: 3
Duration: 8.1 s
Arguments:
  tag = "v2"
  key = "[secret]"
`);
  const { stdout } = await history(config, rows[2].split(/ +/)[2], '--json');
  expect(JSON.parse(stdout).arguments.text).toBe('\u001b[2J\u202e\nforged');
  expect(stdout).not.toContain('\u202e');
});

test('filters by a local day, a bare name and an outcome, and says when there is more', async () => {
  const config = site();
  const names = async (...args) =>
    JSON.parse((await history(config, '--json', ...args)).stdout).calls.map(({ name }) => name);
  expect(await names('--since', '2025-12-01 18:31', '--until', '2025-12-03')).toEqual(['Note']);
  expect(await names('--caller', 'ci', '--outcome', 'error')).toEqual(['Deploy']);

  const [, cursor] = /--after (\S+),/.exec((await history(config, '--limit', '1')).stderr);
  expect(await names('--after', cursor)).toEqual(['Deploy']);
});

test("one call shows a refusal's message in its own lines, and what an outcome that is not known means", async () => {
  const call = { time: '2025-12-01T09:30:00.000Z', kind: 'tool', name: 'Up', changes: true };
  const lines = [
    { ...call, call: 'aaaaaaaaaaaa', outcome: 'refused', reason: 'cannot_run', message: 'No.\nOutcome: ok' },
    { ...call, call: 'bbbbbbbbbbbb', outcome: 'unknown' },
  ];
  const text = lines.map((line) => `${JSON.stringify(line)}\n`).join('');
  const config = configFile({ audit: { file: 'audit.jsonl' } }, { 'audit.jsonl': text });
  expect((await history(config, 'aaaaaaaaaaaa')).stdout).toContain('Message:\n  No.\n  Outcome: ok\n');
  expect((await history(config, 'bbbbbbbbbbbb')).stdout).toMatch(/Outcome: unknown: .*may have been done/);
});

test('names the cause and the fix of a mistake', async () => {
  const config = site();
  const [time, id, empty] = await Promise.all([
    history(config, '--since', 'last week'),
    history(config, 'bbbbbbbbbbbb'),
    history(configFile({ stateDir: 'state' })),
  ]);
  expect(time).toMatchObject({ code: 2, stderr: expect.stringContaining('--since cannot be "last week". Write') });
  expect(id).toMatchObject({ code: 3, stderr: expect.stringContaining('no call "bbbbbbbbbbbb"') });
  expect(empty).toMatchObject({ code: 0, stdout: 'No call matches.\n' });
});

test('a list for one host says how each call ended there', async () => {
  const hosts = [
    { name: 'web1', outcome: 'ok', exitCode: 0 },
    { name: 'web2', outcome: 'unreachable' },
  ];
  const line = { time: '2025-12-01T09:30:00.000Z', kind: 'tool', name: 'Up', command: 'uptime', outcome: 'ok', hosts };
  const config = configFile({ audit: { file: 'audit.jsonl' } }, { 'audit.jsonl': `${JSON.stringify(line)}\n` });
  expect((await history(config, '--host', 'web2')).stdout).toMatch(/Up +ok +- +\[web2: unreachable\] uptime\n$/);
  expect((await history(config)).stdout).toMatch(/Up +ok +- +uptime\n$/);
});

test('the list says why a call was refused, and a call that still runs has no duration', async () => {
  const call = { time: '2025-12-01T09:30:00.000Z', kind: 'tool', name: 'Up', arguments: { n: 'x' }, durationMs: 3 };
  const lines = [
    { ...call, call: 'aaaaaaaaaaaa', outcome: 'refused', reason: 'invalid_arguments' },
    { ...call, call: 'bbbbbbbbbbbb', outcome: 'started' },
  ];
  const audit = lines.map((line) => `${JSON.stringify(line)}\n`).join('');
  const config = configFile({ audit: { file: 'audit.jsonl' } }, { 'audit.jsonl': audit });
  expect((await history(config)).stdout).toMatch(/Up +refused .*\[invalid_arguments\] n = "x"\n/);
  expect((await history(config, 'bbbbbbbbbbbb')).stdout).toContain('Outcome: started\nArguments:');
});
