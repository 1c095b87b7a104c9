// Reads a database's URL as libpq does. The driver has a reader of its own, but that one knows a single host, and passes
// over what it does not know. No message here quotes a value, since a slip can put the password in any part of the URL.
import { UserError } from '../../support/errors.ts';

const TLS_VERSIONS = ['TLSv1', 'TLSv1.1', 'TLSv1.2', 'TLSv1.3'] as const;
const ANY = undefined;

/** libpq's parameters that sysgate follows, with the values that it can follow. */
const PARAMETERS = {
  host: ANY,
  port: ANY,
  dbname: ANY,
  user: ANY,
  password: ANY,
  options: ANY,
  application_name: ANY,
  connect_timeout: ANY,
  sslmode: ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'],
  sslrootcert: ANY,
  sslcert: ANY,
  sslkey: ANY,
  sslpassword: ANY,
  sslcrl: ANY,
  sslnegotiation: ['postgres', 'direct'],
  ssl_min_protocol_version: TLS_VERSIONS,
  ssl_max_protocol_version: TLS_VERSIONS,
  channel_binding: ['disable', 'prefer', 'require'],
  gssencmode: ['disable', 'prefer'],
  // A gateway writes, so each of these comes to the first host that can be written to.
  target_session_attrs: ['any', 'read-write', 'primary'],
} as const;

/** libpq also takes these from the environment. To pass over one would be to drop a safeguard. */
const SAFEGUARDS_NOT_FOLLOWED = ['require_auth', 'requirepeer', 'requiressl', 'sslcrldir', 'sslcertmode', 'service'];

type Name = keyof typeof PARAMETERS;

export type UrlParameters = {
  readonly [Key in Name]?: (typeof PARAMETERS)[Key] extends readonly (infer Choice)[] ? Choice : string;
};

const URL_PARTS = /^\w+:\/\/(?:(?<login>[^/?]*)@)?(?<servers>[^/?@]*)(?:\/(?<dbname>[^?@]*))?(?:\?(?<query>[^@]*))?$/;
const SERVER = /^(?:\[(?<inBrackets>[^\]]*)\]|(?<plain>[^:]*))(?::(?<port>.*))?$/;

export const badUrl = (advice: string) => new UserError(`The URL in store.postgres cannot be used. ${advice}`);

function decoded(text = ''): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw badUrl('Write % as %25.');
  }
}

function splitAtFirst(text: string, separator: string): [string, string] {
  const [first = '', ...rest] = text.split(separator);
  return [decoded(first), decoded(rest.join(separator))];
}

function inUrl(url: string): [string, string][] {
  const parts = URL_PARTS.exec(url)?.groups;
  // A bare / or ? ends the password early. Its pieces would be looked up as a host, and named in errors.
  if (!parts) throw badUrl('In a password, write / as %2F, ? as %3F and @ as %40. After the host, write @ as %40 too.');
  const [user, password] = splitAtFirst(parts.login ?? '', ':');
  const servers = (parts.servers ?? '').split(',').map((server) => SERVER.exec(server)?.groups ?? {});
  const host = servers.map(({ inBrackets, plain }) => decoded(inBrackets ?? plain)).join();
  const port = servers.map((server) => decoded(server.port)).join();
  const query = (parts.query ?? '').split('&').filter(Boolean);
  return [
    ...Object.entries({ user, password, host, port, dbname: decoded(parts.dbname) }).filter(([, value]) => value),
    // The second is JDBC's way to ask for TLS, which libpq takes too.
    ...query.map((pair) => splitAtFirst(pair === 'ssl=true' ? 'sslmode=require' : pair, '=')),
  ];
}

function inEnvironment(env: NodeJS.ProcessEnv): [string, string][] {
  return [...Object.keys(PARAMETERS), ...SAFEGUARDS_NOT_FOLLOWED].flatMap((name) => {
    const value = env[`PG${name.replaceAll('_', '').toUpperCase()}`];
    return value ? [[name, value]] : [];
  });
}

function requireFollowed(name: string, value: string): void {
  if (!Object.hasOwn(PARAMETERS, name)) {
    const known = Object.keys(PARAMETERS).join(', ');
    const subject = /^\w{1,40}$/.test(name) ? `The parameter ${name}` : 'One of its parameters';
    throw badUrl(`${subject} is not supported. Use only ${known}.`);
  }
  const choices: readonly string[] | undefined = PARAMETERS[name as Name];
  if (choices && !choices.includes(value)) throw badUrl(`Set ${name} to one of ${choices.join(', ')}.`);
}

/** The URL's parameters, and those of the `PG*` variables that it does not outrank. */
export function parametersOf(url: string, env = process.env): UrlParameters {
  const parameters = new Map([...inEnvironment(env), ...inUrl(url)]);
  for (const [name, value] of parameters) requireFollowed(name, value);
  return Object.fromEntries(parameters);
}
