// The built-in tools' queues, each filled by one caller before another comes. They run in this process, where a test
// can hold a turn for as long as it needs.
import { setMaxListeners } from 'node:events';
import { expect, onTestFinished, test, vi } from 'vitest';
import { systemdTools } from '../../../src/builtins/systemd/index.ts';
import { DEFAULT_LIMITS as limits } from '../../../src/config/limits.ts';
import { LocalHost } from '../../../src/hosts/local/host.ts';
import { inTurn } from '../../../src/linux/files/turns.ts';
import { runPrivileged } from '../../../src/linux/privilege/run.ts';
import { times } from '../../app/limits/rig.ts';
import { openScratch } from '../../builtins/scratch/rig.ts';
import { SLOW_PATTERN, textWithoutRepeats } from '../../helpers/patterns.ts';

/** A caller whose calls are cancelled when the test ends. */
function requester(name) {
  const cancel = new AbortController();
  setMaxListeners(0, cancel.signal);
  onTestFinished(() => cancel.abort());
  return { caller: { name, roles: [] }, signal: cancel.signal };
}

test('pattern searches', async () => {
  const big = textWithoutRepeats(400_000);
  const files = Object.fromEntries(times(19, (index) => [`scratch/${index}`, big]));
  const { call, ok } = await openScratch({ ...files, 'scratch/small': 'a' });
  // No deadline frees a turn.
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const greedy = requester('greedy');
  const slow = { pattern: SLOW_PATTERN, replacement: '' };
  const ended = [];
  for (let index = 0; index < 19; index++) {
    void call('ReplaceInFile', { ...slow, path: `${index}` }, greedy).then(({ text }) => ended.push(text));
  }
  const refusal = expect.stringContaining('Too many pattern searches are waiting');
  await expect.poll(() => ended).toEqual([refusal]);

  await ok('ReplaceInFile', { path: 'small', pattern: 'a', replacement: 'b' }, requester('polite'));
  expect(ended).toEqual([refusal]);
});

test('changes to the scratch space', async () => {
  const { root, ok, call } = await openScratch();
  const greedy = requester('greedy');
  let release;
  const holder = inTurn(root, greedy, () => new Promise((resolve) => (release = resolve)));
  let served = 0;
  const waiting = times(1000, () => inTurn(root, greedy, async () => served++).catch((error) => error.message));
  expect((await call('CreateFile', { path: 'a', content: '' }, greedy)).text).toContain('Too many changes');

  const polite = ok('CreateFile', { path: 'a', content: '' }, requester('polite'));
  expect(await waiting.at(-1)).toContain('Too many changes');
  release();
  await holder;
  expect(served).toBe(0);
  await polite;
});

test('password prompts', async () => {
  // Stands in for an su that nobody answers.
  const runner = {
    run: (_, { signal }) =>
      new Promise((resolve) => signal.addEventListener('abort', () => resolve({ kind: 'cancelled' }))),
  };
  const request = { method: 'su', user: 'root', command: 'true', timeoutSeconds: 60 };
  const ask = (who) => runPrivileged(request, {}, { ...who, runner, env: {} }).catch((error) => error.message);
  const greedy = requester('greedy');
  const calls = times(9, () => ask(greedy));
  expect(await ask(greedy)).toContain('Too many privileged commands');

  const polite = ask(requester('polite')).then(() => 'the polite call ended');
  expect(await Promise.race([polite, calls.at(-1)])).toContain('Too many privileged commands');
});

test("the systemd toolset's commands count towards their caller's share", async () => {
  const callers = new Set();
  // Stands in for systemctl. The tools are told that it is remote, so that this machine needs no systemd.
  async function run(_, { caller, stdout }) {
    callers.add(caller);
    stdout(Buffer.from('[]'));
    return { kind: 'exited', code: 0 };
  }
  const tools = systemdTools({ options: {}, config: { limits } }, new LocalHost({ run }), {
    uid: 0,
    user: 'root',
    home: '/',
  });
  await tools.find(({ name }) => name === 'list_failed_services').run({ scope: 'system' }, requester('polite'));
  expect([...callers]).toEqual(['polite']);
});
