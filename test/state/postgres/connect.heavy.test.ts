// URLs beside psql, poolers and standbys. Each is tried by a gateway's start and by the doctor, which must agree.
import { randomUUID } from 'node:crypto';
import pg from 'pg';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { Database } from '../../../src/state/postgres/database.ts';
import { examineDatabase } from '../../../src/state/postgres/examine.ts';
import { runProgram } from '../../helpers/cli.ts';
import { tempFolder } from '../../helpers/files.ts';
import { describeNeeding } from '../../helpers/suites.ts';
import { pgbouncerNeeds, startPgbouncer } from '../../rigs/pgbouncer.js';
import { makeCertificate, postgresNeeds, sql, startPostgres } from '../../rigs/postgres.js';
import { freePort } from '../../rigs/sshd.js';

const IS_ENCRYPTED = 'select ssl from pg_stat_ssl where pid = pg_backend_pid()';

async function start(url) {
  const database = new Database({ url, graceSeconds: 20, member: { id: randomUUID(), folder: 'f', process: 'p' } });
  onTestFinished(() => database.close());
  await database.presence.open();
  return database;
}

const at = (url, ...ports) => url.replace(/@[^/]+/, `@${ports.map((port) => `127.0.0.1:${port}`)}`);

describeNeeding('connecting to PostgreSQL', { ...postgresNeeds, ...pgbouncerNeeds }, () => {
  let postgres;
  let url;
  beforeAll(async () => {
    postgres = await startPostgres();
    url = await postgres.newDatabase();
  });
  afterAll(() => postgres.stop());

  async function pooled(mode, serverPort = postgres.port) {
    const pooler = await startPgbouncer(serverPort, mode);
    onTestFinished(() => pooler.stop());
    return at(url, pooler.port);
  }

  test('a URL connects, with TLS or without, just where psql does', async () => {
    const stranger = tempFolder();
    makeCertificate(stranger);
    const byName = url.replace('127.0.0.1', 'localhost');
    const withoutTls = await pooled('session');
    const urls = [
      ...['', 'sslmode=disable', 'sslmode=allow', 'sslmode=prefer', 'sslmode=require', 'ssl=true', 'sslmode=verify-ca'],
      ...['channel_binding=require', 'channel_binding=require&sslmode=disable', 'ssl_min_protocol_version=TLSv1.3'],
      ...['prefer', 'require', 'verify-ca', 'verify-full'].flatMap((mode) =>
        [postgres.certificate, `${stranger}/cert.pem`].map((root) => `sslmode=${mode}&sslrootcert=${root}`),
      ),
    ].map((query) => `${url}?${query}`);
    urls.push(
      `${byName}?sslmode=verify-full&sslrootcert=${postgres.certificate}`,
      at(url, await freePort(), postgres.port),
    );
    urls.push(...['sslmode=require', 'channel_binding=require'].map((query) => `${withoutTls}?${query}`));

    const outcomes = { psql: {}, start: {}, doctor: {} };
    for (const each of urls) {
      const { code, stdout } = await runProgram('psql', ['-XAtw', '-c', IS_ENCRYPTED, each]);
      outcomes.psql[each] = code === 0 ? stdout === 't\n' : 'refused';
      const database = await start(each).catch(() => undefined);
      outcomes.start[each] = database ? (await database.query(IS_ENCRYPTED))[0].ssl : 'refused';
      await database?.close();
      outcomes.doctor[each] = await examineDatabase(each).then(
        () => outcomes.start[each],
        () => 'refused',
      );
    }
    expect(new Set(Object.values(outcomes.psql))).toEqual(new Set([true, false, 'refused']));
    expect(outcomes).toEqual({ psql: outcomes.psql, start: outcomes.psql, doctor: outcomes.psql });
  });

  test("sslrootcert=system trusts the system's authorities, and checks the name", async () => {
    const [byName, byAddress] = [url.replace('127.0.0.1', 'localhost'), url].map(
      (each) => `${each}?sslrootcert=system`,
    );
    await expect(start(byName)).rejects.toThrow(/self.signed certificate/);
    vi.stubEnv('SSL_CERT_FILE', postgres.certificate);
    onTestFinished(() => vi.unstubAllEnvs());
    expect(await (await start(byName)).query(IS_ENCRYPTED)).toEqual([{ ssl: true }]);
    await expect(start(byAddress)).rejects.toThrow(/does not match/);
  });

  test('through a pooler in session mode, both timeouts are in force', async () => {
    const through = await pooled('session');
    const settings =
      "select current_setting('statement_timeout') as a, current_setting('idle_in_transaction_session_timeout') as b";
    expect(await (await start(through)).query(settings)).toEqual([{ a: '30s', b: '20s' }]);
    expect(await examineDatabase(through)).toBeGreaterThan(0);
  });

  test('a pooler in transaction mode is refused by name', async () => {
    const through = await pooled('transaction');
    await expect(start(through)).rejects.toThrow('pooler in transaction mode');
    await expect(examineDatabase(through)).rejects.toThrow('pooler in transaction mode');
  });

  test('a pooler whose server is down is an outage', async () => {
    const database = await start(`${await pooled('session', await freePort())}?connect_timeout=2`);
    await expect(database.query('select')).rejects.toThrow('cannot be reached');
  });

  test('the doctor gives up on a query that gets no answer', async () => {
    const own = await postgres.newDatabase();
    await start(own);
    const holder = new pg.Client(own);
    await holder.connect();
    onTestFinished(() => holder.end());
    await holder.query('begin; lock table sysgate_schema');

    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => void vi.useRealTimers());
    const examined = examineDatabase(own).catch((error) => error.message);
    while ((await sql(own, 'select from pg_locks where not granted')).length === 0);
    vi.advanceTimersByTime(10_000);
    expect(await examined).toMatch(/^Cannot use the database \(Query read timeout/);
  });

  test('a standby is an outage until it is promoted, and of several hosts the writable one is found', async () => {
    const [primary, spare] = postgres.ports;
    const standby = await postgres.startStandby();
    const portOf = async (database) => (await database.query('select inet_server_port() as port'))[0].port;
    const [early, either] = [await start(at(url, spare)), await start(at(url, spare, primary))];
    await expect(portOf(early)).rejects.toThrow(/cannot be reached \(it is read-only/);
    await expect(examineDatabase(at(url, spare))).rejects.toThrow('it is read-only');
    expect(await portOf(either)).toBe(primary);

    await postgres.halt();
    await standby.promote();
    for (const database of [early, either]) await expect.poll(() => portOf(database)).toBe(spare);
  });
});
