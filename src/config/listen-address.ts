import { isIPv6 } from 'node:net';
import { absolutePath } from './paths.ts';
import type { ListenAddress } from './types.ts';

const MAX_PORT = 65535;

/** Reads `host:port`, `:port` (every interface), `[v6]:port`, a bare port (loopback) or `unix:path`. */
export function parseListenAddress(text: string, directory: string): ListenAddress | undefined {
  if (/^unix:./.test(text)) return { socketPath: absolutePath(directory, text.slice('unix:'.length)) };
  const [, bracketed, host, port] = /^(?:(?:\[(.+)\]|([\w.-]*)):)?(\d+)$/.exec(text.trim()) ?? [];
  if (!port || Number(port) > MAX_PORT || (bracketed && !isIPv6(bracketed))) return undefined;
  return { host: bracketed ?? host ?? 'localhost', port: Number(port) };
}
