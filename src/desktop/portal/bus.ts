import type { EventEmitter } from 'node:events';
import type { Socket } from 'node:net';
import { DBusError, Message, type MessageBus, sessionBus } from '@jellybrick/dbus-next';
import { messageOf, UserError } from '../../support/errors.ts';
import { inTime } from '../../support/waiting.ts';

/** Long enough for the bus to start a service that is not running yet. */
export const ANSWER_MS = 15_000;

/** One interface of one object. */
export interface Target {
  readonly destination: string;
  readonly path: string;
  readonly interface: string;
}

const DAEMON: Target = {
  destination: 'org.freedesktop.DBus',
  path: '/org/freedesktop/DBus',
  interface: 'org.freedesktop.DBus',
};

export const propertiesOf = (target: Target): Target => ({ ...target, interface: 'org.freedesktop.DBus.Properties' });

/** A connection to the session bus. Every call has a deadline, and fails with a UserError. */
export class SessionBus {
  isOpen = true;
  readonly #bus: MessageBus;
  /** The library has no public way to see its socket close, or to destroy it. */
  readonly #connection: { stream?: Socket };
  readonly #listeners = new Set<(message: Message) => void>();
  /** Each fails something that is waiting. */
  readonly #waiters = new Set<(error: UserError) => void>();

  private constructor(address: string) {
    this.#bus = sessionBus({ busAddress: address, authMethods: ['EXTERNAL'] });
    this.#connection = (this.#bus as unknown as { _connection: { stream?: Socket } })._connection;
    (this.#bus as EventEmitter).on('error', (error) => this.close(error));
    this.#bus.on('message', (message) => {
      for (const listener of this.#listeners) listener(message);
    });
  }

  static async open(address: string | undefined): Promise<SessionBus> {
    if (!address)
      throw new UserError("There is no session bus. Pass DBUS_SESSION_BUS_ADDRESS in the MCP host's settings.");
    const bus = new SessionBus(address);
    try {
      // Also tells us when a service ends, which it may do without a word of its own.
      await bus.call(DAEMON, 'AddMatch', 's', "type='signal',member='NameOwnerChanged',arg2=''");
      await bus.call(DAEMON, 'AddMatch', 's', "type='signal',sender='org.freedesktop.portal.Desktop'");
    } catch (error) {
      bus.close();
      throw error;
    }
    bus.#connection.stream?.once('close', () => bus.close());
    return bus;
  }

  /** Its unique name, such as ":1.42". */
  get name(): string {
    return this.#bus.name ?? '';
  }

  async call<Reply = []>(target: Target, member: string, signature = '', ...body: unknown[]): Promise<Reply> {
    const send = async () => this.#bus.call(new Message({ ...target, member, signature, body }));
    const reply = await inTime(ANSWER_MS, this.whileOpen(send())).catch((error) => {
      if (error instanceof UserError) throw error;
      const cause = error instanceof DBusError ? error.text : messageOf(error);
      throw new UserError(`${target.destination} refused ${member}: ${cause}`);
    });
    if (reply) return reply.body as Reply;
    throw new UserError(`${target.destination} did not answer ${member} in ${ANSWER_MS / 1000} s. Try again.`);
  }

  /** Gives `listener` each signal and call that arrives, until the returned function is called. */
  listen(listener: (message: Message) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** What `work` gives, unless the connection closes first. */
  whileOpen<T>(work: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#waiters.add(reject);
      work.then(resolve, reject).finally(() => this.#waiters.delete(reject));
      if (!this.isOpen) this.close();
    });
  }

  close(cause: unknown = 'the connection closed'): void {
    this.isOpen = false;
    this.#connection.stream?.destroy();
    const error = new UserError(
      `Cannot reach the session bus (${messageOf(cause)}). Check that the desktop is running.`,
    );
    for (const fail of this.#waiters) fail(error);
    this.#waiters.clear();
  }
}

/** Connects on first use, and again when the connection has closed. */
export class KeptBus {
  #kept: Promise<SessionBus> | undefined;

  constructor(private readonly address: string | undefined) {}

  get(): Promise<SessionBus> {
    const open = () => SessionBus.open(this.address);
    this.#kept = this.#kept?.then((bus) => (bus.isOpen ? bus : open()), open) ?? open();
    return this.#kept;
  }

  async close(): Promise<void> {
    (await this.#kept?.catch(() => undefined))?.close();
  }
}
