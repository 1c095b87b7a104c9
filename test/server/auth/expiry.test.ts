import { expect, test } from 'vitest';
import { loadConfig } from '../../../src/config/load.ts';
import { configFile } from '../../helpers/files.ts';
import { open, refusal } from '../http/rig.ts';
import { as, serve, statusOf, tokenOf } from './rig.ts';

function load(expires) {
  const text = `spec:\n  auth:\n    tokens:\n      - { name: ci, sha256: ${tokenOf('ci').sha256}, expires: ${expires} }\n`;
  return loadConfig({ config: configFile(text) }, {});
}

test.each([
  ['2127-03-01', '2127-03-01T00:00:00Z'],
  ['2127-03-01T18:00+01:00', '2127-03-01T17:00:00Z'],
])('expires: %s is %s', (written, meant) => {
  const { config, diagnostics } = load(written);
  expect([config.auth.tokens[0].expiresAt, diagnostics]).toEqual([Date.parse(meant), []]);
});

test.each([
  ['2127-02-30', 'error', 'no such day'],
  ['2127-13-01', 'error', 'no such day'],
  ['01/03/2127', 'error', 'write a day such as'],
  ['2127-03-01T18:00', 'error', 'write a day such as'],
  ['~', 'error', 'has no value'],
  ['2020-01-01', 'warning', 'has expired'],
])('expires: %s draws an %s', (written, severity, message) => {
  expect(load(written).diagnostics).toMatchObject([{ severity, message: expect.stringContaining(message) }]);
});

test('a token works until it expires, which ends its streams with no reload', async () => {
  const kept = { ...tokenOf('kept'), expires: '2127-03-01' };
  const { url, reload } = await serve({ auth: { tokens: [kept] } });
  const expires = new Date(Date.now() + 8000).toISOString();
  await reload({ auth: { tokens: [kept, { ...tokenOf('ci'), expires }] } });
  const stream = await open(url, { headers: as('ci') });
  expect(stream.status).toBe(200);
  await stream.ended;
  await expect.poll(() => statusOf(url, as('ci'))).toBe(401);
  expect((await refusal(url, { headers: as('ci') })).message).toContain(`expired at ${expires}`);
  expect(await statusOf(url, as('kept'))).toBe(200);
});
