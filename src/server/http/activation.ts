import { once } from 'node:events';
import { fstatSync, readFileSync } from 'node:fs';
import type { Server } from 'node:http';
import { messageOf, UserError } from '../../support/errors.ts';

const FIRST_DESCRIPTOR = 3;

interface InheritedSocket {
  readonly server: Server;
  /** Of a Unix socket, where it can be found. An abstract one starts with `@`. */
  readonly path?: string;
}

// Node does not tell the path of a socket that it did not bind.
function unixPathOf(fd: number): string | undefined {
  try {
    const row = new RegExp(`^(?:\\S+ +){6}${fstatSync(fd).ino} (.+)$`, 'm');
    return row.exec(readFileSync('/proc/net/unix', 'utf8'))?.[1];
  } catch {
    return undefined; // A unit's ProcSubset=pid hides the table.
  }
}

/** Listens on the sockets that systemd passed to this process, as sd_listen_fds(3) describes. */
export async function inheritSockets(create: () => Server): Promise<InheritedSocket[]> {
  const { LISTEN_PID, LISTEN_FDS } = process.env;
  const count = LISTEN_PID === String(process.pid) ? Number(LISTEN_FDS) : 0;
  const sockets: InheritedSocket[] = [];
  for (let fd = FIRST_DESCRIPTOR; fd < FIRST_DESCRIPTOR + count; fd++) {
    try {
      const server = create().listen({ fd });
      await once(server, 'listening');
      sockets.push({ server, path: unixPathOf(fd) });
    } catch (error) {
      for (const { server } of sockets) server.close();
      throw new UserError(
        `Cannot listen on descriptor ${fd} from LISTEN_FDS (${messageOf(error)}). Use ListenStream= and Accept=no in the socket unit.`,
      );
    }
  }
  return sockets;
}
