// What every kind of store must do. `open()` gives `{ stores, another }`, where `another()` opens the same stores as a
// second gateway would. Stores that only one gateway can reach have no `another`, and keep no output.
import { describe, expect, onTestFinished, test } from 'vitest';
import { newCallId } from '../../src/calls/call.ts';
import { untilFinished } from '../../src/state/watching.ts';

export const OUTPUT_LIMITS = { maxKeptOutputBytes: 1000, maxKeptTotalBytes: 1500, retentionSeconds: 3600 };

const forever = () => new AbortController().signal;
const ending = (text) => ({ status: 'completed', exitCode: 0, result: { content: [{ type: 'text', text }] } });
const finished = (text = 'done') => ({ ...ending(text), finishedAt: Date.now() });

export const newTask = (fields = {}) => ({
  ...{ id: newCallId(), tool: 'Job', caller: 'ops', roles: ['operator'], arguments: { note: "it's\0 漢" } },
  ...{ status: 'running', createdAt: Date.now(), ...fields },
});

export async function admit({ tasks }, fields) {
  const task = newTask(fields);
  await tasks.admit(task, () => []);
  return task;
}

const REQUEST = {
  ...{ tool: 'Job', caller: 'ops', arguments: [{ name: 'note', value: "it's\0 漢" }, { name: 'key' }] },
  previews: [{ kind: 'diff', text: '-a\n+b\n', hosts: ['web1'] }],
  followUps: [{ step: 'check', command: 'nginx -t' }],
};

async function ask(stores) {
  const { id, createdAt } = await admit(stores, { status: 'pending' });
  const waiting = { id, request: REQUEST, via: ['web'], secondPerson: true, createdAt, expiresAt: createdAt + 60_000 };
  await stores.approvals.open(waiting);
  const leaving = new AbortController();
  onTestFinished(() => leaving.abort());
  return { waiting, leave: () => leaving.abort(), answered: stores.approvals.wait(id, leaving.signal) };
}

function keep({ output }, id, bytes) {
  const kept = output.write(id, 'ops');
  kept.write(bytes);
  kept.close();
  return kept;
}

const readAll = async ({ output }, id, caller = 'ops') => (await (await output.read(id, caller))?.(0, 9999))?.bytes;

export function describeStores(name, open, { isShared = true } = {}) {
  /** The second is another gateway's view where there can be one. */
  async function openTwo() {
    const { stores, another } = await open();
    return [stores, isShared ? await another() : stores];
  }

  describe(`${name}: tasks`, () => {
    test('a task reads back whole, and is listed oldest first without its result', async () => {
      const [mine, theirs] = await openTwo();
      const newer = await admit(mine);
      const older = await admit(mine, { createdAt: newer.createdAt - 5 });
      expect(await theirs.tasks.get(newer.id)).toMatchObject(newer);
      await mine.tasks.update(older.id, { ...finished('why\0 not'), status: 'failed' });
      const listed = await theirs.tasks.list();
      expect(listed).toMatchObject([{ id: older.id, status: 'failed', failure: 'why\0 not' }, { id: newer.id }]);
      expect(listed[0].result).toBeUndefined();
      for (const id of [newCallId(), '../x', "'"]) expect(await theirs.tasks.get(id)).toBeUndefined();
    });

    test('admission is one at a time, and counts only the active tasks', async () => {
      const both = await openTwo();
      const upToThree = (tasks) => {
        if (tasks.length >= 3) throw new Error('full');
      };
      const tries = Array.from({ length: 10 }, (_, index) => both[index % 2].tasks.admit(newTask(), upToThree));
      expect((await Promise.allSettled(tries)).filter(({ reason }) => reason?.message === 'full')).toHaveLength(7);
      const [first] = await both[0].tasks.list();
      for (const { tasks } of both) await tasks.update(first.id, finished());
      await both[1].tasks.admit(newTask(), upToThree);
      expect(await both[0].tasks.list()).toHaveLength(4);
    });

    test('a watcher sees the output, a request to cancel, and the end, after which nothing changes', async () => {
      const [mine, theirs] = await openTwo();
      const { id } = await admit(mine);
      let seen;
      const end = untilFinished(theirs.tasks, id, forever(), (task) => {
        seen = task;
      });
      await mine.tasks.setLatestOutput(id, 'half\0way');
      await expect.poll(() => seen?.latestOutput).toBe('half\0way');
      await theirs.tasks.requestCancel(id);
      await expect.poll(() => seen.status).toBe('stopping');
      expect(await theirs.tasks.list()).toMatchObject([{ status: 'stopping' }]);
      await mine.tasks.update(id, finished());
      expect(await end).toMatchObject(ending('done'));
      await mine.tasks.update(id, finished('again'));
      expect(await theirs.tasks.get(id)).toMatchObject(ending('done'));
    });

    test('a removed task ends the wait for it', async () => {
      const [mine, theirs] = await openTwo();
      const { id } = await admit(mine);
      const end = untilFinished(mine.tasks, id, forever());
      await theirs.tasks.remove(id);
      expect(await end).toBeUndefined();
    });

    if (!isShared) return;
    test('what a gateway leaves unreported goes to exactly one other, which then owns a detached task', async () => {
      const { stores: first, another } = await open();
      const others = [await another(), await another()];
      const [detached, unreported, reported] = [await admit(first), await admit(first), await admit(first)];
      await first.tasks.update(detached.id, { handle: { kind: 'test', at: 1 } });
      for (const { id } of [unreported, reported]) await first.tasks.update(id, finished());
      await first.tasks.markReported(reported.id);
      expect(await others[0].tasks.takeOver(() => true)).toEqual([]);
      await first.close();

      const taken = [];
      const takeOver = (stores) =>
        stores.tasks.takeOver(() => true).then((tasks) => tasks.map((task) => ({ ...task, stores })));
      await expect.poll(async () => taken.push(...(await Promise.all(others.map(takeOver))).flat())).toBe(2);
      expect(taken.map(({ id }) => id).sort()).toEqual([detached.id, unreported.id].sort());
      const next = taken.find(({ id }) => id === detached.id);
      expect(next).toMatchObject({ status: 'running', handle: { kind: 'test', at: 1 } });
      await next.stores.tasks.update(detached.id, finished());
      for (const { tasks } of others) expect(await tasks.get(detached.id)).toMatchObject(ending('done'));
    });
  });

  describe(`${name}: approvals`, () => {
    test('of two answers one counts, with its approver and reason', async () => {
      const [mine, theirs] = await openTwo();
      const question = await ask(mine);
      expect(await theirs.approvals.list()).toEqual([question.waiting]);
      const answers = ['approved', 'denied'].map((verdict) => ({
        verdict,
        approver: verdict,
        channel: 'web',
        reason: "it's so",
      }));
      const given = await Promise.allSettled(
        answers.map((answer) => theirs.approvals.answer(question.waiting, answer)),
      );
      expect(given.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
      expect(await question.answered).toEqual(answers[given.findIndex(({ status }) => status === 'fulfilled')]);
      expect(await theirs.approvals.list()).toEqual([]);
    });

    test('an answer that meets the deadline counts for both sides, or for neither', async () => {
      const [mine, theirs] = await openTwo();
      for (let delay = -1; delay < 8; delay++) {
        const question = await ask(mine);
        if (delay < 0) question.leave();
        else setTimeout(question.leave, delay);
        const [given] = await Promise.allSettled([theirs.approvals.answer(question.waiting, { verdict: 'approved' })]);
        expect((await question.answered)?.verdict).toBe(given.status === 'fulfilled' ? 'approved' : undefined);
      }
    });

    test('an answer to another request, or to a question that has closed, has no effect', async () => {
      const [mine, theirs] = await openTwo();
      const question = await ask(mine);
      const approve = (shown) => theirs.approvals.answer(shown, { verdict: 'approved' });
      await expect(approve({ ...question.waiting, request: { ...REQUEST, previews: [] } })).rejects.toThrow(
        'had no effect',
      );
      question.leave();
      expect(await question.answered).toBeUndefined();
      await expect(approve(question.waiting)).rejects.toThrow('had no effect');
      expect(await theirs.approvals.list()).toEqual([]);
    });
  });

  describe(`${name}: output`, () => {
    if (!isShared) {
      return test('none is kept', async () => expect((await open()).stores.output.write('a', 'ops')).toBeUndefined());
    }

    test('any bytes are kept whole, appended to and read by range, for their caller alone', async () => {
      const [mine, theirs] = await openTwo();
      const [id, bytes] = [newCallId(), Buffer.from([0, 0xff, 0xc3, 10, 39])];
      expect(keep(mine, id, bytes).advice()).toContain(id);
      keep(mine, id, bytes);
      await expect.poll(() => readAll(theirs, id)).toEqual(Buffer.concat([bytes, bytes]));
      const read = await theirs.output.read(id, 'ops');
      expect(await read(3, 4)).toEqual({ bytes: Buffer.from([10, 39, 0, 0xff]), size: 10 });
      expect(await readAll(theirs, id, 'other')).toBeUndefined();
    });

    test("each output is bounded, and so is the total, but an active task's stays", async () => {
      const [mine, theirs] = await openTwo();
      const ids = [(await admit(mine)).id, newCallId(), newCallId()];
      for (const id of ids) {
        expect(keep(mine, id, Buffer.alloc(1200)).advice()).toContain('limits.maxKeptOutputBytes');
        await expect.poll(() => readAll(theirs, id)).toHaveLength(1000);
        // Ages are told apart by a coarse clock.
        const later = Date.now() + 20;
        await expect.poll(Date.now).toBeGreaterThan(later);
      }
      await mine.output.prune();
      const sizes = () => Promise.all(ids.map(async (id) => (await readAll(theirs, id))?.length));
      await expect.poll(sizes).toEqual([1000, undefined, 1000]);
    });
  });
}
