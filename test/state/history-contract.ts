import { describe, expect, test } from 'vitest';
import { startOfList } from '../../src/audit/history.ts';
import { readCall, readPage } from '../../src/audit/history-calls.ts';

const START = Date.parse('2026-12-01T09:00:00Z');
export const at = (second) => new Date(START + second * 1000);

/** A line at `second`, of a call whose ID is that number. */
export const line = (second, more = {}) => ({
  time: at(second).toISOString(),
  caller: 'token:ops',
  kind: 'tool',
  name: 'Restart',
  call: String(second).padStart(12, '0'),
  outcome: 'ok',
  ...more,
});

export async function collect(history, filter = {}) {
  const entries = [];
  for await (const entry of history.query(filter)) entries.push(entry);
  return entries;
}

export const secondsOf = (entries) => entries.map((entry) => (Date.parse((entry.line ?? entry).time) - START) / 1000);

/**
 * What every `History` must do. `open` gives an empty one, which it removes when the test ends. One that itself knows
 * which gateway wrote a line needs `afterItsGateway`, which stops that gateway and gives the history of another.
 */
export function describeHistory(name, open, afterItsGateway?) {
  async function holding(...lines) {
    const history = await open();
    await Promise.all(lines.map((each) => history.append(each)));
    return history;
  }

  const task = { call: 'aaaaaaaaaaaa', task: 'aaaaaaaaaaaa' };
  const approval = { verdict: 'approved', channel: 'web', approver: 'token:lead' };

  describe(`${name} as a History`, () => {
    test('is empty at first', async () => {
      expect(await collect(await open())).toEqual([]);
    });

    test('gives lines back unchanged, whatever text they hold', async () => {
      const text = 'a\n"b"\\ \u0000\u001b[2J\u202e é 漢 😀 \'; --';
      const written = line(1, {
        caller: `proxy:${text}`,
        name: text,
        arguments: { [text]: [text, 1.5] },
        output: text,
      });
      const history = await holding(written, line(2));
      const entries = await collect(history, { tool: text, callers: [written.caller] });
      expect(entries.map((entry) => entry.line)).toEqual([written]);
    });

    test('gives the newest first, in the order of appending, even if the clock was set back', async () => {
      expect(secondsOf(await collect(await holding(line(5), line(6), line(1), line(2))))).toEqual([2, 1, 6, 5]);
    });

    test('applies each condition, and all of them together', async () => {
      const history = await holding(
        line(1, { caller: 'token:ci' }),
        line(2, { name: 'Backup', outcome: 'error' }),
        line(3, { hosts: [{ name: 'web-01', outcome: 'ok' }] }),
        // It holds every value that is searched for, each in the wrong place.
        line(4, { arguments: { a: 'token:ci', name: 'Backup', outcome: 'error', host: 'web-01' } }),
        line(5, { caller: undefined, kind: 'auth', name: undefined, call: undefined, outcome: 'refused' }),
      );
      for (const [filter, expected] of [
        [{ callers: ['token:ci', 'nobody'] }, [1]],
        [{ callers: [] }, []],
        [{ tool: 'Backup' }, [2]],
        [{ tool: 'Back%' }, []],
        [{ outcome: 'error' }, [2]],
        [{ host: 'web-01' }, [3]],
        [{ since: at(2), until: at(4) }, [3, 2]],
        [{ since: at(2), callers: ['token:ops'], outcome: 'ok', tool: 'Restart' }, [4, 3]],
      ]) {
        expect(secondsOf(await collect(history, filter)), JSON.stringify(filter)).toEqual(expected);
      }
    });

    test('gives only the latest line of a call, under any filter and on any page', async () => {
      const history = await holding(
        line(1, { ...task, outcome: 'started' }),
        line(2, { task: '000000000002', outcome: 'started' }),
        line(3),
        line(4, { ...task, outcome: 'error' }),
      );
      const entries = await collect(history);
      expect(secondsOf(entries)).toEqual([4, 3, 2]);
      expect(secondsOf(await collect(history, { outcome: 'started' }))).toEqual([2]);
      expect(secondsOf(await collect(history, { until: at(4) }))).toEqual([3, 2]);
      expect(secondsOf(await collect(history, { after: entries[1].cursor }))).toEqual([2]);
    });

    test('takes a call whose latest line is a yes for started, not for ended well', async () => {
      const history = await holding(
        line(1, { ...task, outcome: 'started' }),
        line(2, { ...task, kind: 'approval', approval }),
      );
      expect(await collect(history, { outcome: 'ok' })).toEqual([]);
      const { calls } = await readPage(history, { outcome: 'started' }, 50);
      expect(calls).toMatchObject([{ id: task.call, kind: 'tool', outcome: 'started', approval }]);
    });

    test('takes a change that is no task for interrupted once its gateway has gone, unless it has an end', async () => {
      const started = { outcome: 'started', changes: true, gateway: '1_0_gone' };
      const history = await open();
      for (const each of [line(1, started), line(2, started), line(3, { call: line(2).call, changes: true })]) {
        await history.append(each);
      }
      const reader = (await afterItsGateway?.(history)) ?? history;
      const listed = async (filter) => (await readPage(reader, filter, 9)).calls.map(({ outcome }) => outcome);
      expect(await listed({})).toEqual(['ok', 'interrupted']);
      expect(await listed({ outcome: 'interrupted' })).toEqual(['interrupted']);
      expect(await listed({ outcome: 'started' })).toEqual([]);
      expect((await readCall(reader, { id: line(1).call })).outcome).toBe('interrupted');
      expect((await readCall(reader, { id: line(2).call })).outcome).toBe('ok');
    });

    test('pages lose and repeat nothing, though lines share a time and more arrive', async () => {
      const calls = ['a', 'b', 'c', 'd', 'e'];
      const history = await holding(...calls.map((call) => line(1, { call })));
      const seen = [];
      for (let after, second = 2; after || second === 2; second++) {
        const page = await readPage(history, { after }, 2);
        seen.push(...page.calls.map(({ id }) => id));
        after = page.next;
        await history.append(line(second));
      }
      expect(seen).toEqual(calls.toReversed());
    });

    test('a call that ends between two pages keeps its place in that list, and reads as ended', async () => {
      const history = await holding(line(1), line(2, { ...task, outcome: 'started' }), line(3));
      const { next } = await readPage(history, {}, 1);
      await history.append(line(4, { ...task, outcome: 'error' }));
      await history.append(line(5));
      const { calls } = await readPage(history, { after: next }, 9);
      expect(calls).toMatchObject([{ id: task.call, outcome: 'error' }, { id: line(1).call }]);
      expect(secondsOf(await collect(history, { after: startOfList(next) }))).toEqual([3, 2, 1]);
      expect(secondsOf(await collect(history))).toEqual([5, 4, 3, 1]);
    });

    test('lists changes alone, with the calls of a release that did not tell them from reads', async () => {
      const history = await holding(
        line(1),
        line(2, { changes: true, arguments: { changes: false } }),
        line(3, { changes: false, arguments: { changes: true } }),
        line(4, { changes: true, outcome: 'refused' }),
        line(5, { kind: 'resource' }),
      );
      expect(secondsOf(await collect(history, { changes: true }))).toEqual([2, 1]);
    });

    test.each(['yesterday', '2026-12-01', '000000000001'])('refuses %s as a cursor', async (after) => {
      await expect(readPage(await holding(line(1)), { after }, 2)).rejects.toThrow('that the last page gave');
    });

    test('gives every line of one call, and keeps it from other callers', async () => {
      const history = await holding(
        line(1, { ...task, outcome: 'started', command: 'reboot' }),
        line(2, { ...task, kind: 'approval', approval }),
        line(3),
        line(4, { kind: 'cancellation', caller: 'token:lead', call: undefined, task: task.task }),
        line(5, { ...task, outcome: 'cancelled' }),
      );
      const call = await readCall(history, { id: task.call });
      expect(call).toMatchObject({ caller: 'token:ops', command: 'reboot', approval, outcome: 'cancelled' });
      expect(secondsOf(call.events)).toEqual([1, 2, 4, 5]);
      await expect(readCall(history, { id: task.call, callers: ['token:lead'] })).rejects.toThrow('There is no call');
    });

    test('gives a line that has no call an ID by which it is found', async () => {
      const read = (name) => line(1, { kind: 'resource', name, call: undefined });
      const history = await holding(read('x://a'), read('x://b'));
      const [b, a] = await collect(history);
      expect((await readCall(history, { id: a.id })).name).toBe('x://a');
      expect((await readCall(history, { id: b.id })).name).toBe('x://b');
    });

    test('stops when it is aborted', async () => {
      const history = await holding(line(1));
      await expect(readPage(history, {}, 1, AbortSignal.abort())).rejects.toThrow(/abort/);
    });
  });
}
