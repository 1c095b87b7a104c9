import { once } from 'node:events';
import { existsSync, lstatSync, realpathSync, rmSync, statSync } from 'node:fs';
import type { Server } from 'node:http';
import { type AddressInfo, connect, isIPv6, type ListenOptions } from 'node:net';
import { dirname } from 'node:path';
import type { ListenAddress, Reach } from '../../config/types.ts';
import { isOwnOrRoot } from '../../support/account.ts';
import { isLoopback } from '../../support/addresses.ts';
import { codeOf, messageOf, UserError } from '../../support/errors.ts';
import { ancestry } from '../../support/paths.ts';
import { inheritSockets } from './activation.ts';

/** Linux cuts a longer path short without a word. */
const MAX_SOCKET_PATH_BYTES = 107;
const NO_IPV6 = ['EADDRNOTAVAIL', 'EAFNOSUPPORT', 'EPROTONOSUPPORT'];
const FREE_PORT_ATTEMPTS = 5;

const WRITABLE_BY_OTHERS = 0o022;
const SEARCHABLE_BY_OTHERS = 0o011;

interface Listening {
  readonly sockets: readonly { readonly server: Server; readonly reach: Reach }[];
  /** The MCP endpoint, or `unix:` and the socket's path. */
  readonly url: string;
  /** Of a Unix socket that was made here. It starts closed to other accounts. */
  readonly socketPath?: string;
}

/** Takes the sockets that systemd passed, or else binds the address. Each socket gets a server from `create`. */
export async function listen(address: ListenAddress, create: () => Server): Promise<Listening> {
  const inherited = await inheritSockets(create);
  const [first] = inherited;
  if (first) {
    const sockets = inherited.map(({ server, path }) => ({ server, reach: reachOf(server, path) }));
    return { sockets, url: isTcp(first.server) ? urlOf(first.server) : `unix:${first.path ?? '(from systemd)'}` };
  }
  const bind: Bind = async (options) => {
    const server = create().listen(options);
    await once(server, 'listening');
    return server;
  };
  try {
    if ('socketPath' in address) {
      await clearSocketPath(address.socketPath);
      const server = await bindUnix(address.socketPath, bind);
      return { sockets: [{ server, reach: 'unix' }], url: labelOf(address), socketPath: address.socketPath };
    }
    const { host, port } = address;
    const servers: [Server, ...Server[]] =
      host === 'localhost' ? await bindLocalhost(port, bind) : [await bind({ host, port })];
    return { sockets: servers.map((server) => ({ server, reach: reachOf(server) })), url: urlOf(servers[0], host) };
  } catch (error) {
    throw new UserError(`Cannot listen on ${labelOf(address)}: ${explain(error, address)}`);
  }
}

type Bind = (options: ListenOptions) => Promise<Server>;

const addressOf = (server: Server) => server.address() as AddressInfo;

const isTcp = (server: Server) => addressOf(server)?.port !== undefined;

function reachOf(server: Server, path?: string): Reach {
  if (isTcp(server)) return isLoopback(addressOf(server).address) ? 'loopback' : 'network';
  if (path?.startsWith('@')) return 'abstract';
  return path && isClosedToOthers(path) ? 'unix' : 'shared unix';
}

/** Whether the socket's own permissions, or those of a folder above it, keep all but this account and root out. */
function isClosedToOthers(path: string): boolean {
  try {
    return ancestry(realpathSync(path)).some((part) => {
      const stats = statSync(part);
      const opening = stats.isDirectory() ? SEARCHABLE_BY_OTHERS : WRITABLE_BY_OTHERS;
      return isOwnOrRoot(stats.uid) && !(stats.mode & opening);
    });
  } catch {
    return false;
  }
}

function urlOf(server: Server, host?: string): string {
  const { address, port } = addressOf(server);
  const isEverywhere = address === '::' || address === '0.0.0.0';
  return `http://${labelOf({ host: isEverywhere ? 'localhost' : (host ?? address), port })}/mcp`;
}

function bindUnix(path: string, bind: Bind): Promise<Server> {
  // The file is made in this very turn, so it is never open to others.
  const umask = process.umask(0o177);
  const binding = bind({ path });
  process.umask(umask);
  return binding;
}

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
