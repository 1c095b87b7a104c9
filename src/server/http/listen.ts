import { once } from 'node:events';
import { existsSync, lstatSync, rmSync } from 'node:fs';
import type { Server } from 'node:http';
import { type AddressInfo, connect, isIPv6, type ListenOptions } from 'node:net';
import { dirname } from 'node:path';
import type { ListenAddress } from '../../config/types.ts';
import { codeOf, messageOf, UserError } from '../../support/errors.ts';

/** Linux cuts a longer path short without a word. */
const MAX_SOCKET_PATH_BYTES = 107;
const NO_IPV6 = ['EADDRNOTAVAIL', 'EAFNOSUPPORT', 'EPROTONOSUPPORT'];
const FREE_PORT_ATTEMPTS = 5;

export interface Listening {
  readonly servers: readonly Server[];
  /** The MCP endpoint, or `unix:` and the socket's path. */
  readonly url: string;
  readonly isLocal: boolean;
}

/** Binds the address, with one server from `create` for each socket that it takes. */
export async function listen(address: ListenAddress, create: () => Server): Promise<Listening> {
  const bind: Bind = async (options) => {
    const server = create().listen(options);
    await once(server, 'listening');
    return server;
  };
  try {
    if ('socketPath' in address) {
      await clearSocketPath(address.socketPath);
      return { servers: [await bind({ path: address.socketPath })], url: labelOf(address), isLocal: true };
    }
    const { host, port } = address;
    const servers: [Server, ...Server[]] =
      host === 'localhost' ? await bindLocalhost(port, bind) : [await bind({ host, port })];
    const bound = addressOf(servers[0]);
    const isEverywhere = bound.address === '::' || bound.address === '0.0.0.0';
    const url = `http://${labelOf({ host: isEverywhere ? 'localhost' : host, port: bound.port })}/mcp`;
    return { servers, url, isLocal: /^(::1$|(::ffff:)?127\.)/.test(bound.address) };
  } catch (error) {
    throw new UserError(`Cannot listen on ${labelOf(address)}: ${explain(error, address)}`);
  }
}

type Bind = (options: ListenOptions) => Promise<Server>;

const addressOf = (server: Server) => server.address() as AddressInfo;

/** Clients resolve `localhost` to either family, so both are bound. */
async function bindLocalhost(port: number, bind: Bind): Promise<[Server, ...Server[]]> {
  for (let attempt = 1; ; attempt++) {
    const v4 = await bind({ host: '127.0.0.1', port });
    try {
      return [v4, await bind({ host: '::1', port: addressOf(v4).port })];
    } catch (error) {
      if (NO_IPV6.includes(codeOf(error) ?? '')) return [v4];
      v4.close();
      if (port !== 0 || attempt === FREE_PORT_ATTEMPTS) throw error;
    }
  }
}

/** Removes a socket that a killed server left behind, and nothing else. */
async function clearSocketPath(path: string): Promise<void> {
  if (Buffer.byteLength(path) > MAX_SOCKET_PATH_BYTES) {
    throw new UserError(`a socket's path holds at most ${MAX_SOCKET_PATH_BYTES} bytes. Choose a shorter one.`);
  }
  if (!existsSync(dirname(path))) throw new UserError(`the folder ${dirname(path)} does not exist. Create it first.`);
  const existing = lstatSync(path, { throwIfNoEntry: false });
  if (!existing) return;
  if (!existing.isSocket()) throw new UserError('that file exists and is not a socket. Choose another path.');
  const probe = connect(path);
  try {
    await once(probe, 'connect');
  } catch (error) {
    if (codeOf(error) === 'ECONNREFUSED') rmSync(path);
  } finally {
    probe.destroy();
  }
}

function labelOf(address: ListenAddress): string {
  if ('socketPath' in address) return `unix:${address.socketPath}`;
  return `${isIPv6(address.host) ? `[${address.host}]` : address.host}:${address.port}`;
}

function explain(error: unknown, address: ListenAddress): string {
  const change = 'with --listen-addr or listenAddr.';
  switch (codeOf(error)) {
    case 'EADDRINUSE':
      return `another program is listening there. Stop it, or choose another address ${change}`;
    case 'EACCES':
      return 'socketPath' in address
        ? `permission denied. Choose a folder that this user can write to ${change}`
        : `permission denied. Ports below 1024 need privileges: choose a higher one ${change}`;
    case 'EADDRNOTAVAIL':
    case 'EAFNOSUPPORT':
      return `this machine has no such address. Choose one of its own ${change}`;
    case 'ENOTFOUND':
    case 'EAI_AGAIN':
      return `the host name does not resolve. Give an IP address or localhost ${change}`;
    default:
      return messageOf(error);
  }
}
