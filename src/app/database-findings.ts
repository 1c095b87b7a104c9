import type { Finding } from '../builtins/toolset.ts';
import { databaseUrl } from '../config/store.ts';
import type { PostgresConfig } from '../config/types.ts';
import { examineDatabase } from '../state/postgres/examine.ts';
import { messageOf } from '../support/errors.ts';

export async function databaseFindings(postgres: PostgresConfig): Promise<Finding[]> {
  if (postgres.credential && !process.env.CREDENTIALS_DIRECTORY) {
    const message = 'Not checked: only the service is given the URL. Its /readyz says whether it reaches the database.';
    return [{ status: 'optional', message }];
  }
  try {
    const version = await examineDatabase(databaseUrl(postgres));
    const tables = version === 0 ? 'The first gateway will create its tables.' : `Its schema is version ${version}.`;
    return [{ status: 'ok', message: `The database answers. ${tables}` }];
  } catch (error) {
    return [{ status: 'missing', message: messageOf(error) }];
  }
}
