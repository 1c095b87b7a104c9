import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { readPage } from '../../../src/audit/history-calls.ts';
import { newCallId } from '../../../src/calls/call.ts';
import { MAX_SESSIONS_PER_OWNER } from '../../../src/catalog/sessions.ts';
import { FileStores } from '../../../src/state/files/index.ts';
import { Database } from '../../../src/state/postgres/database.ts';
import { importTasks } from '../../../src/state/postgres/import.ts';
import { PostgresStores } from '../../../src/state/postgres/index.ts';
import { MIGRATIONS, migrate } from '../../../src/state/postgres/schema.ts';
import { TakenOver } from '../../../src/state/stores.ts';
import { tempFolder } from '../../helpers/files.ts';
import { describeNeeding } from '../../helpers/suites.ts';
import { startLink } from '../../rigs/link.js';
import { PASSWORD, postgresNeeds, sql, startPostgres } from '../../rigs/postgres.js';
import { describeStores, newTask, OUTPUT_LIMITS } from '../contract.ts';
import { at, collect, describeHistory, line, secondsOf } from '../history-contract.ts';

const anyJob = () => true;

describeNeeding('PostgreSQL', postgresNeeds, () => {
  let postgres;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres.stop());

  async function open(url, { limits = {}, ...options } = {}) {
    const stores = new PostgresStores({
      ...{ url, stateDir: tempFolder(), graceSeconds: 20, historyDays: 0, ...options },
      limits: { ...OUTPUT_LIMITS, callsPerMinute: 0, ...limits },
    });
    onTestFinished(() => stores.close());
    await stores.open();
    return stores;
  }

  async function openTwo(options = {}) {
    const url = await postgres.newDatabase();
    return Promise.all([open(url, options), open(url, options)]);
  }

  /** `far` reaches the database through a link that can be cut. */
  async function openAcrossLink(options = {}) {
    const url = await postgres.newDatabase();
    const link = await startLink(postgres.port);
    onTestFinished(() => link.stop());
    const farUrl = url.replace(`:${postgres.port}/`, `:${link.port}/`);
    const [near, far] = [await open(url, { ...options, stateDir: tempFolder() }), await open(farUrl, options)];
    async function cut() {
      link.isDown = true;
      link.drop();
      await expect.poll(() => far.isReady).toBe(false);
    }
    function restoreLink() {
      link.isDown = false;
    }
    async function mend() {
      restoreLink();
      await expect.poll(() => far.isReady).toBe(true);
    }
    return { url, near, far, cut, restoreLink, mend };
  }

  async function admit({ tasks }, handle = undefined) {
    const task = newTask();
    await tasks.admit(task, () => []);
    if (handle) await tasks.update(task.id, { handle });
    return task.id;
  }

  const ended = (text) => ({
    status: 'completed',
    finishedAt: Date.now(),
    result: { content: [{ type: 'text', text }] },
  });
  const outputOf = async ({ output }, id) => (await (await output.read(id, 'ops'))?.(0, 9e6))?.bytes;

  describeStores('postgres', async () => {
    const url = await postgres.newDatabase();
    const stateDir = tempFolder();
    return { stores: await open(url, { stateDir }), another: () => open(url, { stateDir }) };
  });

  const replicaOf = new WeakMap();
  describeHistory(
    'the database',
    async () => {
      const url = await postgres.newDatabase();
      const stores = await open(url);
      replicaOf.set(stores.history, { url, stores });
      return stores.history;
    },
    async (history) => {
      const { url, stores } = replicaOf.get(history);
      expect((await readPage(history, { outcome: 'started' }, 9)).calls).toHaveLength(1);
      expect((await readPage(history, { outcome: 'interrupted' }, 9)).calls).toEqual([]);
      await stores.close();
      return (await open(url)).history;
    },
  );

  describe('the schema', () => {
    test('is made once by replicas that start together, and a later step keeps the data', async () => {
      const url = await postgres.newDatabase();
      const [first] = await Promise.all([open(url), open(url), open(url)]);
      const id = await admit(first);
      const client = new pg.Client(url);
      await client.connect();
      onTestFinished(() => client.end());
      await expect(
        migrate(client, [...MIGRATIONS, 'alter table sysgate_tasks add half int; nonsense']),
      ).rejects.toThrow();
      await client.query('rollback');
      await migrate(client, [...MIGRATIONS, 'alter table sysgate_tasks add half int']);
      expect(await sql(url, 'select id, half from sysgate_tasks')).toEqual([{ id, half: null }]);
      await expect(open(url)).rejects.toThrow(
        `has schema version ${MIGRATIONS.length + 1}, and this sysgate knows only up to ${MIGRATIONS.length}`,
      );
    });

    test('that is newer when a replica comes back is named as that, and not as an outage', async () => {
      const { url, far, cut, restoreLink } = await openAcrossLink();
      await cut();
      await sql(url, 'insert into sysgate_schema values (99)');
      restoreLink();
      const refusal = () => admit(far).catch((error) => error.message);
      await expect.poll(refusal).toMatch(/^The database has schema version 99.*Upgrade sysgate/);
      expect(far.isReady).toBe(false);
    });
  });

  test('an import tells running tasks apart by what will record their end', async () => {
    const database = new Database({ url: await postgres.newDatabase(), graceSeconds: 20 });
    onTestFinished(() => database.close());
    await database.presence.open();
    const files = new FileStores(tempFolder(), OUTPUT_LIMITS);
    onTestFinished(() => files.close());
    const [local, remote, inWorker] = ['local', 'hosts', 'worker'].map((kind) => newTask({ handle: { kind } }));
    for (const task of [local, remote, inWorker]) await files.tasks.admit(task, () => []);
    for (const task of [remote, inWorker]) files.tasks.handOver(task, 'a gateway that has stopped');
    expect(await importTasks(database, files)).toMatchObject({
      added: 0,
      attended: [local.id],
      onHosts: [{ id: remote.id }],
      unattended: [inWorker.id],
    });
  });

  describe('connecting', () => {
    test('checks the certificate under verify-full', async () => {
      const url = (await postgres.newDatabase()).replace('127.0.0.1', 'localhost');
      await expect(open(`${url}?sslmode=verify-full`)).rejects.toThrow(/self.signed certificate/);
      await open(`${url}?sslmode=verify-full&sslrootcert=${postgres.certificate}`);
      const mine =
        "select distinct ssl from pg_stat_ssl join pg_stat_activity using (pid) where application_name = 'sysgate'";
      expect(await sql(url, `${mine} and datname = current_database()`)).toEqual([{ ssl: true }]);
    });

    test('says so if the URL lacks the password', async () => {
      const url = (await postgres.newDatabase()).replace(`:${PASSWORD}`, '');
      await expect(open(url)).rejects.toThrow('it asks for a password, and the URL has none');
    });

    test('refuses a wrong password without showing it', async () => {
      const url = (await postgres.newDatabase()).replace(PASSWORD, 'a-wrong-one');
      const { message } = await open(url).catch((error) => error);
      expect(message).toContain('password authentication failed');
      expect(message).not.toContain('a-wrong-one');
    });
  });

  describe('what replicas share', () => {
    test.each([7, 200])('a limit of %i a minute holds for the two together', async (callsPerMinute) => {
      const both = await openTwo({ limits: { callsPerMinute } });
      const began = performance.now();
      const takes = Array.from({ length: 2 * callsPerMinute }, (_, index) => both[index % 2].allowances.take('ops\0'));
      const allowed = (await Promise.all(takes)).filter((seconds) => seconds === 0).length;
      const regained = ((performance.now() - began) / 60_000) * callsPerMinute;
      expect(allowed).toBeGreaterThanOrEqual(callsPerMinute);
      expect(allowed).toBeLessThanOrEqual(callsPerMinute + regained);
      expect(await both[0].allowances.take('ci')).toBe(0);
    });

    test('a ticket is spent once', async () => {
      const both = await openTwo();
      const keys = await Promise.all(both.map(({ tickets }) => tickets.key()));
      expect(keys[0]).toEqual(keys[1]);
      const ticket = await both[0].tickets.issue(60);
      expect((await Promise.all(both.map(({ tickets }) => tickets.spend(ticket)))).sort()).toEqual([false, true]);
    });

    test("sessions end when they expire, and beyond their owner's share", async () => {
      const [{ sessions: mine }, { sessions: theirs }] = await openTwo();
      const session = { owner: 'ops\0', sealedToken: 'x', expiresAt: Date.now() + 600_000 };
      for (let key = 0; key <= MAX_SESSIONS_PER_OWNER; key++) await mine.put(String(key), session);
      await mine.put('old', { ...session, owner: 'ci', expiresAt: Date.now() - 1000 });
      await theirs.remove('2');
      const found = await Promise.all(['0', '1', '2', 'old'].map((key) => theirs.get(key)));
      expect(found).toEqual([undefined, session, undefined, undefined]);
    });

    test('output of several chunks is read by range, and the next owner goes on from the middle', async () => {
      const [mine, theirs] = await openTwo({ limits: { maxKeptOutputBytes: 9e6 } });
      const [id, bytes] = [await admit(mine, { kind: 'hosts' }), Buffer.alloc(2_500_000, '\0\xfe\nabcd', 'latin1')];
      const kept = mine.output.write(id, 'ops');
      kept.write(bytes);
      kept.close();
      await mine.close();
      const read = await theirs.output.read(id, 'ops');
      expect(await read(1_048_570, 20)).toEqual({ bytes: bytes.subarray(1_048_570, 1_048_590), size: 2_500_000 });
      await theirs.tasks.takeOver(anyJob);
      const resumed = theirs.output.write(id, 'ops', 1_500_000);
      resumed.write(Buffer.from('the rest'));
      resumed.close();
      const expected = Buffer.concat([bytes.subarray(0, 1_500_000), Buffer.from('the rest')]);
      expect((await outputOf(theirs, id)).equals(expected)).toBe(true);
    });

    test('history and output go when they are too old', async () => {
      const url = await postgres.newDatabase();
      const stores = await open(url, { historyDays: 30 });
      const daysAgo = (days) => line(days, { time: new Date(Date.now() - days * 86_400_000).toISOString() });
      for (const days of [31, 29]) await stores.history.append(daysAgo(days));
      const id = newCallId();
      stores.output.write(id, 'ops').close();
      expect(await outputOf(stores, id)).toBeDefined();
      await stores.history.flush();
      await sql(url, "update sysgate_outputs set written_at = now() - interval '2 hours'");
      await Promise.all([stores.prune(), stores.output.prune()]);
      expect((await collect(stores.history)).map((entry) => entry.id)).toEqual(['000000000029']);
      expect(await outputOf(stores, id)).toBeUndefined();
    });

    test("a task's end stands for it once, in whatever order its lines arrive", async () => {
      const [{ history: owner }, { history: heir }] = await openTwo();
      const task = { call: 'aaaaaaaaaaaa', task: 'aaaaaaaaaaaa' };
      await heir.append(line(2, { ...task, exitCode: 0 }));
      await heir.flush();
      for (const more of [{ exitCode: 0 }, { outcome: 'started' }, { outcome: 'error' }]) {
        await owner.append(line(3, { ...task, ...more }));
      }
      expect((await readPage(owner, {}, 9)).calls).toMatchObject([{ outcome: 'ok' }]);
      expect(await collect(owner, { id: task.call })).toHaveLength(3);
    });

    test("a line that settles a task's change is not taken for a repeat of its end", async () => {
      const [{ history }] = await openTwo();
      const task = { call: 'aaaaaaaaaaaa', task: 'aaaaaaaaaaaa', outcome: 'unknown' };
      for (const [second, state] of ['unknown', 'putBack'].entries()) {
        await history.append(line(second, { ...task, change: { state, parts: [{ state }] } }));
      }
      expect((await readPage(history, {}, 9)).calls).toMatchObject([{ change: { state: 'putBack' } }]);
    });

    test('a search by time finds a line from a clock that was set back', async () => {
      const [{ history }] = await openTwo();
      for (const second of [1, 5000, 2]) await history.append(line(second));
      expect(secondsOf(await collect(history, { until: at(3) }))).toEqual([2, 1]);
    });
  });

  describe('a replica that is cut off', () => {
    test("with no disk for its lines, takes a change's start only while the database does", async () => {
      const stateDir = tempFolder();
      const { url, far, cut } = await openAcrossLink({ stateDir });
      symlinkSync('no/where', join(stateDir, 'replica/outbox'));
      const start = { changes: true, outcome: 'started' };
      await far.history.append(line(1, start));
      expect(await sql(url, 'select from sysgate_history')).toHaveLength(1);
      await cut();
      await expect(far.history.append(line(2, start))).rejects.toThrow('database cannot be reached');
      await far.history.append(line(3, { changes: false }));
    });

    test('refuses new tasks with the reason, and delivers what it held once it is back', async () => {
      const { near, far, cut, mend } = await openAcrossLink({ limits: { callsPerMinute: 2 } });
      const id = await admit(far);
      await cut();
      await expect(admit(far)).rejects.toThrow(/database cannot be reached.*Nothing was started/);
      expect(await Promise.all([1, 2, 3].map(() => far.allowances.take('ops')))).toEqual([0, 0, 30]);
      far.output.write(id, 'ops').write(Buffer.from('meanwhile'));
      const refusal = line(1, { kind: 'auth', call: undefined, outcome: 'refused' });
      await Promise.all([far.history.append(refusal), far.history.append(refusal)]);
      const saved = far.tasks.update(id, ended('done'));
      expect(await near.tasks.takeOver(anyJob)).toEqual([]);
      expect(await near.tasks.get(id)).toMatchObject({ status: 'running' });
      await mend();
      await saved;
      expect(await near.tasks.list()).toMatchObject([{ id, status: 'completed' }]);
      expect(String(await outputOf(near, id))).toBe('meanwhile');
      await expect.poll(() => collect(near.history)).toHaveLength(2);
    });

    test('learns only once it is back that a task is still its own', async () => {
      const { far, cut, mend } = await openAcrossLink();
      const id = await admit(far);
      await cut();
      const answered = far.tasks.isStillOwn(id).then((isOwn) => ({ isOwn, isReady: far.isReady }));
      await mend();
      expect(await answered).toEqual({ isOwn: true, isReady: true });
    });

    /** Resolves once `near` has taken the replica that is cut off for gone, and has taken over so many tasks. */
    async function takeOver(near, count) {
      const taken = [];
      await expect.poll(async () => taken.push(...(await near.tasks.takeOver(anyJob)))).toBe(count);
      return taken;
    }

    const endTheWait = (url, id) => sql(url, 'update sysgate_tasks set awaited_until = now() where id = $1', [id]);

    test('may go on with a task that has waited for it, but not with one that was taken over or lost', async () => {
      const { url, near, far, cut, mend } = await openAcrossLink({ graceSeconds: 2 });
      const [taken, lost, waiting] = [await admit(far, { kind: 'hosts' }), await admit(far), await admit(far)];
      await cut();
      await takeOver(near, 1);
      await endTheWait(url, lost);
      await takeOver(near, 1);
      await mend();
      expect(await Promise.all([taken, lost, waiting].map((id) => far.tasks.isStillOwn(id)))).toEqual([
        false,
        false,
        true,
      ]);
    });

    test("cannot write over the next owner's work or over a loss, and ends a task that has waited for it", async () => {
      const { url, near, far, cut, mend } = await openAcrossLink({ graceSeconds: 2 });
      const remote = await admit(far, { kind: 'hosts' });
      const [lost, waiting] = [await admit(far, { kind: 'local' }), await admit(far, { kind: 'local' })];
      await cut();
      expect(await takeOver(near, 1)).toMatchObject([{ id: remote, status: 'running' }]);
      expect(await near.tasks.get(waiting)).toMatchObject({
        status: 'running',
        message: expect.stringContaining('has gone'),
      });
      await endTheWait(url, lost);
      const [loss] = await takeOver(near, 1);
      expect([loss.status, loss.result.content[0].text]).toEqual(['failed', expect.stringContaining('not known')]);
      near.output.write(remote, 'ops', 0).write(Buffer.from('next'));

      await mend();
      await far.tasks.takeOver(anyJob);
      far.output.write(remote, 'ops').write(Buffer.from('the one that woke'));
      await expect(far.tasks.update(remote, ended('stale'))).rejects.toThrow(TakenOver);
      for (const id of [lost, waiting]) await far.tasks.update(id, ended('true'));
      expect(await near.tasks.get(remote)).toMatchObject({ status: 'running' });
      expect(String(await outputOf(near, remote))).toBe('next');
      expect(await near.tasks.get(lost)).toEqual(loss);
      expect(await near.tasks.get(waiting)).toMatchObject({ status: 'completed', result: ended('true').result });
    });

    test('finds no answer to act on for a waiting call that was given up meanwhile', async () => {
      const { url, near, far, cut } = await openAcrossLink({ graceSeconds: 2 });
      const task = newTask({ status: 'pending' });
      await far.tasks.admit(task, () => {});
      await far.approvals.open({ id: task.id });
      await sql(url, `update sysgate_questions set stage = 'answered', answer = '{"verdict":"approved"}'`);
      await cut();
      await endTheWait(url, task.id);
      const [{ result }] = await takeOver(near, 1);
      expect(result.content[0].text).toContain('Call the tool again');
      expect(await sql(url, 'select from sysgate_questions')).toEqual([]);
    });

    test('keeps a request to cancel for its next start', async () => {
      const stateDir = tempFolder();
      const { url, far, cut } = await openAcrossLink({ stateDir });
      const id = await admit(far, { kind: 'local' });
      await cut();
      await expect(far.tasks.requestCancel(id)).rejects.toThrow('database cannot be reached');
      await far.close();
      const next = await open(url, { stateDir });
      await expect.poll(async () => (await next.tasks.get(id)).status).toBe('stopping');
    });
  });
});
