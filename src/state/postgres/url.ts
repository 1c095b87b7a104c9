// The driver makes something of nearly any URL. Two kinds of slip would do harm unnoticed, so they are refused before
// it connects. No message here quotes the URL, since a slip can put the password in any part of it.
import { UserError } from '../../support/errors.ts';

const SSL_MODES = ['disable', 'prefer', 'require', 'verify-ca', 'verify-full'];
const TLS_PARAMETERS = ['sslmode', 'sslrootcert', 'sslcert', 'sslkey', 'sslnegotiation', 'ssl'];

const badUrl = (advice: string) => new UserError(`The URL in store.postgres cannot be used. ${advice}`);

/** A bare / or ? ends the password early. Its pieces would be looked up as a host, and named in errors. */
function requireWholePassword(url: string): void {
  const afterHost = url.replace(/^\w+:\/\/[^/?]*/, '');
  if (!afterHost.includes('@')) return;
  throw badUrl('In a password, write / as %2F, ? as %3F and @ as %40. After the host, write @ as %40 too.');
}

/** The driver ignores a name that it does not know, and would then connect in plain text. */
function requireKnownTls(url: string): void {
  const query = /\?(.*)/.exec(url)?.[1];
  for (const [name, value] of new URLSearchParams(query)) {
    if (/ssl|tls/i.test(name) && !TLS_PARAMETERS.includes(name)) {
      throw badUrl(`One of its TLS parameters is unknown. Use only ${TLS_PARAMETERS.join(', ')}.`);
    }
    if (name === 'sslmode' && !SSL_MODES.includes(value)) {
      throw badUrl(`Set sslmode to one of ${SSL_MODES.join(', ')}.`);
    }
  }
}

/** What the driver is given for `url`. */
export function connectionStringOf(url: string): string {
  requireWholePassword(url);
  requireKnownTls(url);
  // With this, sslmode means what it does to psql.
  return `${url}${url.includes('?') ? '&' : '?'}uselibpqcompat=true`;
}
