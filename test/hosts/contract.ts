// What every kind of host must do. `open()` gives `{ host, task, reopen }` for a host that shares this machine's files:
// `task()` makes a stored task, and `reopen()` closes the host as a stopping gateway does, and gives its successor.
import { existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { newCallId } from '../../src/calls/call.ts';
import { textOf } from '../../src/catalog/content.ts';
import { cleanEnvironment } from '../../src/process/environment.ts';
import { tempFolder } from '../helpers/files.ts';
import { isRunning } from '../helpers/processes.ts';
import { UNTIL_GO } from '../helpers/tasks.ts';

const caller = { name: 'ops', roles: [] };

function start(host, script, { args = [], task = undefined, timeoutSeconds = 60, secrets = [], ...command } = {}) {
  const cwd = tempFolder();
  const format = { name: 'T', output: 'text', timeoutSeconds, ignoreExitCodes: [], secrets };
  const job = host.start({
    command: { argv: ['bash', '-c', script, '-', ...args], env: cleanEnvironment(), cwd, timeoutSeconds, ...command },
    format: { ...format, maxStdoutBytes: 1000, maxStderrBytes: 1000 },
    caller,
    call: { id: task?.id ?? newCallId(), isTask: task !== undefined, isClientsTask: false, keepOutput() {} },
  });
  const file = join(cwd, 'pid');
  async function child() {
    await expect.poll(() => existsSync(file) && readFileSync(file, 'utf8')).toMatch(/\n/);
    return Number(readFileSync(file, 'utf8'));
  }
  return { job, child, go: () => writeFileSync(join(cwd, 'go'), '') };
}

async function endOf(job) {
  const { result, exitCode } = await job.result;
  return { text: textOf(result), isError: result.isError ?? false, exitCode };
}

const WITH_A_CHILD = 'sleep 300 & echo $! > pid; wait';

export function describeHost(name, open) {
  describe(name, () => {
    test('values arrive as they are, as an argument, a variable and stdin', async () => {
      const { host } = await open();
      const value = `'"$(touch M) \\ ; 漢\n-x`;
      const env = { ...cleanEnvironment(), V: value };
      const { job } = start(host, 'printf "%s|%s|" "$1" "$V"; cat', { args: [value], env, stdin: value });
      expect(await endOf(job)).toEqual({ text: [value, value, value].join('|'), isError: false, exitCode: 0 });
    });

    test('a failure has its exit code and both streams, masked and bounded', async () => {
      const { host } = await open();
      const end = await endOf(start(host, 'echo hunter2 >&2; seq 9999; exit 255', { secrets: ['hunter2'] }).job);
      expect(end).toMatchObject({ isError: true, exitCode: 255, text: expect.stringMatching(/\[secret\].*9999$/s) });
      expect(end.text.length).toBeLessThan(1300);
    });

    test('a stop ends all that the command started, and so does its timeout', async () => {
      const { host } = await open();
      const [stopped, late] = [start(host, WITH_A_CHILD), start(host, WITH_A_CHILD, { timeoutSeconds: 3 })];
      const children = [await stopped.child(), await late.child()];
      stopped.job.stop();
      expect((await endOf(stopped.job)).text).toContain('cancelled');
      expect((await endOf(late.job)).text).toContain('timed out after 3 s');
      await expect.poll(() => children.filter(isRunning)).toEqual([]);
    });

    test('a detached job is found again by its handle, to be read or stopped', async () => {
      const { host, task, reopen } = await open();
      const tasks = [await task(), await task()];
      const read = start(host, `echo before; ${UNTIL_GO}; echo after; exit 3`, { task: tasks[0] });
      const stopped = start(host, WITH_A_CHILD, { task: tasks[1] });
      const handles = await Promise.all([read, stopped].map(({ job }, index) => job.detach(tasks[index])));
      const next = await reopen();
      const jobs = handles.map((handle, index) => next.attach(JSON.parse(JSON.stringify(handle)), tasks[index]));
      await expect.poll(() => jobs[0].latest()).toBe('before');
      read.go();
      expect(await endOf(jobs[0])).toMatchObject({ exitCode: 3, text: expect.stringMatching(/before\nafter$/) });
      const child = await stopped.child();
      jobs[1].stop();
      expect((await endOf(jobs[1])).text).toContain('cancelled');
      await expect.poll(() => isRunning(child)).toBe(false);
    });

    test('it tells what is at a path, and which programs it has', async () => {
      const { host } = await open();
      const folder = tempFolder({ file: '' });
      symlinkSync('file', join(folder, 'link'));
      symlinkSync('nowhere', join(folder, 'dangling'));
      const at = (name) => host.inspect(`${folder}/${name}`);
      expect(await at('link')).toEqual({ realPath: join(folder, 'file'), kind: 'file' });
      expect(await at('.')).toEqual({ realPath: folder, kind: 'directory' });
      expect(await at('new/one')).toEqual({ realPath: join(folder, 'new/one') });
      expect(await at('dangling')).toBeUndefined();
      expect([await host.has('bash'), await host.has('no-such-program')]).toEqual([true, false]);
    });
  });
}
