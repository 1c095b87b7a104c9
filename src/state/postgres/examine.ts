import type pg from 'pg';
import { UserError } from '../../support/errors.ts';
import { connectToPrimary } from './connect.ts';
import { cannotUse } from './errors.ts';
import { knownVersion } from './schema.ts';
import { serversOf } from './servers.ts';

const DEADLINE_MS = 10_000;

/**
 * Gives the schema's version, or throws why a gateway could not use the database. It migrates nothing, since older
 * gateways may still be using it.
 */
export async function examineDatabase(url: string): Promise<number> {
  let client: pg.Client | undefined;
  try {
    const servers = serversOf(url).map((ways) => ways.map((way) => ({ ...way, query_timeout: DEADLINE_MS })));
    ({ client } = await connectToPrimary(servers));
    const { rows } = await client.query<{ has_tables: boolean; may_create: boolean | null }>(
      `select to_regclass('sysgate_schema') is not null as has_tables,
        has_schema_privilege(current_schema(), 'create') as may_create`,
    );
    if (!rows[0]?.may_create) {
      throw new UserError("The URL's user may not create tables. Make that user the database's owner.");
    }
    return rows[0].has_tables ? await knownVersion(client) : 0;
  } catch (error) {
    throw error instanceof UserError ? error : cannotUse(error);
  } finally {
    await client?.end();
  }
}
