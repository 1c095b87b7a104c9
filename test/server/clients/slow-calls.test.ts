import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { configFile, tempFolder } from '../../helpers/files.ts';
import { toolWith } from '../../helpers/gateway.ts';
import { connectAny } from '../../helpers/quick.ts';
import { taskIdIn, textCalls, UNTIL_GO } from '../../helpers/tasks.ts';

test('a client that asks for progress gets a handle, and then the result', async () => {
  const workingDir = tempFolder();
  const tools = [{ name: 'Slow', command: UNTIL_GO, workingDir, timeoutSeconds: 90 }];
  const spec = { tools, promoteAfterSeconds: 1 };
  const client = await connectAny('old-stdio', configFile(spec));
  const [{ text }] = (await client.callTool({ name: 'Slow' }, undefined, { onprogress() {} })).content;
  expect(text).toMatch(/^Status: running/);
  writeFileSync(join(workingDir, 'go'), '');
  const outcome = await textCalls(client)('TaskStatus', { taskID: taskIdIn(text), waitSeconds: 30 });
  expect(outcome).toMatch(/^Status: completed.*\(no output\)$/s);
});

test.each([
  ['true', {}, '(no output)'],
  ['true', { emptyResult: '' }, ''],
  ['true', { emptyResult: 'Done.' }, 'Done.'],
  [String.raw`printf '\e[0m\n'`, { emptyResult: 'Done.' }, 'Done.'],
  ['echo 0', { emptyResult: 'Done.' }, '0'],
  ['false', { emptyResult: 'Done.' }, expect.not.stringContaining('Done.')],
])('the result of %s with %j', async (command, spec, text) => {
  expect((await (await toolWith({ command }, spec))()).text).toEqual(text);
});
