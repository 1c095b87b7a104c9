import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startTeam } from '../console/rig.ts';
import { runCli } from '../helpers/cli.ts';

test('a caller sees only their own calls, on every route, unless a role says `history: all`', async () => {
  const { clientOf, api, remote, page } = await startTeam();
  await (await clientOf('ops')).call('Echo', { text: 'from-ops' });
  await (await clientOf('ci')).call('Echo', { text: 'from-ci' });
  const seenBy = async (name, query = '') => (await api(name, `history?${query}`)).calls.map(({ caller }) => caller);

  expect(await seenBy('lead')).toEqual(['token:ci', 'token:ops']);
  expect(await seenBy('lead', 'caller=ops')).toEqual(['token:ops']);
  expect(await seenBy('ops')).toEqual(['token:ops']);
  expect(await seenBy('ops', 'caller=token:ci')).toEqual([]);

  const [{ id }] = (await api('ci', 'history')).calls;
  expect((await remote('lead', 'history', id)).stdout).toContain('from-ci');
  expect((await remote('ops', 'history', id)).code).toBe(3);
  expect((await remote('ops', 'history', '--since', 'yesterday')).stdout).toMatch(/^TIME.*\n.*from-ops.*\n$/);
  for (const path of ['activity', `activity/${id}`]) {
    expect(await page('lead', path)).toContain('from-ci');
    expect(await page('ops', path)).not.toContain('from-ci');
  }
  expect(await page('ops', 'activity/chart')).toContain('1 call, 0 failed');
  expect(await page('lead', 'activity/chart')).toContain('2 calls, 0 failed');
});

test.each([
  [{ outputBytes: 200 }, expect.stringMatching(/^start.*\[secret\]$/s)],
  [{}, undefined],
])('with audit %j, one call is shown in full, and no secret is stored', async (audit, output) => {
  const { clientOf, api, folder } = await startTeam({ audit: { file: 'audit.jsonl', ...audit } });
  const text = `start${'x'.repeat(1000)}`;
  await (await clientOf('ops')).call('Echo', { text, key: 'hunter2' });
  const [{ id }] = (await api('ops', 'history')).calls;
  const call = await api('ops', `history/${id}`);
  expect(call).toMatchObject({
    arguments: { text, key: '[secret]' },
    exitCode: 0,
    command: expect.stringContaining(text),
  });
  expect(call.output).toEqual(output);
  expect(call.output?.length ?? 0).toBeLessThan(300);
  expect(readFileSync(join(folder, 'audit.jsonl'), 'utf8')).not.toContain('hunter2');
});

test('a wrong request gets its cause, and the exit code for it', async () => {
  const { api, origin, remote } = await startTeam();
  for (const [query, message] of [
    ['since=soon', '"since" cannot be "soon"'],
    ['outcome=fine', 'Use one of ok, error'],
    ['limit=100000', 'from 1 to 1000'],
    ['tool=a&tool=b', 'Give "tool" once'],
    ['user=ops', 'There is no parameter "user"'],
  ]) {
    expect(await api('lead', `history?${query}`)).toMatchObject({
      status: 400,
      error: { message: expect.stringContaining(message) },
    });
  }
  expect(await remote('stranger', 'history')).toMatchObject({
    code: 4,
    stderr: expect.stringContaining('--token-file'),
  });
  expect((await runCli(['history', '--server', origin, '--config', 'x.yaml'])).code).toBe(2);
});

test('a config from before the API does not open its audit file to the network', async () => {
  const { remote, origin } = await startTeam({ console: undefined, roles: undefined, auth: 'none' });
  expect(await remote('ops', 'history')).toMatchObject({ code: 4, stderr: expect.stringContaining('The API is off') });
  expect((await fetch(`${origin}/console/`)).status).toBe(404);
});
