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
  const children = procFile(server.pid, `task/${server.pid}/children`).trim().split(' ');
  const worker = Number(children.find((pid) => pid && procFile(pid, 'cmdline').includes('pattern-worker')));

  async function startSlowSearch() {
    const before = cpuTicks(worker);
    const answer = replace(SLOW).catch(String);
    await expect.poll(() => cpuTicks(worker)).toBeGreaterThan(before + 20);
    return { answer };
  }
  const expectServed = async () => expect(await replace(QUICK)).toBe(success);
  return { server, worker, replace, startSlowSearch, expectServed };
}

test("a pattern that fills its heap takes none of the gateway's memory", async () => {
  const { server, replace, expectServed } = await afterOneSearch(IS_QUICK ? SMALL_HEAP : {});
  expect(await replace(HUNGRY)).toContain('The pattern was stopped');
  await expectServed();
  expect(peakMiB(server.pid)).toBeLessThan(200);
});

test("the gateway's --max-old-space-size replaces the heap's size", async () => {
  const { replace } = await afterOneSearch(SMALL_HEAP);
  expect(await replace(HUNGRY)).toContain('it needs more than 64 MiB of memory');
});

test("a search has none of the gateway's environment, and dumps none of its heap", async () => {
  const { worker } = await afterOneSearch({ A_SECRET: 'hidden' });
  expect(procFile(worker, 'environ')).not.toContain('A_SECRET');
  expect(procFile(worker, 'coredump_filter')).toBe('00000000\n');
});

test('a search whose process is killed says so, and the next one is served', async () => {
  const { worker, startSlowSearch, expectServed } = await afterOneSearch();
  const { answer } = await startSlowSearch();
  process.kill(worker, 'SIGKILL');
  expect(await answer).toContain('The process that ran the pattern was killed');
  await expectServed();
});

test('a process that died while idle is replaced', async () => {
  const { server, worker, expectServed } = await afterOneSearch();
  process.kill(worker, 'SIGKILL');
  await expect.poll(() => procFile(server.pid, `task/${server.pid}/children`).split(' ')).not.toContain(`${worker}`);
  await expectServed();
});

test.each(['idle', 'busy'])('a process that is %s ends when its gateway is killed', async (state) => {
  const { server, worker, startSlowSearch } = await afterOneSearch();
  if (state === 'busy') await startSlowSearch();
  expect(isRunning(worker)).toBe(true);
  await server.stop('SIGKILL');
  await expect.poll(() => isRunning(worker)).toBe(false);
});
