// fixtures/schema-1 is from one run of release 84572b0, with a database and an audit file: that file, the rows of
// sysgate_history, and in calls.jsonl each call as that release's API gave it.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { MIGRATIONS, migrate } from '../../src/state/postgres/schema.ts';
import { runCli } from '../helpers/cli.ts';
import { configFile } from '../helpers/files.ts';
import { describeNeeding } from '../helpers/suites.ts';
import { postgresNeeds, startPostgres } from '../rigs/postgres.js';

const fixture = (name) => readFileSync(join(import.meta.dirname, 'fixtures/schema-1', name), 'utf8');
const linesOf = (name) => fixture(name).trim().split('\n').map(JSON.parse);

async function expectAsReleased(config) {
  const history = async (...args) =>
    JSON.parse((await runCli(['history', '--json', '--config', config, ...args])).stdout);
  const released = linesOf('calls.jsonl');
  expect(await history()).toEqual({ calls: released.map(({ events, output, ...listed }) => listed) });
  const approved = released.find(({ approval }) => approval?.verdict === 'approved');
  const forbidden = released.find(({ reason }) => reason === 'forbidden');
  for (const call of [approved, forbidden]) expect(await history(call.id)).toEqual(call);
}

test('an audit file reads as it did in the release that wrote it', () =>
  expectAsReleased(configFile({ audit: { file: 'audit.jsonl' } }, { 'audit.jsonl': fixture('audit.jsonl') })));

describeNeeding('PostgreSQL', postgresNeeds, () => {
  test('rows read as they did in the release that wrote them', async () => {
    const postgres = await startPostgres();
    onTestFinished(() => postgres.stop());
    const url = await postgres.newDatabase();
    const client = new pg.Client(url);
    await client.connect();
    await migrate(client, MIGRATIONS.slice(0, 1));
    await client.query(
      `insert into sysgate_history overriding system value
      select * from json_populate_recordset(null::sysgate_history, $1)`,
      [JSON.stringify(linesOf('rows.jsonl'))],
    );
    await client.end();
    await expectAsReleased(configFile({ store: { postgres: { urlFile: 'url', historyDays: 0 } } }, { url }));
  });
});
