import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { parse } from 'yaml';
import { runCli } from '../helpers/cli.ts';
import { configFile, projectRoot, tempFolder } from '../helpers/files.ts';
import { caller, openGateway, toolWith } from '../helpers/gateway.ts';
import { textIn } from '../helpers/live-folder.ts';
import { UNTIL_GO } from '../helpers/tasks.ts';

const TOKEN = 'Zq7-orders';
const FROM_FILE = [{ secrets: { KEY: { file: 'key' } } }, { key: `${TOKEN}\n` }];

/** An API on loopback, which records what it is sent. */
async function api() {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({ authorization: request.headers.authorization, body: (await request.toArray()).join('') });
    response.end('refunded');
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  return { requests, address: `127.0.0.1:${server.address().port}` };
}

function setVariable(name, value) {
  vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

test("the manual's call sends the token, and curl's arguments do not hold it", async () => {
  const { requests, address } = await api();
  const [, example] = /```yaml\n(.*?)```/s.exec(readFileSync(join(projectRoot, 'docs/secrets.md'), 'utf8'));
  const { spec } = parse(example.replace('127.0.0.1:9300', address));
  const spy = tempFolder({ curl: '#!/bin/sh\necho "$@" >"$0.arguments"\nexec /usr/bin/curl "$@"\n' });
  spec.tools[0].env = { PATH: `${spy}:/usr/bin:/bin` };
  const { call } = await openGateway(configFile(spec, { 'orders.token': `${TOKEN}\n` }));
  expect((await call('Refund', { cents: 100, reason: 'a "b"' })).text).toBe('refunded');
  expect(requests).toEqual([{ authorization: `Bearer ${TOKEN}`, body: '{"cents": 100, "reason": "a \\"b\\""}' }]);
  expect(readFileSync(join(spy, 'curl.arguments'), 'utf8')).toMatch(/^-fsS -H @\/dev\/fd\/\d+ -H Content/);
});

test.each([
  ['env', { env: { API_TOKEN: 'Zq1-in-env' } }],
  ['envVars', { envVars: ['API_TOKEN'] }],
  ['secrets', { secrets: ['API_TOKEN'] }],
])('curl -v and set -x show no token from %s', async (key, tool) => {
  setVariable('API_TOKEN', `Zq2-in-${key}`);
  const { requests, address } = await api();
  const command = `set -x\ncurl -sv -H "Authorization: Bearer $API_TOKEN" ${address}\ncurl -sv -u "ann:$API_TOKEN" ${address}`;
  const call = await toolWith(
    { ...tool, command },
    key === 'secrets' ? { secrets: { API_TOKEN: { env: 'API_TOKEN' } } } : {},
  );
  const { text } = await call({});
  expect(requests[0].authorization).toMatch(/^Bearer Zq/);
  expect(text).toContain('> Authorization: Bearer [secret]');
  expect(text).not.toContain('Zq');
  expect(text).not.toContain(requests[1].authorization.slice(-12));
});

test.each(["it's-Zq", 'Zq "a" $b\\', 'Zq\tone\nZq two', "Zq'é\x01"])(
  'bash does not give away %j by quoting it',
  async (value) => {
    const command = 'set -x\nv={{value}}\n: "a $v"\ndeclare -p v\nprintf "%q\\n" "$v"\nLC_ALL=C\n: "$v"';
    const call = await toolWith({ command, parameters: [{ name: 'value', secret: true }] });
    const { text } = await call({ value });
    expect(text).toContain('[secret]');
    expect(text).not.toContain('Zq');
  },
);

test('only a tool that names a secret gets it, and no other shows it', async () => {
  const [spec, files] = FROM_FILE;
  const tools = [
    { name: 'Named', secrets: ['KEY'], command: 'echo "${#KEY}"' },
    { name: 'Other', command: 'echo "${#KEY}"; cat key', workingDir: '.' },
  ];
  const resources = [{ uri: 'a://b', contentFile: 'copy' }];
  const config = configFile({ ...spec, tools, resources, tmpDir: 's' }, { ...files, copy: TOKEN, 's/copy': TOKEN });
  const { call, read, gateway } = await openGateway(config);
  expect((await call('Named', {})).text).toBe(String(TOKEN.length));
  expect((await call('Other', {})).text).toBe('0\n[secret]');
  expect((await call('ReadFile', { path: 'copy' })).text).toBe('[secret]');
  expect((await read('a://b')).text).toBe('[secret]');
  expect(await gateway.previewTool('Named', {}, caller)).toContain("KEY='[secret]'");

  writeFileSync(join(dirname(config), 'key'), 'Zq-the-next-one');
  expect((await call('Named', {})).text).toBe('15');
});

test("a task's files, the history and the log hold no secret", async () => {
  const [spec, files] = FROM_FILE;
  const command = 'set -x\n: "$KEY" "$DB_URL" {{note}}';
  const tools = [
    {
      name: 'T',
      async: true,
      secrets: ['KEY'],
      env: { DB_URL: 'pg://app:Zq-in-url@db' },
      command,
      parameters: ['note'],
    },
  ];
  const config = configFile(
    { ...spec, tools, stateDir: 'state', audit: { file: 'state/audit.jsonl', outputBytes: 1000 } },
    files,
  );
  const { stdout, stderr } = await runCli(['tool', '--config', config, '--verbose', 'T', '--note', TOKEN]);
  expect(stdout).toContain('[secret] pg://app:[secret]@db [secret]');
  const stored = textIn(join(dirname(config), 'state'));
  expect(stored).toContain('pg://app:[secret]@db');
  expect(stdout + stderr + stored).not.toContain('Zq');
});

test('a task that has detached masks the secrets of other tools too', async () => {
  const [spec, files] = FROM_FILE;
  const tools = [{ name: 'T', async: true, workingDir: '.', command: `${UNTIL_GO}; cat key` }];
  const config = configFile({ ...spec, tools, stateDir: 'state' }, files);
  const { call } = await openGateway(config);
  await call('T', {});
  writeFileSync(join(dirname(config), 'go'), '');
  const stored = () => textIn(join(dirname(config), 'state'));
  await expect.poll(stored).toMatch(/\[secret\]|Zq/);
  expect(stored()).not.toContain('Zq');
});

test('a password that is an ordinary word is masked in its own tool alone, and other values nowhere', async () => {
  const env = { PGPASSWORD: 'postgres', PGPASSFILE: '/etc/pgpass', TOKEN_TTL: '3600' };
  const tools = [
    { name: 'Own', env, command: 'echo "$PGPASSWORD $PGPASSFILE $TOKEN_TTL"' },
    { name: 'Other', command: 'echo postgres' },
  ];
  const { call, gateway } = await openGateway(configFile({ tools }));
  expect((await call('Own', {})).text).toBe('[secret] /etc/pgpass 3600');
  expect((await call('Other', {})).text).toBe('postgres');
  expect(await gateway.previewTool('Own', {}, caller)).not.toContain('postgres');
});

test('mask: true applies the rules, also to a last line with no end', async () => {
  const call = await toolWith({ mask: true, command: 'printf "password: |\\n  a b\\n--token"; printf " abc"' });
  expect((await call({})).text).toBe('password: |\n  [secret]\n--token [secret]');
});

test('a credential is read from the folder that systemd names', async () => {
  const config = configFile({
    secrets: { KEY: { credential: 'key' } },
    tools: [{ name: 'T', secrets: ['KEY'], command: 'echo "${#KEY} $KEY"' }],
  });
  const env = { CREDENTIALS_DIRECTORY: tempFolder({ key: TOKEN }) };
  expect((await runCli(['tool', '--config', config, 'T'], { env })).stdout).toBe('10 [secret]\n');
});

test.each([
  [{ KEY: { file: 'absent' } }, /secret "KEY" cannot be used: .*absent does not exist/],
  [{ KEY: { file: 'empty' } }, /it is empty/],
  [{ KEY: { env: 'NOT_SET' } }, /the variable NOT_SET is not set/],
  [{ KEY: { credential: 'key' } }, /LoadCredential=key:FILE/],
  [{ KEY: { env: 'HOME', file: 'empty' } }, /exactly one of file, env, credential/],
  [{ KEYS: { env: 'PATH' } }, /names the secret KEY, which is not under "secrets". Did you mean "KEYS"/],
])('%j is a load error', async (secrets, message) => {
  const config = configFile({ secrets, tools: [{ name: 'T', secrets: ['KEY'], command: 'true' }] }, { empty: '\n' });
  await expect(openGateway(config)).rejects.toThrow(message);
});

test('doctor names a variable of envVars that is not set', async () => {
  const config = configFile({ tools: [{ name: 'T', envVars: ['PATH', 'API_TOKEN'], command: 'true' }] });
  const { code, stdout } = await runCli(['doctor', '--config', config]);
  expect([code, stdout]).toEqual([1, expect.stringContaining('API_TOKEN is in the envVars of T, but is not set')]);
  expect(stdout).not.toContain('PATH is in');
});

describe('a secret in a file that a model may edit', () => {
  const TEXT = `a=${TOKEN};\nb=1\n`;

  async function served(text = TEXT) {
    const folder = tempFolder({ f: text });
    const spec = { ...FROM_FILE[0], tmpDir: folder, builtins: { files: { roots: [folder] } } };
    const { call } = await openGateway(configFile(spec, FROM_FILE[1]));
    return { call, saved: () => readFileSync(join(folder, 'f'), 'utf8') };
  }

  test.each([
    ['ReplaceInFile', { path: 'f', replaceAll: true }],
    ['file_edit', { file_path: 'f', operation: 'replace_all' }],
  ])('can be neither guessed nor taken apart by %s, and outlives an edit', async (tool, args) => {
    const { call, saved } = await served();
    const edit = async (pattern, replacement) => (await call(tool, { ...args, pattern, replacement })).text;
    expect(await edit('a=Z', '$0')).toBe(await edit('a=Y', '$0'));
    await edit('(.)', '$1 ');
    expect(saved()).toBe(`a = ${TOKEN} ; \nb = 1 \n`);
    await edit('a = .*', 'a = new');
    expect(saved()).toBe('a = new\nb = 1 \n');
  });

  test('is not shown in part where a page or a long line is cut', async () => {
    const { call } = await served(`${'.'.repeat(1995)}${TOKEN}${'.'.repeat(20)}\n`);
    expect((await call('ReadFile', { path: 'f', offset: 1996 })).text).toMatch(/^\[secret\]\.{20}\n/);
    expect((await call('file_edit', { file_path: 'f', operation: 'view' })).text).not.toContain('Zq7');
  });
});
