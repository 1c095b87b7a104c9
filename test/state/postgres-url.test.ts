import { expect, test } from 'vitest';
import { connectionStringOf } from '../../src/state/postgres/url.ts';

test.each([
  ['postgres://sysgate:a@secret/word@db/sysgate', 'write / as %2F'],
  ['postgres://sysgate:123/secret@db/sysgate', 'write / as %2F'],
  ['postgres://sysgate:a@secret?word@db/sysgate', '? as %3F'],
  ['postgres://sysgate:secret@db/sysgate?ssl_mode=verify-full', 'TLS parameters is unknown'],
  ['postgres://sysgate:secret@db/sysgate?sslMode=verify-full', 'TLS parameters is unknown'],
  ['postgres://sysgate:secret@db/sysgate?sslmode=verifyfull', 'Set sslmode to one of'],
  ['postgres://sysgate:secret@db/sysgate?sslmode=', 'Set sslmode to one of'],
])('%s is refused, and not quoted', (url, advice) => {
  expect(() => connectionStringOf(url)).toThrow(advice);
  expect(() => connectionStringOf(url)).not.toThrow('secret');
});

test.each([
  'postgres://sysgate:a%2Fb%3Fc@db/sysgate',
  'postgres://sysgate:a@b@db/sysgate',
  'postgresql:///sysgate?host=/run/postgresql&user=me%40example',
  'postgres://sysgate@[::1]:5433/sysgate?sslmode=verify-full&sslrootcert=/etc/ca.pem&application_name=gw',
])('%s is passed on', (url) => {
  expect(connectionStringOf(url)).toContain(url);
});
