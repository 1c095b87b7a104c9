import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { configFile } from '../../helpers/files.ts';
import { SLOW_PATTERN, textWithoutRepeats } from '../../helpers/patterns.ts';
import { isRunning, peakMiB } from '../../helpers/processes.ts';
import { IS_QUICK } from '../../helpers/quick.ts';
import { connect, startServer } from '../../helpers/server.ts';
import { textCalls } from '../../helpers/tasks.ts';

const big = textWithoutRepeats(4_000_000);
const QUICK = { path: 'small', pattern: 'a', replacement: 'a' };
const SLOW = { path: 'big', pattern: SLOW_PATTERN, replacement: '' };
const HUNGRY = { path: 'small', pattern: 'a{1000}'.repeat(1100), replacement: '' };
const SMALL_HEAP = { NODE_OPTIONS: '--max-old-space-size=64' };

const procFile = (pid, name) => readFileSync(`/proc/${pid}/${name}`, 'utf8');
const cpuTicks = (pid) => Number(procFile(pid, 'stat').split(') ')[1].split(' ')[11]);

/** A real gateway, and the process that ran its first search. */
async function afterOneSearch(env = {}) {
  const config = configFile({ tmpDir: 'scratch' }, { 'scratch/big': big, 'scratch/small': 'a' });
  const server = await startServer(config, { env });
  const call = textCalls(await connect('http-2025', server));
  const replace = (args) => call('ReplaceInFile', args);
  const success = await replace(QUICK);
  expect(success).toContain('1 match replaced');
  const children = () => procFile(server.pid, `task/${server.pid}/children`).split(' ').filter(Boolean).map(Number);
  const workers = () => children().filter((pid) => procFile(pid, 'cmdline').includes('pattern-worker'));
  const [worker] = workers();

  async function startSlowSearch() {
    const before = cpuTicks(worker);
    const answer = replace(SLOW).catch(String);
    await expect.poll(() => cpuTicks(worker)).toBeGreaterThan(before + 20);
    return { answer };
  }
  const expectServed = async () => expect(await replace(QUICK)).toBe(success);
  return { server, worker, children, workers, replace, startSlowSearch, expectServed };
}

test.each([
  ["that the gateway's --max-old-space-size sets", SMALL_HEAP, 'it needs more than 64 MiB of memory'],
  ...(IS_QUICK ? [] : [['of the default size', {}, 'The pattern was stopped']]),
])("a pattern that fills a heap %s takes none of the gateway's memory", async (_, env, message) => {
  const { server, replace, expectServed } = await afterOneSearch(env);
  expect(await replace(HUNGRY)).toContain(message);
  await expectServed();
  expect(peakMiB(server.pid)).toBeLessThan(200);
});

test('a process that is killed, in a search or while idle, is replaced', async () => {
  const { worker, children, workers, startSlowSearch, expectServed } = await afterOneSearch();
  const { answer } = await startSlowSearch();
  process.kill(worker, 'SIGKILL');
  expect(await answer).toContain('The process that ran the pattern was killed');
  await expectServed();

  const [idle] = workers();
  process.kill(idle, 'SIGKILL');
  await expect.poll(children).not.toContain(idle);
  await expectServed();
});

test("a process has none of the gateway's environment, dumps no heap, and ends with it, busy or idle", async () => {
  const { server, worker, workers, startSlowSearch, expectServed } = await afterOneSearch({ A_SECRET: 'hidden' });
  expect(procFile(worker, 'environ')).not.toContain('A_SECRET');
  expect(procFile(worker, 'coredump_filter')).toBe('00000000\n');

  await startSlowSearch();
  await expectServed();
  const both = workers();
  expect(both.map(isRunning)).toEqual([true, true]);
  await server.stop('SIGKILL');
  await expect.poll(() => both.map(isRunning)).toEqual([false, false]);
});
