import type { EventEmitter } from 'node:events';
import type { Socket } from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Message, MessageType, sessionBus } from '@jellybrick/dbus-next';
import { messageOf, UserError } from '../../support/errors.ts';
import { messageReader, type Received } from './decode.ts';
import { encodeCall } from './encode.ts';
import type { Method } from './protocol.ts';
import type { Address } from './types.ts';

const CONNECT_MS = 5000;
/** Few writes, yet soon enough that the application works while the rest are encoded. */
const CALLS_PER_WRITE = 64;
const BUS_NAME = /^(?=.{1,255}$)(:[\w-]+(\.[\w-]+)+|[a-z_][\w-]*(\.[a-z_][\w-]*)+)$/i;
const OBJECT_PATH = /^(\/|(\/\w+)+)$/;

/** Only local sockets: an application names its own address, and other kinds reach the network or start a program. */
function socketAddress(address: string): string {
  const [, kind, name] = /(?:^|;)unix:(?:[^;]*,)?(path|abstract)=([^,;]+)/.exec(address) ?? [];
  const decoded = name && decodeURIComponent(name);
  if (!decoded || /[,;:]/.test(decoded)) throw new Error('it is not a plain Unix socket');
  return `unix:${kind}=${decoded}`;
}

function unreachable(address: string, error: unknown): UserError {
  const advice =
    address.includes('abstract=') && Number.parseInt(process.versions.node, 10) < 22
      ? 'Node 20 cannot connect to an abstract socket: run the server on Node 22 or later.'
      : 'Check that the desktop session is running, with at-spi2-core installed.';
  const cause = messageOf(error).replaceAll('\0', '');
  return new UserError(`Cannot reach the D-Bus at ${address} (${cause}). ${advice}`);
}

interface Connection {
  stream?: Socket;
  once(event: 'connect', listener: () => void): void;
}

/** One D-Bus connection, to a bus or straight to an application. Its callers set the deadlines. */
export class Link {
  onSignal: ((message: Received) => void) | undefined;
  readonly closed: Promise<unknown>;
  isOpen = true;
  readonly #bus;
  /** The library has no public way to see its socket close, or to destroy it. */
  readonly #connection: Connection;
  readonly #pending = new Map<number, (reply?: Received) => void>();
  readonly #outbox: Buffer[] = [];
  #announceClosed: (cause: unknown) => void = () => {};

  private constructor(address: string) {
    this.closed = new Promise((resolve) => {
      this.#announceClosed = resolve;
    });
    this.#bus = sessionBus({ busAddress: socketAddress(address), authMethods: ['EXTERNAL'] });
    this.#connection = (this.#bus as unknown as { _connection: Connection })._connection;
    (this.#bus as EventEmitter).on('error', (error) => this.close(error));
  }

  static async open(address: string, signal: AbortSignal): Promise<Link> {
    try {
      signal.throwIfAborted();
      const link = new Link(address);
      await link.#connect(signal);
      return link;
    } catch (error) {
      throw unreachable(address, error);
    }
  }

  /** The reply's values, or nothing if the call is refused, the reply has another type or the connection closes. */
  call<T>(to: Address, method: Method<T>, ...body: unknown[]): Promise<T | undefined> {
    // A socket stops being writable a moment before it says that it has closed.
    if (!this.#connection.stream?.writable) this.close();
    if (!this.isOpen) return Promise.resolve(undefined);
    // A bus drops the connection that names a destination badly, and these names come from applications.
    if (!BUS_NAME.test(to.bus) || !OBJECT_PATH.test(to.path)) return Promise.resolve(undefined);
    const serial = this.#bus.newSerial();
    const bytes = encodeCall(serial, to, method, body);
    if (bytes) {
      if (this.#outbox.length === 0) process.nextTick(() => this.#flush());
      if (this.#outbox.push(bytes) >= CALLS_PER_WRITE) this.#flush();
    } else {
      this.#flush();
      const { interface: name, member, signature } = method;
      const message = new Message({ destination: to.bus, path: to.path, interface: name, member, signature, body });
      message.serial = serial;
      this.#bus.send(message);
    }
    return new Promise((resolve) => {
      this.#pending.set(serial, (reply) => {
        const fits = reply?.type === MessageType.METHOD_RETURN && reply.signature === method.returns;
        resolve(fits ? (reply.body() as T) : undefined);
      });
    });
  }

  close(cause: unknown = 'the connection closed'): void {
    this.isOpen = false;
    this.#connection.stream?.destroy();
    for (const settle of this.#pending.values()) settle();
    this.#pending.clear();
    this.#announceClosed(cause);
  }

  async #connect(signal: AbortSignal): Promise<void> {
    const connected = new Promise<void>((resolve) => this.#connection.once('connect', resolve));
    // The library makes its socket a moment later.
    await nextTurn();
    this.#connection.stream?.once('close', () => this.close());
    const abandon = () => this.close();
    if (signal.aborted) abandon();
    signal.addEventListener('abort', abandon);
    const timer = setTimeout(() => this.close('it did not answer'), CONNECT_MS);
    void this.closed.then(() => signal.removeEventListener('abort', abandon));
    const failure = await Promise.race([connected, this.closed]);
    clearTimeout(timer);
    if (!this.isOpen || !this.#connection.stream) throw failure;
    this.#read(this.#connection.stream);
  }

  #flush(): void {
    const calls = this.#outbox.splice(0);
    if (calls.length > 0 && this.isOpen) this.#connection.stream?.write(Buffer.concat(calls));
  }

  /** Takes over from the library's reader, once that has authenticated. */
  #read(socket: Socket): void {
    const read = messageReader((message) => this.#receive(message));
    socket.removeAllListeners('readable');
    socket.on('data', (chunk) => {
      try {
        read(chunk);
      } catch (error) {
        this.close(error);
      }
    });
  }

  #receive(message: Received): void {
    if (message.type === MessageType.SIGNAL) this.onSignal?.(message);
    const serial = Number(message.replySerial);
    this.#pending.get(serial)?.(message);
    this.#pending.delete(serial);
  }
}
