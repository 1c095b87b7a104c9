// The servers that a URL names, and the ways to connect to each that its sslmode allows.
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ConnectionOptions } from 'node:tls';
import type { ClientConfig } from 'pg';
import { codeOf } from '../../support/errors.ts';
import { badUrl, parametersOf, type UrlParameters } from './url.ts';

const CONNECT_SECONDS = 10;
/** Where Debian, RHEL and SUSE keep the authorities that the system trusts. */
const SYSTEM_ROOTS = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
];

export interface Way extends ClientConfig {
  readonly sslnegotiation?: UrlParameters['sslnegotiation'];
  readonly needsChannelBinding: boolean;
}

/** In the order to try them. */
export type Server = readonly Way[];

/** The file that a parameter names, or else the first of libpq's usual ones that exists. */
function fileFor(name: string, path: string | undefined, usual: readonly string[]): Buffer | undefined {
  const file = path || usual.find(existsSync);
  try {
    return file ? readFileSync(file) : undefined;
  } catch (error) {
    throw badUrl(`The file for ${name} cannot be read (${codeOf(error)}). Let the gateway's user read it.`);
  }
}

function sslModeOf({ sslmode, sslrootcert, sslnegotiation }: UrlParameters) {
  const mode = sslmode ?? (sslrootcert === 'system' ? 'verify-full' : 'prefer');
  if (sslrootcert === 'system' && mode !== 'verify-full') throw badUrl('sslrootcert=system needs sslmode=verify-full.');
  if (sslnegotiation === 'direct' && !/^(require|verify)/.test(mode)) {
    throw badUrl('sslnegotiation=direct needs sslmode=require, verify-ca or verify-full.');
  }
  return mode;
}

function tlsOf(parameters: UrlParameters, env: NodeJS.ProcessEnv): ConnectionOptions {
  const { sslrootcert, sslcert, sslkey, sslcrl } = parameters;
  const mode = sslModeOf(parameters);
  const inHome = (name: string) => [join(env.HOME ?? homedir(), '.postgresql', name)];
  const ca =
    sslrootcert === 'system'
      ? fileFor('sslrootcert', env.SSL_CERT_FILE, SYSTEM_ROOTS)
      : fileFor('sslrootcert', sslrootcert, inHome('root.crt'));
  if (mode === 'verify-ca' && !ca) throw badUrl('sslmode=verify-ca needs sslrootcert, the file of your authority.');
  return {
    ca,
    cert: fileFor('sslcert', sslcert, inHome('postgresql.crt')),
    key: fileFor('sslkey', sslkey, inHome('postgresql.key')),
    crl: fileFor('sslcrl', sslcrl, inHome('root.crl')),
    passphrase: parameters.sslpassword,
    minVersion: parameters.ssl_min_protocol_version,
    maxVersion: parameters.ssl_max_protocol_version,
    // With an authority at hand, the certificate is checked in every mode. Only verify-full checks the name in it.
    rejectUnauthorized: mode === 'verify-full' || ca !== undefined,
    ...(mode !== 'verify-full' && { checkServerIdentity: () => undefined }),
  };
}

/** `false` stands for plain text. */
function encryptionsOf(parameters: UrlParameters, env: NodeJS.ProcessEnv): (ConnectionOptions | false)[] {
  const mode = sslModeOf(parameters);
  if (mode === 'disable') return [false];
  const tls = tlsOf(parameters, env);
  if (mode === 'allow') return [false, tls];
  return mode === 'prefer' ? [tls, false] : [tls];
}

function wholeNumber(name: string, text: string): number {
  if (/^\d{1,5}$/.test(text)) return Number(text);
  throw badUrl(`Set ${name} to a whole number.`);
}

/** In the order to try them. Throws a UserError for a URL that sysgate could not follow as libpq does. */
export function serversOf(url: string, env = process.env): Server[] {
  const parameters = parametersOf(url, env);
  const { host = '', port = '', connect_timeout = '0', channel_binding, sslnegotiation } = parameters;
  const [hosts, ports] = [host.split(','), port.split(',')];
  if (ports.length > 1 && ports.length !== hosts.length) throw badUrl('Give one port, or one for each host.');
  const common = {
    database: parameters.dbname,
    user: parameters.user,
    password: parameters.password,
    options: parameters.options,
    application_name: parameters.application_name,
    fallback_application_name: 'sysgate',
    connectionTimeoutMillis: (wholeNumber('connect_timeout', connect_timeout) || CONNECT_SECONDS) * 1000,
    keepAlive: true,
    keepAliveInitialDelayMillis: CONNECT_SECONDS * 1000,
    needsChannelBinding: channel_binding === 'require',
  };
  const encryptions = encryptionsOf(parameters, env);
  return hosts.map((name, index) => {
    const address = { host: name, port: wholeNumber('port', (ports[index] ?? ports[0]) || '5432') };
    const isSocket = name.startsWith('/');
    return (isSocket ? [false as const] : encryptions).map((ssl) => ({
      ...common,
      ...address,
      ssl,
      sslnegotiation: ssl ? sslnegotiation : 'postgres',
      enableChannelBinding: ssl !== false && channel_binding !== 'disable',
    }));
  });
}
