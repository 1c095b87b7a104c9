import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { cleanEnvironment } from '../../src/process/environment.ts';
import { LocalRunner } from '../../src/process/local-runner.ts';
import { tempFolder } from '../helpers/files.ts';
import { isRunning } from '../helpers/processes.ts';
import { samples } from '../helpers/quick.ts';

const shared = new LocalRunner({ maxConcurrentCommands: 8, maxQueuedCommands: 100 });
afterAll(() => shared.close());

function start(script, { runner = shared, signal = new AbortController().signal, split = false, ...command } = {}) {
  const chunks = { stdout: [], stderr: [] };
  const into = (name) => (chunk) => chunks[name].push(Buffer.from(chunk));
  const text = (name = 'stdout') => Buffer.concat(chunks[name]).toString();
  const argv = Array.isArray(script) ? script : ['bash', '-c', script];
  const done = runner
    .run(
      { argv, env: cleanEnvironment(), cwd: '/', timeoutSeconds: 30, ...command },
      { signal, stdout: into('stdout'), stderr: split ? into('stderr') : undefined },
    )
    .then((outcome) => ({ ...outcome, stdout: text(), stderr: text('stderr') }));
  return { done, text };
}
const run = (script, options) => start(script, options).done;
const pidsIn = (text) => text.match(/\d+/g).map(Number);

function ownRunner(maxConcurrentCommands, maxQueuedCommands) {
  const runner = new LocalRunner({ maxConcurrentCommands, maxQueuedCommands });
  onTestFinished(() => runner.close());
  return runner;
}

test('closing ends what runs and frees every descriptor', async () => {
  // Node opens a few descriptors of its own with the first child.
  const warmUp = ownRunner(1, 0);
  await run('true', { runner: warmUp });
  await warmUp.close();
  const before = readdirSync('/proc/self/fd').length;
  const runner = ownRunner(4, 4);
  await Promise.all([run('true', { runner }), run('true', { runner })]);
  const call = start('echo $$; sleep 300', { runner });
  await expect.poll(call.text).toMatch(/\d/);
  await runner.close();
  await call.done;
  expect(isRunning(Number(call.text()))).toBe(false);
  await expect.poll(() => readdirSync('/proc/self/fd').length).toBeLessThanOrEqual(before);
});

test('launchers that start under load all come up', async () => {
  for (let round = 0; round < samples(25); round++) {
    const runner = ownRunner(16, 0);
    const results = await Promise.all(Array.from({ length: 16 }, () => run(['true'], { runner })));
    expect(results.map(({ code }) => code)).toEqual(Array(16).fill(0));
    await runner.close();
  }
}, 180_000);

describe('output', () => {
  test('both streams arrive in the order written', async () => {
    expect(await run('echo 1; echo 2 >&2; echo 3; exit 3')).toMatchObject({
      kind: 'exited',
      code: 3,
      stdout: '1\n2\n3\n',
    });
  });

  test('the streams can be kept apart', async () => {
    expect(await run('echo 1; echo 2 >&2', { split: true })).toMatchObject({ stdout: '1\n', stderr: '2\n' });
  });

  test('the standard streams can be opened by name', async () => {
    const { stdout } = await run('echo a > /dev/stderr; cat /dev/stdin | tee /dev/stdout', { stdin: 'b\n' });
    expect(stdout).toBe('a\nb\nb\n');
  });

  test('callers at once each get their own answer', async () => {
    const numbers = Array.from({ length: 100 }, (_, index) => String(index));
    const results = await Promise.all(numbers.map((number) => run(['printf', '%s', number])));
    expect(results.map(({ stdout }) => stdout)).toEqual(numbers);
  });
});

describe('input', () => {
  test('any text arrives exactly as an argument, a variable and stdin', async () => {
    const unit = fc.oneof(
      fc.constantFrom(...'\x01\x7f\\\n\t\r \'"$`*é🙂'),
      fc.string({ unit: 'binary', maxLength: 1 }),
    );
    const text = fc.string({ unit }).filter((value) => !value.includes('\0'));
    await fc.assert(
      fc.asyncProperty(text, text, text, async (argument, variable, stdin) => {
        const argv = ['bash', '-c', 'printf "%s|%s|" "$1" "$V"; cat', '-', argument];
        const { stdout } = await run(argv, { env: { ...cleanEnvironment(), V: variable }, stdin });
        expect(stdout).toBe(`${argument}|${variable}|${stdin}`);
      }),
      { seed: 1, numRuns: samples(300) },
    );
  });

  test('arguments keep their bounds, whatever stands at their edges', async () => {
    const edges = ['', ' ', '\n', '\x01', '\x7f', '\\', '*', 'þ', '\ud83d', '\ude42'];
    const words = edges.flatMap((a) => edges.flatMap((b) => edges.map((c) => a + b + c))).concat('', '');
    const expected = words.map((word) => `${word.toWellFormed()}\0`).join('');
    expect((await run(['printf', '%s\\0', ...words])).stdout).toBe(expected);
    expect((await run(['true'], { pipedTo: [['printf', '%s\\0', ...words], ['cat']] })).stdout).toBe(expected);
  });

  test("a 200 KB value works through stdin, and is refused by the kernel's limit elsewhere", async () => {
    const big = 'x'.repeat(200_000);
    expect((await run(['wc', '-c'], { stdin: big })).stdout).toBe('200000\n');
    await expect(run(['echo', big])).rejects.toThrow("the kernel's 128 KiB limit");
    await expect(run(['echo', ...Array(30).fill(big.slice(100_000))])).rejects.toThrow("the kernel's 2 MiB limit");
    expect(await run(['true', big.slice(0, 128 * 1024 - 1)])).toMatchObject({ code: 0 });
  });

  test('a command gets only its own environment, folder and descriptors', async () => {
    const runner = ownRunner(1, 0);
    await run('cd /usr; export LEAK=1', {
      runner,
      env: { ...cleanEnvironment(), SECRET: 's' },
      stdin: 'x'.repeat(99_000),
    });
    const names = (await run(['env'], { runner })).stdout.match(/^\w+/gm);
    expect(names.filter((name) => !['PWD', 'SHLVL', '_'].includes(name)).sort()).toEqual(['LANG', 'PATH']);
    expect((await run('pwd; cat; ls /proc/$$/fd; true', { runner })).stdout).toBe('/\n0\n1\n2\n');
  });

  test("bash's own variables arrive as given, and do not change how a pipeline ends", async () => {
    const own = (await run('compgen -v')).stdout.trim().split('\n');
    const names = [...own, 'PIPESTATUS', 'FUNCNAME', 'FUNCNEST', 'POSIXLY_CORRECT', 'request', 'status', 'result'];
    for (const name of names.filter((known) => known !== 'PATH')) {
      const env = { ...cleanEnvironment(), [name]: '1' };
      const result = await run(['printenv', name], {
        env,
        pipedTo: [
          ['grep', '-c', '-x', '1'],
          ['grep', '-v', '0'],
        ],
      });
      expect({ name, ...result }).toMatchObject({ name, code: 0, stdout: '1\n' });
      expect({ name, ...(await run(['false'], { env, pipedTo: [['cat']] })) }).toMatchObject({ name, code: 1 });
    }
    await expect(run(['./a=b', 'true'], { env: { UID: '1' } })).rejects.toThrow('cannot be given UID');
  });

  test('no signal is ignored or blocked', async () => {
    expect((await run(['grep', '-E', '^Sig(Ign|Blk)', '/proc/self/status'])).stdout).toMatch(/^(Sig\w+:\t0+\n){2}$/);
  });

  test('a .bashrc is never read', async () => {
    const HOME = tempFolder({ '.bashrc': 'echo from bashrc' });
    expect((await run('echo ok', { env: { ...cleanEnvironment(), HOME } })).stdout).toBe('ok\n');
  });

  test('a missing program or folder is named', async () => {
    expect(await run(['no-such-program'])).toMatchObject({ code: 127, stdout: 'no-such-program: command not found\n' });
    expect(await run('true', { cwd: '/no/such' })).toMatchObject({
      code: 126,
      stdout: 'Cannot enter the working directory /no/such.\n',
    });
  });
});

describe('ending', () => {
  test.each([
    ['a background job', 'sleep 300 & echo $$ $!; wait'],
    ['one that ignores TERM', 'trap "" TERM; sleep 300 & echo $$ $!; wait'],
    ['one in a group of its own', 'timeout 300 sleep 300 & echo $$ $!; wait'],
    ['one that has stopped itself', 'echo $$; kill -STOP $$'],
  ])('a timeout ends %s', async (_name, script) => {
    const { kind, stdout } = await run(script, { timeoutSeconds: 1 });
    expect(kind).toBe('timedOut');
    expect(pidsIn(stdout).filter(isRunning)).toEqual([]);
  });

  test('cancelling sends TERM first, and keeps what is written then', async () => {
    const abort = new AbortController();
    const call = start('trap "echo bye; exit" TERM; sleep 300 & echo $!; wait', { signal: abort.signal });
    await expect.poll(call.text).toMatch(/\d/);
    abort.abort();
    const { kind, stdout } = await call.done;
    expect([kind, stdout.endsWith('bye\n'), isRunning(pidsIn(stdout)[0])]).toEqual(['cancelled', true, false]);
  });

  test('a process that left with setsid neither delays the answer nor reaches the next call', async () => {
    const runner = ownRunner(1, 0);
    const cwd = tempFolder();
    const daemon = 'trap "" PIPE; for i in {1..600}; do [ -e go ] && break; sleep 0.05; done; echo late; touch written';
    const { stdout } = await run(`setsid bash -c '${daemon}' & echo ok`, { runner, cwd });
    expect(stdout).toBe('ok\n');
    expect((await run('touch go; until [ -e written ]; do sleep 0.02; done; echo next', { runner, cwd })).stdout).toBe(
      'next\n',
    );
  });

  test.each(['sleep 300 & echo $!', 'sleep 300 > /dev/null 2>&1 & echo $!'])(
    '%s leaves nothing behind',
    async (script) => {
      const { code, stdout } = await run(script);
      expect(code).toBe(0);
      await expect.poll(() => isRunning(Number(stdout))).toBe(false);
    },
  );

  test('a command that kills its group or its parent harms no other call', async () => {
    expect(await run('kill -KILL 0')).toMatchObject({ kind: 'exited', code: 137 });
    expect(await run('kill -KILL $PPID; sleep 300')).toMatchObject({ kind: 'lost' });
    expect((await run('echo fine')).stdout).toBe('fine\n');
  });
});

test('past the queue a call is refused, and a cancelled one leaves the queue without running', async () => {
  const runner = ownRunner(1, 1);
  const cwd = tempFolder();
  const first = run('until [ -e go ]; do sleep 0.02; done', { runner, cwd });
  const abort = new AbortController();
  const cancelled = run('touch cancelled', { runner, cwd, signal: abort.signal });
  await expect(run('touch refused', { runner, cwd })).rejects.toThrow('The server is busy');
  abort.abort();
  await expect(cancelled).rejects.toThrow('aborted');
  const queued = run('echo queued > log', { runner, cwd });
  await run('touch go', { runner: ownRunner(1, 0), cwd });
  await Promise.all([first, queued]);
  expect(readFileSync(join(cwd, 'log'), 'utf8')).toBe('queued\n');
  expect(['cancelled', 'refused'].filter((name) => existsSync(join(cwd, name)))).toEqual([]);
});
