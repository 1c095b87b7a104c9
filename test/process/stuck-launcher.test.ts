import { existsSync, readFileSync, rmSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { LocalRunner } from '../../src/process/local-runner.ts';
import { isRunning } from '../helpers/processes.ts';

const pidFile = await vi.hoisted(async () => `${(await import('node:os')).tmpdir()}/sysgate-stuck-${process.pid}`);

// A real shell, which stops before it has forked a child or watches its lifeline.
vi.mock('../../src/process/launcher-script.ts', () => ({ LAUNCHER_SCRIPT: `echo $$ > '${pidFile}'; kill -STOP $$` }));

test.each([
  ['timedOut', 1],
  ['cancelled', 300],
])('a call whose launcher never comes up ends as %s, and the launcher with it', async (kind, timeoutSeconds) => {
  onTestFinished(() => rmSync(pidFile, { force: true }));
  const runner = new LocalRunner({ maxConcurrentCommands: 1, maxQueuedCommands: 0 });
  const stop = new AbortController();
  const done = runner.run({ argv: ['true'], env: {}, cwd: '/', timeoutSeconds }, { signal: stop.signal, stdout() {} });
  await expect.poll(() => existsSync(pidFile) && readFileSync(pidFile, 'utf8')).toMatch(/\n/);
  if (kind === 'cancelled') stop.abort();
  expect(await done).toEqual({ kind });
  await expect.poll(() => isRunning(Number(readFileSync(pidFile, 'utf8')))).toBe(false);
  await runner.close();
});
