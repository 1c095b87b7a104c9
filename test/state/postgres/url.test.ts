import { expect, test } from 'vitest';
import { serversOf } from '../../../src/state/postgres/servers.ts';

test.each([
  ['postgres://sysgate:a@secret/word@db/sysgate', 'write / as %2F'],
  ['postgres://sysgate:123/secret@db/sysgate', 'write / as %2F'],
  ['postgres://sysgate:a@secret?word@db/sysgate', '? as %3F'],
  ['postgres://sysgate:secret@db/sysgate?ssl_mode=verify-full', 'ssl_mode is not supported'],
  ['postgres://sysgate:secret@db/sysgate?sslMode=verify-full', 'sslMode is not supported'],
  ['postgres://sysgate:secret@db/sysgate?sslmode=verifyfull', 'Set sslmode to one of'],
  ['postgres://sysgate:secret@db/sysgate?sslmode=', 'Set sslmode to one of'],
  ['postgres://sysgate:secret@db/sysgate?require_auth=scram-sha-256', 'require_auth is not supported'],
  ['postgres://sysgate:secret@db/sysgate?hostaddr=127.0.0.1', 'hostaddr is not supported'],
  ['postgres://sysgate:secret@db/sysgate?gssencmode=require', 'Set gssencmode to one of'],
  ['postgres://sysgate:secret@db/sysgate?target_session_attrs=standby', 'Set target_session_attrs to one of'],
  ['postgres://sysgate:secret@db/sysgate?sslrootcert=system&sslmode=require', 'needs sslmode=verify-full'],
  ['postgres://sysgate:secret@db/sysgate?sslrootcert=/no/such/file', 'sslrootcert cannot be read (ENOENT)'],
  ['postgres://sysgate:secret@/sysgate?host=a,b,c&port=1,2', 'one for each host'],
  ['postgres://sysgate:secret%@db/sysgate', 'Write % as %25'],
])('%s is refused, and not quoted', (url, advice) => {
  expect(() => serversOf(url, {})).toThrow(advice);
  expect(() => serversOf(url, {})).not.toThrow('secret');
});

test.each([
  ['postgres://sysgate:a%2Fb%3Fc+d@db/sysgate', [{ host: 'db', port: 5432, password: 'a/b?c+d', database: 'sysgate' }]],
  ['postgres://sysgate:a@b@db/sysgate', [{ host: 'db', password: 'a@b' }]],
  [
    'postgresql:///sysgate?host=/run/postgresql&user=me%40example',
    [{ host: '/run/postgresql', user: 'me@example', ssl: false }],
  ],
  [
    'postgres://sysgate@[::1]:5433,db/sysgate?application_name=a+b',
    [
      { host: '::1', port: 5433 },
      { host: 'db', port: 5432, application_name: 'a+b' },
    ],
  ],
  [
    'postgres:///sysgate?host=a,b&port=6432',
    [
      { host: 'a', port: 6432 },
      { host: 'b', port: 6432 },
    ],
  ],
])('%s is understood', (url, servers) => {
  expect(serversOf(url, {}).map(([first]) => first)).toMatchObject(servers);
});

test('a safeguard in the environment is followed or refused', () => {
  const url = 'postgres://db/sysgate';
  expect(serversOf(url, { PGCHANNELBINDING: 'require', PGSSLMODE: 'verify-full' })).toMatchObject([
    [{ needsChannelBinding: true, ssl: { rejectUnauthorized: true } }],
  ]);
  expect(() => serversOf(url, { PGREQUIREAUTH: 'scram-sha-256' })).toThrow('require_auth is not supported');
});
