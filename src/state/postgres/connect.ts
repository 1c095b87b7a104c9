// Finds the server that a gateway can use. A start, a reconnection and `sysgate doctor` all come through here.
import pg from 'pg';
import { UserError } from '../../support/errors.ts';
import { inTime } from '../../support/waiting.ts';
import { mayPass, ReadOnly } from './errors.ts';
import { requireUsable } from './schema.ts';
import type { Server, Way } from './servers.ts';

const TRANSACTION_POOLER =
  'The database is behind a pooler in transaction mode, where locks and notifications do not last. Set its pool_mode to session, or connect directly.';
const NO_CHANNEL_BINDING = 'the URL has channel_binding=require, and the server does not offer that';

/** The driver uses channel binding where it is offered, and has no way to insist. */
export class Client extends pg.Client {
  constructor(config?: Way | string) {
    super(config);
    // A broken connection also fails the statement that is under way, which is where that is dealt with.
    this.on('error', () => {});
    if (typeof config === 'object' && config.needsChannelBinding) this.#insistOnChannelBinding();
  }

  /** These listeners come before the driver's own, so no password is sent to a server that fails them. */
  #insistOnChannelBinding(): void {
    const { connection } = this;
    const refuse = () => void connection.stream.destroy(new Error(NO_CHANNEL_BINDING));
    let isBound = false;
    connection.on('authenticationCleartextPassword', refuse).on('authenticationMD5Password', refuse);
    connection.on('authenticationSASL', ({ mechanisms }: { mechanisms: string[] }) => {
      if (!this.ssl || !mechanisms.includes('SCRAM-SHA-256-PLUS')) refuse();
    });
    connection.on('authenticationSASLFinal', () => {
      isBound = true;
    });
    connection.on('authenticationOk', () => isBound || refuse());
  }
}

export interface Connected {
  readonly client: pg.Client;
  /** How to open more connections to the same server. */
  readonly way: Way;
}

async function backendOf(client: pg.Client): Promise<number | undefined> {
  return (await client.query<{ pid: number }>('select pg_backend_pid() as pid')).rows[0]?.pid;
}

/** A pooler makes up the process ID that it gives a client. One in transaction mode also lends our backend to others. */
async function requireOwnSession({ client, way }: Connected): Promise<void> {
  const backend = await backendOf(client);
  if ('processID' in client && client.processID === backend) return;
  const other = new Client(way);
  try {
    await other.connect();
    await other.query('begin');
    const isShared = (await backendOf(other)) === backend || (await backendOf(client)) !== backend;
    await other.query('rollback');
    if (isShared) throw new UserError(TRANSACTION_POOLER);
  } finally {
    void other.end();
  }
}

async function requireFit(connected: Connected): Promise<true> {
  const { client } = connected;
  await requireUsable(client);
  const { rows } = await client.query<{ transaction_read_only: string }>('show transaction_read_only');
  if (rows[0]?.transaction_read_only === 'on') throw new ReadOnly();
  await requireOwnSession(connected);
  return true;
}

/** As with libpq, the next way is tried only where a server answered, and turned this one down. */
async function logIn([way, ...others]: Server): Promise<Connected> {
  if (!way) throw new Error('A server has at least one way.');
  const client = new Client(way);
  try {
    await client.connect();
    return { client, way };
  } catch (error) {
    void client.end();
    if (others.length === 0 || mayPass(error)) throw error;
    const isAboutTheLogin = error instanceof pg.DatabaseError;
    return logIn(others).catch((next) => Promise.reject(isAboutTheLogin ? error : next));
  }
}

async function connectTo(server: Server): Promise<Connected> {
  const connected = await logIn(server);
  try {
    // A pooler takes a login, and then keeps each statement waiting while its server is down.
    if (!(await inTime(connected.way.connectionTimeoutMillis ?? 0, requireFit(connected)))) {
      throw new Error('timeout expired');
    }
    return connected;
  } catch (error) {
    void connected.client.end();
    throw error;
  }
}

/** Connects to the first server that can be written to. One that refuses the login ends the search, as with libpq. */
export async function connectToPrimary(servers: readonly Server[]): Promise<Connected> {
  const faults: unknown[] = [];
  for (const server of servers) {
    try {
      return await connectTo(server);
    } catch (error) {
      if (!mayPass(error)) throw error;
      faults.push(error);
    }
  }
  throw faults.length === 1 ? faults[0] : new AggregateError(faults);
}

/** Set by a statement, since a pooler refuses them as parameters of the login. */
export async function setTimeouts(client: pg.ClientBase, timeouts: Readonly<Record<string, number>>): Promise<void> {
  const values = Object.values(timeouts).map((ms) => String(Math.ceil(ms)));
  await client.query('select set_config(name, ms, false) from unnest($1::text[], $2::text[]) as setting (name, ms)', [
    Object.keys(timeouts),
    values,
  ]);
}
