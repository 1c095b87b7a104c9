import { appendFileSync, copyFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { samples } from '../../helpers/quick.ts';
import { UNTIL_GO } from '../../helpers/tasks.ts';
import { expectEdge, KiB, LIMITS as limits, MiB, sharedServer, times, tool } from './rig.ts';

const bytes = { parameters: [{ name: 'n', type: 'integer' }] };
const suite = sharedServer({
  auth: 'none',
  builtins: { shell: {} },
  tools: [
    tool('Lines', 'seq 20000'),
    tool('Cut', 'echo 123456789', { maxOutputBytes: 8, readOnly: true }),
    tool('Text', "head -c {{n}} /dev/zero | tr '\\0' x", bytes),
    tool('Wide', "head -c {{n}} /dev/zero | tr '\\0' x; echo; seq 20000", bytes),
    tool('Image', 'head -c {{n}} /dev/zero', { ...bytes, output: 'image/png' }),
    tool('List', 'true', { parameters: [{ name: 'items', type: 'array' }] }),
    tool('Word', 'true {{text}}', { parameters: ['text'] }),
    tool('Words', 'true {{items}}', { parameters: [{ name: 'items', type: 'array' }] }),
    tool('Script', 'true {{items}}; :', { parameters: [{ name: 'items', type: 'array' }] }),
    tool('Wait', `touch started.$BASHPID; ${UNTIL_GO}`, { timeoutSeconds: 60, workingDir: 'scratch' }),
  ],
});
const { call } = suite;

const idIn = ({ text }) => /ReadOutput with id "(\w+)"/.exec(text)[1];
const isKept = async (id) => !(await call('ReadOutput', { id, limit: 10 })).isError;

function keptFile(id) {
  const name = readdirSync(suite.path('state/output')).find((name) => name.startsWith(id));
  return suite.path('state/output', name);
}

test('text is whole up to maxOutputBytes, and cut past it', async () => {
  expect((await call('Text', { n: limits.maxOutputBytes })).text).toBe('x'.repeat(limits.maxOutputBytes));
  expect((await call('Text', { n: limits.maxOutputBytes + 1 })).text).toContain('for all of it, call ReadOutput');
});

test('maxBinaryBytes', () => expectEdge(limits.maxBinaryBytes, (n) => call('Image', { n }), 'past the limit'));

test('output is kept up to maxKeptOutputBytes, and a flood costs no memory', async () => {
  expect((await call('Text', { n: limits.maxKeptOutputBytes })).text).toContain('for all of it');
  for (const n of [limits.maxKeptOutputBytes + 1, samples(400 * MiB)]) {
    const result = await call('Text', { n });
    expect(result.text).toContain('limits.maxKeptOutputBytes');
    expect(statSync(keptFile(idIn(result))).size).toBe(limits.maxKeptOutputBytes);
  }
});

test.each([
  ['maxKeptTotalBytes', limits.maxKeptTotalBytes / limits.maxKeptOutputBytes, 'Text', { n: limits.maxKeptOutputBytes }],
  ['200 calls', 200, 'Cut', {}],
])('past %s the oldest kept output goes', async (_, count, name, args) => {
  const oldest = idIn(await call(name, args));
  // A call's kept output is one file, so a copy stands for another call.
  const copies = count - 1 - samples(count - 1);
  times(copies, (index) =>
    copyFileSync(keptFile(oldest), keptFile(oldest).replace(oldest, `${index}`.padStart(12, '0'))),
  );
  for (let made = 1 + copies; made < count; made++) await call(name, args);
  expect(await isKept(oldest)).toBe(true);
  await call('Cut');
  expect(await isKept(oldest)).toBe(false);
});

test('an array holds 10,000 items', () =>
  expectEdge(10_000, (count) => call('List', { items: times(count, String) }), 'at most 10000 items'));

test('an array in a script holds about 6,000 items', async () => {
  const callWith = (count) => call('Script', { items: times(count, String) });
  expect((await callWith(6000)).isError).toBeFalsy();
  expect(JSON.stringify(await callWith(7000))).toContain('grows with each array item');
});

test('one variable is under 128 KiB', () =>
  expectEdge(
    128 * KiB - '_MCP_VAR_text=\0'.length,
    (size) => call('Word', { text: 'x'.repeat(size) }),
    '128 KiB limit',
  ));

test('the variables together are under 2 MiB, here counted in 64 KiB', () =>
  expectEdge(31, (count) => call('Words', { items: times(count, () => 'x'.repeat(64 * KiB)) }), '2 MiB limit'));

test('maxConcurrentCommands run, maxQueuedCommands wait, and one more is refused', async () => {
  const admitted = limits.maxConcurrentCommands + limits.maxQueuedCommands;
  const calls = times(admitted + 1, () => call('Wait'));
  const started = () => readdirSync(suite.path('scratch')).length;
  expect(await Promise.race(calls)).toMatchObject({ isError: true, text: expect.stringContaining('maxQueued') });
  await expect.poll(started).toBe(limits.maxConcurrentCommands);
  writeFileSync(suite.path('scratch/go'), '');
  expect((await Promise.all(calls)).filter(({ isError }) => !isError)).toHaveLength(admitted);
});

test('a search of kept output gives 200 lines', async () => {
  const { text } = await call('ReadOutput', { id: idIn(await call('Lines')), pattern: '.' });
  expect(text).toMatch(/: 200\n\[.*For more, call ReadOutput again/);
});

test('a search of kept output shows 400 characters of a line', async () => {
  async function shown(n) {
    const { text } = await call('ReadOutput', { id: idIn(await call('Wide', { n })), pattern: 'x' });
    return text.split('\n')[0];
  }
  expect(await shown(400)).toBe(`0: ${'x'.repeat(400)}`);
  expect(await shown(401)).toBe(`0: ${'x'.repeat(400)}…`);
});

test('a search of kept output covers 16 MiB', async () => {
  const id = idIn(await call('Text', { n: 16 * MiB }));
  const search = async () => (await call('ReadOutput', { id, pattern: 'y' })).text;
  expect(await search()).toContain('That is the end.');
  // More is kept only when maxKeptOutputBytes is raised.
  appendFileSync(keptFile(id), 'y');
  expect(await search()).toMatch(/No line matches. For more.* offset 16777216\.]$/);
});

test('a pattern for kept output has 10,000 characters', async () => {
  const id = idIn(await call('Lines'));
  const search = (length) => call('ReadOutput', { id, pattern: `[${'x'.repeat(length - 2)}]` });
  await expectEdge(10_000, search, 'at most 10000 characters');
});

test('a shell command may ask for 3,600 s', () =>
  expectEdge(3600, (timeout) => call('shell_execute', { command: 'true', timeout }), 'at most 3600'));
