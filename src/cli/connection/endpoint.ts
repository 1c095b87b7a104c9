import { readFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import type { FetchLike } from '@modelcontextprotocol/client';
import { GATEWAY_SOCKET } from '../../install/layout.ts';
import { messageOf } from '../../support/errors.ts';
import { UsageError } from '../exit.ts';
import type { Flags } from '../flags.ts';
import { identityHeader, mayCallService } from './installed-service.ts';

interface Endpoint {
  /** The address for messages, without credentials. */
  readonly label: string;
  readonly url: URL;
  readonly options: { requestInit: RequestInit; fetch?: FetchLike };
}

function urlOf(server: string): URL {
  const text = server.includes('://') ? server : `http://${server.replace(/^:/, 'localhost:')}`;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new UsageError('--server takes host:port, an http or https URL, or unix:/path.');
  }
  if (url.username || url.password) {
    throw new UsageError('--server takes no user or password. Send them with --header "Authorization: Basic ...".');
  }
  if (url.pathname === '/') url.pathname = '/mcp';
  return url;
}

function readToken(file: string): string {
  let token: string;
  try {
    token = readFileSync(file, 'utf8').trim();
  } catch (error) {
    throw new UsageError(`Cannot read --token-file: ${messageOf(error)}`);
  }
  if (token === '') throw new UsageError(`The token file ${file} is empty.`);
  return token;
}

/** No message here repeats a value: it may be a secret. */
function headersOf({ token, tokenFile, header = [] }: Flags): Record<string, string> {
  const headers = new Headers();
  for (const line of header) {
    const [, name, value] = /^([\w!#$%&'*+.^`|~-]+):([\t -~]*)$/.exec(line) ?? [];
    if (name === undefined) throw new UsageError('--header takes "Name: value", on one line and in ASCII.');
    headers.append(name, value ?? '');
  }
  const given = tokenFile === undefined ? token : readToken(tokenFile);
  if (headers.has('authorization')) {
    if (given !== undefined) throw new UsageError('Give a token or an Authorization header, not both.');
    return Object.fromEntries(headers);
  }
  const bearer = (given ?? process.env.SYSGATE_TOKEN)?.trim();
  if (bearer && !/^[!-~]+$/.test(bearer)) throw new UsageError('The token must be one word of printable ASCII.');
  if (bearer) headers.set('authorization', `Bearer ${bearer}`);
  return Object.fromEntries(headers);
}

async function fetchOverSocket(socketPath: string): Promise<FetchLike> {
  const { Agent, fetch } = (await import('undici')).default;
  const dispatcher = new Agent({ connect: { socketPath } });
  // Node's types describe the same fetch, from another release of undici.
  return ((url: string, init: object) => fetch(url, { ...init, dispatcher })) as unknown as FetchLike;
}

async function addressOf(flags: Flags): Promise<Endpoint> {
  const service = `unix:${GATEWAY_SOCKET}`;
  const { server = mayCallService() ? service : 'localhost:8080' } = flags;
  const given = headersOf(flags);
  const isAnonymous = Object.keys(given).length === 0;
  const requestInit = { headers: server === service && isAnonymous ? await identityHeader() : given };
  if (!server.startsWith('unix:')) {
    const url = urlOf(server);
    return { label: `${url.origin}${url.pathname}`, url, options: { requestInit } };
  }
  const socketPath = server.slice('unix:'.length);
  if (socketPath === '') throw new UsageError('--server unix: needs the path of a socket, as in unix:/run/mcp.sock.');
  return { label: server, url: urlOf('localhost'), options: { requestInit, fetch: await fetchOverSocket(socketPath) } };
}

export async function endpointOf(flags: Flags): Promise<Endpoint> {
  const endpoint = await addressOf(flags);
  // The HTTP parser of fetch is WebAssembly. Optimizing it takes a third of a command's time, and delays its exit.
  setFlagsFromString('--no-wasm-tier-up --no-wasm-dynamic-tiering');
  return endpoint;
}
