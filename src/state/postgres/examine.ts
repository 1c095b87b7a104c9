import pg from 'pg';
import { UserError } from '../../support/errors.ts';
import { cannotUse } from './errors.ts';
import { knownVersion, requireUsable } from './schema.ts';
import { connectionStringOf } from './url.ts';

const DEADLINE_MS = 10_000;

/**
 * Gives the schema's version, or throws why a gateway could not use the database. It migrates nothing, since older
 * gateways may still be using it.
 */
export async function examineDatabase(url: string): Promise<number> {
  const connectionString = connectionStringOf(url);
  let client: pg.Client | undefined;
  try {
    client = new pg.Client({ connectionString, connectionTimeoutMillis: DEADLINE_MS, query_timeout: DEADLINE_MS });
    // A broken connection also fails the statement that is under way.
    client.on('error', () => {});
    await client.connect();
    await requireUsable(client);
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
