import { randomBytes, randomUUID } from 'node:crypto';
import type { Query } from './database.ts';

export class PostgresTickets {
  #key: Uint8Array | undefined;

  constructor(private readonly query: Query) {}

  /** The first replica to ask makes it. */
  async key(): Promise<Uint8Array> {
    if (this.#key) return this.#key;
    const proposed = randomBytes(32);
    const [row] = await this.query<{ key: Buffer }>(
      `insert into sysgate_keys values ('tickets', $1) on conflict (name) do update set name = 'tickets' returning key`,
      [proposed],
    );
    this.#key = row?.key ?? proposed;
    return this.#key;
  }

  async issue(seconds: number): Promise<string> {
    const id = randomUUID();
    await this.query("insert into sysgate_tickets values ($1, now() + $2 * interval '1 s')", [id, seconds]);
    return id;
  }

  async spend(id: string): Promise<boolean> {
    return (await this.query('delete from sysgate_tickets where id = $1 returning id', [id])).length > 0;
  }

  async prune(): Promise<void> {
    await this.query('delete from sysgate_tickets where expires_at < now()');
  }
}
