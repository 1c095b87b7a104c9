// What every kind of host must do, seen through a gateway's tool calls.
//
// `open(toolsIn)` serves the tools that `toolsIn(folder, settings)` gives, for a folder that commands can write. It gives
// `call(name, args)`, `restart()`, which kills the gateway and starts another, and `here`, which is that folder as the
// test reaches it.
import { randomInt } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { configFile, tempFolder } from '../helpers/files.ts';
import { startAnyServer } from '../helpers/quick.ts';
import { connect } from '../helpers/server.ts';
import { taskIdIn, textCalls, UNTIL_GO } from '../helpers/tasks.ts';

/** What each kind's config gives as the secret `KEY`. */
export const KEY = "it's-a-key";

function toolsIn(folder, settings = {}) {
  const script = { command: 'bash -c {{script}}', parameters: [{ name: 'script', allowCode: true }] };
  const tools = {
    Script: { ...script, maxOutputBytes: 1000 },
    Late: { ...script, timeoutSeconds: 3 },
    Job: { ...script, async: true, concurrency: 4 },
    Values: {
      command: 'printf "%s|%s|" {{v}} "$V"; cat',
      env: { V: '{{v}}' },
      stdin: '{{v}}',
      parameters: ['v'],
    },
    Steps: { command: 'grep x /dev/null\ncat <(echo went on)\ncd /missing\necho reached', ignoreExitCodes: [1] },
    Secret: { command: 'cat >&2; exit 255', stdin: '{{key}}', parameters: [{ name: 'key', secret: true }] },
    Token: { command: 'set -x; : "$KEY" ${#KEY}', secrets: ['KEY'] },
    Masked: {
      source: ['pack:mask.sh'],
      command: 'echo token=abc; echo token=abc | mask | grep -c abc || true; echo "${#KEY}"',
      mask: true,
    },
    Remove: { command: 'rm -r -- {{dir}}', parameters: [{ name: 'dir', type: 'directory', under: folder }] },
    Read: { command: 'cat -- {{file}}', parameters: [{ name: 'file', type: 'file', under: folder }] },
  };
  const common = { description: 'A test.', workingDir: folder, timeoutSeconds: 60, ...settings };
  return Object.entries(tools).map(([name, tool]) => ({ name, ...common, ...tool }));
}

/** `open` for a host that shares this machine's files. `specFor(folder)` gives the rest of the config. */
export const servedWith =
  (settings = {}, specFor = (_folder) => ({})) =>
  async (tools, { needsProcess = false } = {}) => {
    const here = tempFolder();
    const config = configFile(
      { tools: tools(here, settings), stateDir: 'state', secrets: { KEY: { file: 'key' } }, ...specFor(here) },
      { key: KEY },
    );
    let server, call;
    async function restart() {
      await server?.stop('SIGKILL');
      server = await startAnyServer(config, { needsProcess: needsProcess && !server });
      call = textCalls(await connect('http-2025', server));
    }
    await restart();
    return { here, restart, call: (name, args) => call(name, args) };
  };

/** A `sleep` that no other test runs, and how many of them run, in any container. */
function sleeper() {
  const seconds = `300.${randomInt(1e9)}`;
  const isOne = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8') === `sleep\0${seconds}\0`;
    } catch {
      return false;
    }
  };
  return { sleep: `sleep ${seconds}`, count: () => readdirSync('/proc').filter(isOne).length };
}

export function describeHost(name, open) {
  describe(name, () => {
    test('a secret reaches only the tool that names it, and a script searches masked text', async () => {
      const { call } = await open(toolsIn);
      expect(await call('Token', {})).toMatch(/^\++ : '\[secret\]' 10$/m);
      expect(await call('Masked', {})).toBe('token=[secret]\n0\n0');
    });

    test('values arrive as they are, and a failure has its exit code and its stderr, masked', async () => {
      const { call } = await open(toolsIn);
      const v = `'"$(touch M) \\ ; 漢\n-x`;
      expect(await call('Values', { v })).toBe([v, v, v].join('|'));
      expect(await call('Secret', { key: 'hunter2' })).toMatch(/exit code 255.*\n\[secret\]$/);
    });

    test('a script goes on after an ignored code, and stops at a failure', async () => {
      const text = await (await open(toolsIn)).call('Steps', {});
      expect(text).toMatch(/^The command failed .*\nwent on\n.*\nStopped at line 3 \(cd\)\./);
      expect(text).not.toContain('reached');
    });

    test('a long output is bounded, and the result says how much of it is kept', async () => {
      const { call } = await open(toolsIn);
      const text = await call('Script', { script: 'seq 9999' });
      expect(text).toMatch(/^1\n2\n.*for all of it, call ReadOutput.*\n9999$/s);
      expect(text.length).toBeLessThan(1300);
      const [, id] = /ReadOutput with id "(\w+)"/.exec(text);
      expect(await call('ReadOutput', { id, pattern: '^5000$' })).toContain('5000');
      const flood = await call('Script', { script: 'yes | head -c 17000000' });
      expect(flood).toMatch(/for the first 16 MiB \(limits.maxKeptOutputBytes\), call ReadOutput.*\ny$/s);
    });

    test('a timeout ends all that the command started', async () => {
      const { call } = await open(toolsIn);
      const { sleep, count } = sleeper();
      const late = call('Late', { script: `${sleep} & echo started; wait` });
      await expect.poll(count).toBe(1);
      expect(await late).toMatch(/timed out after 3 s.*\nstarted$/);
      await expect.poll(count).toBe(0);
    });

    test('a job left in the background is ended, and the result says so', async () => {
      const { call } = await open(toolsIn);
      const { sleep, count } = sleeper();
      const saysSo = /started\n.*left running in the background was ended.*setsid/s;
      for (const redirection of ['', '> /dev/null 2>&1']) {
        const script = `nohup ${sleep} ${redirection} &\necho started`;
        expect(await call('Script', { script })).toMatch(saysSo);
        const taskID = taskIdIn(await call('Job', { script: `sleep 1; ${script}` }));
        expect(await call('TaskStatus', { taskID, waitSeconds: 30 })).toMatch(saysSo);
      }
      await expect.poll(count).toBe(0);
      expect(await call('Script', { script: 'sleep 0.05 & wait; echo done' })).toBe('done');
    });

    test('the next gateway finds a task again, to read it or to stop it', async () => {
      const { call, restart, here } = await open(toolsIn, { needsProcess: true });
      const { sleep, count } = sleeper();
      const read = taskIdIn(await call('Job', { script: `echo before; ${UNTIL_GO}; echo after; exit 3` }));
      const stopped = taskIdIn(await call('Job', { script: `${sleep} & wait` }));
      await restart();
      await expect.poll(() => call('TaskStatus', { taskID: read })).toMatch(/before$/);
      writeFileSync(join(here, 'go'), '');
      expect(await call('TaskStatus', { taskID: read, waitSeconds: 30 })).toMatch(/exit code 3.*\nbefore\nafter$/s);
      expect((await call('ReadOutput', { id: read })).match(/before|after/g)).toEqual(['before', 'after']);
      expect(count()).toBe(1);
      await call('CancelTask', { taskID: stopped });
      expect(await call('TaskStatus', { taskID: stopped, waitSeconds: 30 })).toMatch(/^Status: cancelled/);
      await expect.poll(count).toBe(0);
    });

    test('a tool that changes things is not given the folder of "under" itself', async () => {
      const { call, here } = await open(toolsIn);
      mkdirSync(join(here, 'site'));
      symlinkSync('.', join(here, 'top'));
      const asTheCommandSeesIt = here.replace(/^\/proc\/\d+\/root/, '');
      for (const dir of ['.', 'site/..', 'top', asTheCommandSeesIt]) {
        expect(await call('Remove', { dir }), dir).toContain('must name something inside the folder');
      }
      expect(existsSync(join(here, 'site'))).toBe(true);
    });

    test('a path is judged where the command runs', async () => {
      const { call, here } = await open(toolsIn);
      writeFileSync(join(here, 'file'), 'content');
      mkdirSync(join(here, 'folder'));
      for (const [link, target] of Object.entries({ link: 'file', dangling: 'nowhere', out: '/etc/passwd' })) {
        symlinkSync(target, join(here, link));
      }
      expect(await call('Read', { file: 'link' })).toBe('content');
      for (const file of ['dangling', 'out', 'folder', 'absent']) {
        expect(await call('Read', { file })).toContain('must be an existing file under');
      }
    });
  });
}

/** For the hosts that others are built on. `open()` gives one that shares this machine's files. */
export function testInspect(open) {
  test('a host tells what is at a path, and where a new one would be', async () => {
    const host = open();
    const folder = tempFolder({ file: '' });
    symlinkSync('file', join(folder, 'link'));
    symlinkSync('nowhere', join(folder, 'dangling'));
    const at = (name) => host.inspect(`${folder}/${name}`);
    expect(await at('link')).toEqual({ realPath: join(folder, 'file'), kind: 'file' });
    expect(await at('.')).toEqual({ realPath: folder, kind: 'directory' });
    expect(await at('new/one')).toEqual({ realPath: join(folder, 'new/one') });
    expect(await at('dangling')).toBeUndefined();
  });
}
