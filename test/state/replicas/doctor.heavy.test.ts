import { afterAll, beforeAll, expect, test } from 'vitest';
import { runCli } from '../../helpers/cli.ts';
import { configFile } from '../../helpers/files.ts';
import { describeNeeding } from '../../helpers/suites.ts';
import { PASSWORD, postgresNeeds, sql, startPostgres } from '../../rigs/postgres.js';
import { freePort } from '../../rigs/sshd.js';

const configFor = (url, postgres = { urlFile: 'database.url' }) =>
  configFile({ store: { postgres } }, { 'database.url': url });

async function doctor(config) {
  const { code, stdout } = await runCli(['doctor', '--config', config]);
  expect(stdout).not.toContain(PASSWORD);
  return [code, /^database\n +(.*)/m.exec(stdout)?.[1]];
}

describeNeeding('doctor with a database', postgresNeeds, () => {
  let postgres;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres.stop());

  test('it creates no table, and tells an empty, a current and a newer schema apart', async () => {
    const url = await postgres.newDatabase();
    const config = configFor(url);
    expect(await doctor(config)).toEqual([0, expect.stringMatching(/^ok .*will create its tables/)]);
    expect(await sql(url, "select from pg_tables where tablename like 'sysgate%'")).toEqual([]);

    await runCli(['history', '--config', config]);
    expect(await doctor(config)).toEqual([0, expect.stringMatching(/^ok .*version 2\.$/)]);

    await sql(url, 'insert into sysgate_schema values (99)');
    expect(await doctor(config)).toEqual([1, expect.stringMatching(/^missing .*version 99.*Upgrade sysgate/)]);
  });

  test('it names a wrong password, a wrong port and a missing right', async () => {
    const url = await postgres.newDatabase();
    await sql(url, 'revoke create on schema public from public, pg_database_owner');
    for (const [wrong, cause] of [
      [url.replace(PASSWORD, 'wrong'), 'password authentication failed'],
      [url.replace(`:${postgres.port}/`, `:${await freePort()}/`), 'ECONNREFUSED'],
      [url, 'may not create tables'],
    ]) {
      expect(await doctor(configFor(wrong))).toEqual([1, expect.stringContaining(cause)]);
    }
  });

  test('a URL that only the service is given is no fault', async () => {
    expect(await doctor(configFor('', { credential: 'database' }))).toEqual([
      0,
      expect.stringContaining('Not checked'),
    ]);
  });
});
