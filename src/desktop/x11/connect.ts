import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import x11, { type Display } from 'x11';
import { messageOf, UserError } from '../../support/errors.ts';
import { cookieFor } from './authority.ts';
import { Connection, DEADLINE_MS } from './connection.ts';

type Environment = Readonly<Record<string, string>>;

const FIRST_TCP_PORT = 6000;

async function handshake(socket: Socket, env: Environment, number: string): Promise<Display> {
  await once(socket, 'connect');
  const auth = await cookieFor(env, number, socket.remoteAddress);
  if (socket.destroyed) throw new Error('it hung up');
  // The greeting goes in one write. A later one could fail first, and hide the server's reason for refusing.
  socket.cork();
  setImmediate(() => socket.uncork());
  return new Promise((resolve, reject) => {
    const options = { display: `:${number}`, stream: socket, auth, disableBigRequests: true };
    const client = x11.createClient(options, (error, display) => (error ? reject(error) : resolve(display)));
    // It stays, to take the errors of requests without a reply, such as one about a window that has just closed.
    client.on('error', reject);
  });
}

/** Opens the socket itself, since the package would take the display and its cookie from `process.env`. */
export async function openConnection(env: Environment): Promise<Connection> {
  const name = JSON.stringify(env.DISPLAY ?? '');
  const [, host, number, screenNumber = '0'] = /^(.*):(\d{1,5})(?:\.(\d+))?$/.exec(env.DISPLAY ?? '') ?? [];
  if (!number) throw new UserError(`DISPLAY is ${name}, which names no X display. It should look like ":0".`);
  const isTcp = host && host !== 'unix';
  const socket = isTcp
    ? connect({ host, port: FIRST_TCP_PORT + Number(number), noDelay: true, keepAlive: true })
    : connect(`/tmp/.X11-unix/X${number}`);
  // A close follows each error, and is handled.
  socket.on('error', () => {});
  const timer = setTimeout(() => socket.destroy(new Error('it did not answer')), DEADLINE_MS);
  try {
    const display = await handshake(socket, env, number);
    const screen = display.screen[Number(screenNumber)];
    if (!screen) throw new Error(`it has no screen ${screenNumber}`);
    return new Connection(socket, display, screen);
  } catch (error) {
    socket.destroy();
    throw new UserError(
      `Cannot open the X display ${name}: ${messageOf(error).trim()}. ` +
        'Check that the desktop session is running, and that the server has its DISPLAY and XAUTHORITY.',
    );
  } finally {
    clearTimeout(timer);
  }
}
