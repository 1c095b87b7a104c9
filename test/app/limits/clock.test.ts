// These run in this process, where a fake clock can stand in for the wait.
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { DEFAULT_LIMITS as limits } from '../../../src/config/limits.ts';
import { PatternProcess } from '../../../src/process/pattern/pattern-process.ts';
import { runPattern } from '../../../src/process/pattern/pool.ts';
import { configFile } from '../../helpers/files.ts';
import { callContext, openGateway } from '../../helpers/gateway.ts';
import { IS_QUICK } from '../../helpers/quick.ts';
import { taskIdIn, UNTIL_GO } from '../../helpers/tasks.ts';
import { tool } from './rig.ts';

const stopTimers = () => vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
afterEach(() => void vi.useRealTimers());

test('TaskStatus waits 45 s, however long it was asked to', async () => {
  const config = configFile({ tools: [tool('Job', UNTIL_GO, { async: true, workingDir: '.' })] });
  const { call } = await openGateway(config);
  const taskID = taskIdIn((await call('Job')).text);
  await expect.poll(async () => (await call('TaskStatus', { taskID })).text).toMatch(/^Status: running/);
  const wait = () => call('TaskStatus', { taskID, waitSeconds: 3600 });
  stopTimers();

  const outlasted = wait();
  await vi.advanceTimersByTimeAsync(45_000);
  expect((await outlasted).text).toMatch(/^Status: running/);

  const inTime = wait();
  await vi.advanceTimersByTimeAsync(44_999);
  writeFileSync(join(dirname(config), 'go'), '');
  expect((await inTime).text).toMatch(/^Status: completed/);
});

test('finished tasks and kept output go after retentionSeconds', async () => {
  const tools = [tool('Job', 'true', { async: true }), tool('Lines', 'seq 20000')];
  const config = configFile({ tools, stateDir: 'state' });
  const { call } = await openGateway(config);
  // File times come from a coarser clock.
  const before = Date.now() - 1000;
  const taskID = taskIdIn((await call('Job')).text);
  await call('TaskStatus', { taskID, waitSeconds: 40 });
  const [, id] = /ReadOutput with id "(\w+)"/.exec((await call('Lines')).text);
  const after = Date.now() + 1000;
  async function goneAt(time) {
    vi.setSystemTime(time + limits.retentionSeconds * 1000);
    const later = await openGateway(config);
    return [(await later.call('TaskStatus', { taskID })).isError, (await later.call('ReadOutput', { id })).isError];
  }
  expect(await goneAt(before)).toEqual([false, false]);
  expect(await goneAt(after)).toEqual([true, true]);
});

const search = (pattern) => runPattern('test', { pattern, groups: [['x']] }, callContext());

test('a pattern search has 10 s', async () => {
  stopTimers();
  function searchTaking(milliseconds) {
    const result = search('x');
    vi.advanceTimersByTime(milliseconds);
    return result;
  }
  expect(await searchTaking(9_999)).toEqual([true]);
  await expect(searchTaking(10_000)).rejects.toThrow('more than 10 seconds');
});

/** Filling the default takes seconds, so a quick run sets a smaller heap. */
const HEAP_MIB = IS_QUICK ? 32 : 256;

// HEAP_CAP would replace the worker's own cap, and on a busy machine a running clock would stop the search first.
test(`a pattern search has ${HEAP_MIB} MiB of heap`, async () => {
  if (IS_QUICK) vi.stubEnv('NODE_OPTIONS', `--max-old-space-size=${HEAP_MIB}`);
  stopTimers();
  // Compiled, this fits in 512 MiB.
  const job = { name: 'test', input: { pattern: 'a{1000}'.repeat(1100), groups: [['x']] } };
  // Not one of the pool's, which another test may have started with another heap.
  await expect(new PatternProcess().run(job, callContext().signal)).rejects.toThrow(`more than ${HEAP_MIB} MiB`);
});
