import { execFileSync } from 'node:child_process';
import { symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { configFile } from '../helpers/files.ts';
import { callContext, caller, openGateway } from '../helpers/gateway.ts';

async function open(spec, files) {
  const path = configFile(spec, files);
  return { ...(await openGateway(path)), folder: dirname(path) };
}

test('content, file and command output are joined in that order', async () => {
  const resources = [{ uri: 'x://a', content: '{{one}} ', contentFile: 'two.txt', command: 'echo three' }];
  const { read } = await open({ resources }, { 'two.txt': 'two ' });
  expect(await read('x://a')).toEqual({ uri: 'x://a', mimeType: 'text/plain', text: '{{one}} two three' });
});

test('a failing command, an oversized file and a wrong URI each say why', async () => {
  const resources = [
    { uri: 'x://fails', command: 'echo why; exit 1' },
    { uri: 'x://big', contentFile: 'big' },
  ];
  const { read } = await open({ resources, limits: { maxBinaryBytes: 2048 } }, { big: 'x'.repeat(2049) });
  await expect(read('x://fails')).rejects.toThrow('Cannot read x://fails. The command failed with exit code 1.\nwhy');
  await expect(read('x://big')).rejects.toThrow('larger than the limit of 2 KiB');
  await expect(read('x://fail')).rejects.toThrow('Did you mean "x://fails"?');
});

test('a missing file is a load error', async () => {
  await expect(open({ resources: [{ uri: 'x://a', contentFile: 'gone' }] })).rejects.toThrow('gone does not exist');
});

test.each(['{?query}', '{a,b}', '{user-name}'])('%s in a URI is a load error', async (expression) => {
  const resources = [{ uri: `x://a/${expression}`, content: 'A' }];
  await expect(open({ resources })).rejects.toThrow(`${expression} is not supported in a URI`);
});

test('a directory is paged, read on demand, and never left', async () => {
  const files = {
    'd/a b.md': 'A',
    'd/b/1': '1',
    'd/b/2': '2',
    'd/b.png': Buffer.from([0, 255]),
    'd/c/d/e': 'E',
    secret: 'S',
  };
  const resources = [
    { uri: 'x://fixed', content: 'F' },
    { uri: 'x://d', directory: 'd' },
  ];
  const { gateway, read, folder } = await open({ resources, limits: { pageSize: 1 } }, files);
  symlinkSync('../secret', join(folder, 'd/out'));
  symlinkSync('..', join(folder, 'd/up'));
  symlinkSync('b/1', join(folder, 'd/in'));
  execFileSync('mkfifo', [join(folder, 'd/fifo')]);

  const uris = [];
  let cursor;
  do {
    const page = await gateway.listResources(callContext(), cursor);
    expect(page.resources).toHaveLength(1);
    uris.push(page.resources[0].uri);
    cursor = page.nextCursor;
  } while (cursor);
  expect(uris).toEqual(
    ['fixed', 'd/a%20b.md', 'd/b/1', 'd/b/2', 'd/b.png', 'd/c/d/e', 'd/in'].map((path) => `x://${path}`),
  );

  writeFileSync(join(folder, 'd/a b.md'), 'changed');
  expect(await read('x://d/a b.md')).toMatchObject({ text: 'changed', mimeType: 'text/markdown' });
  expect(await read('x://d/b.png')).toMatchObject({ blob: 'AP8=', mimeType: 'image/png' });
  for (const path of ['out', 'up/secret', '../secret', '%2e%2e%2fsecret', 'fifo', 'b', '%00', `${folder}/secret`]) {
    await expect(read(`x://d/${path}`)).rejects.toThrow('There is no resource');
  }
  await expect(gateway.listResources(callContext(), 'nonsense')).rejects.toThrow('cursor is not valid');
});

test('a URI template checks, completes and passes on its values', async () => {
  const uri = 'x://{kind}/{+file}';
  const parameters = [
    { name: 'kind', enum: ['head', 'tail'] },
    { name: 'file', type: 'file', under: 'logs' },
  ];
  const resources = [{ uri, parameters, content: '{{kind}}: ', command: 'cat {{file}}' }];
  const { gateway, read } = await open({ resources }, { 'logs/app/a b': 'line' });
  expect((await read('x://head/app/a%20b')).text).toBe('head: line');
  await expect(read('x://other/app/a%20b')).rejects.toThrow('must be one of "head", "tail"');
  const complete = async (name, value) =>
    (await gateway.complete({ type: 'ref/resource', uri }, { name, value }, callContext())).values;
  expect(await complete('kind', 't')).toEqual(['tail']);
  expect(await complete('file', 'app/')).toEqual(['app/a b']);
  expect(await complete('file', '../')).toEqual([]);
});

test('subscribers hear of a change until they leave', async () => {
  const { gateway, folder } = await open(
    { resources: [{ uri: 'x://a', contentFile: 'a', intervalSeconds: 1 }] },
    { a: '1' },
  );
  const [stays, leaves] = [vi.fn(), vi.fn()];
  const stop = await gateway.watchResource('x://a', caller, stays);
  (await gateway.watchResource('x://a', caller, leaves))();
  writeFileSync(join(folder, 'a'), '2');
  await expect.poll(() => stays.mock.calls.length).toBe(1);
  stop();
  expect(leaves).not.toHaveBeenCalled();
});

test('a client with tools only can list, search and read', async () => {
  const resources = [
    { uri: 'x://load', description: 'CPU load', command: 'echo needle' },
    { uri: 'x://big', content: 'x'.repeat(70_000) },
    { uri: 'x://docs', directory: 'docs' },
  ];
  const { call } = await open({ resources, limits: { pageSize: 2 } }, { 'docs/a': 'a needle' });
  const { text } = await call('ListResources');
  expect(text).toMatch(/^x:\/\/load - CPU load\nx:\/\/big\nThere are more/);
  expect((await call('ListResources', { cursor: /"(.+)"/.exec(text)[1] })).text).toBe('x://docs/a');
  expect((await call('SearchResources', { query: 'ne+dle' })).text).toBe('x://docs/a');
  expect((await call('SearchResources', { query: '(?i)cpu' })).text).toBe('x://load - CPU load');
  expect((await call('SearchResources', { query: '(' })).text).toContain('Not a valid regular expression');
  expect((await call('GetResource', { resourceURI: 'x://load' })).text).toBe('needle');
  expect((await call('GetResource', { resourceURI: 'x://big' })).text).toContain('4464 bytes cut');
  expect((await call('GetResource', { resourceURI: 'x://none' })).isError).toBe(true);
});

test('a prompt is filled in as plain text', async () => {
  const { gateway } = await open({
    prompts: [{ name: 'triage', parameters: ['unit'], template: 'Why is {{unit}} failing?' }],
  });
  expect(gateway.listPrompts(caller)[0].arguments).toEqual([{ name: 'unit', required: true }]);
  const { messages } = await gateway.getPrompt('triage', { unit: '<a&b>' }, callContext());
  expect(messages).toEqual([{ role: 'user', content: { type: 'text', text: 'Why is <a&b> failing?' } }]);
  await expect(gateway.getPrompt('triage', {}, callContext())).rejects.toThrow('"unit" is required');
});
