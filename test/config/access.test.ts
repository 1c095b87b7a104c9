import { expect, test } from 'vitest';
import { faults, sound } from './helpers.ts';

const token = { name: 'ci', sha256: 'a'.repeat(64) };
const tokens = (...list) => ({ auth: { tokens: list } });

test.each([
  ['spec:\n  auth:\n', 'has no value'],
  ['spec:\n  roles:\n', 'has no value'],
  ['spec:\n  auth: false\n', 'write "none"'],
  ['spec:\n  auth:\n    jwt:\n', 'needs "issuer"'],
  [{ auth: {} }, 'needs tokens, jwt or proxy'],
  [tokens({ ...token, roles: ['viewer'] }), 'there is no role "viewer"'],
  [{ ...tokens({ ...token, roles: ['veiwer'] }), roles: { viewer: {} } }, '"viewer"?'],
  [{ auth: { proxy: { userHeader: 'X-User', roles: ['toString'] } }, roles: {} }, 'there is no role'],
  [tokens({ name: 'ci' }), 'exactly one of'],
  [tokens({ ...token, tokenEnv: 'T' }), 'exactly one of'],
  [tokens({ name: 'ci', token: 'x' }), 'never written here'],
  [tokens(token, { ...token, name: 'other' }), 'same secret'],
  [tokens(token, { ...token, sha256: 'b'.repeat(64) }), 'same name'],
  [{ auth: { jwt: { issuer: 'http://id.example.test', audience: 'a' } } }, 'must be an https URL'],
  [{ http: { trustedProxies: ['10.0.0.0/33'] } }, 'is no address'],
  [{ http: { trustedProxies: ['localhost'] } }, 'is no address'],
])('access fault %# is reported', (spec, message) => {
  expect(faults(spec).join('\n')).toContain(message);
});

test('empty tokens and roles let no one in', () => {
  expect(sound('spec:\n  auth:\n    tokens:\n  roles: {}\n')).toMatchObject({ auth: { tokens: [] }, roles: {} });
});

test.each([
  ['short\n', 'fewer than 16'],
  ['two words that are long enough', 'not one word'],
  ['x'.repeat(5000), 'at most 4096'],
])('token file %# gives no token', (content, message) => {
  const [entry] = sound(tokens({ name: 'ci', tokenFile: 't' }), { t: content }).auth.tokens;
  expect([entry.sha256, entry.fault]).toEqual([undefined, expect.stringContaining(message)]);
});
