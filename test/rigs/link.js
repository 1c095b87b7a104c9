import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** A TCP link to a port on loopback, which can fail as networks do. */
export async function startLink(targetPort) {
  const sockets = new Set();
  const link = { isDown: false, connections: 0 };
  const server = createServer({ noDelay: true }, (near) => {
    link.connections++;
    if (link.isDown) return near.destroy();
    const far = connect({ port: targetPort, host: '127.0.0.1', noDelay: true });
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from);
      from.pipe(to);
      from
        .on('error', () => {})
        .on('close', () => {
          sockets.delete(from);
          if (!from.isSilent) to.end();
        });
    }
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');

  /** Both ends learn at once. */
  function drop() {
    for (const socket of sockets) socket.destroy();
  }

  return Object.assign(link, {
    port: server.address().port,
    drop,
    /** The open connections carry nothing more, and neither end is told. New ones work. */
    silence() {
      for (const socket of sockets) {
        socket.isSilent = true;
        socket.unpipe().pause();
      }
    },
    stop() {
      drop();
      return new Promise((resolve) => server.close(resolve));
    },
  });
}
