import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { configFile, tempFolder } from '../helpers/files.ts';
import { openGateway, toolWith } from '../helpers/gateway.ts';
import { taskIdIn, UNTIL_GO } from '../helpers/tasks.ts';

const FRAMES = String.raw`printf '\e]0;title\a\e[32mstart\e[0m\n'; printf '\r\e[Kreceived %d of 3000 objects' {1..3000}`;
const COLOURED = String.raw`printf '\e[1ma\e[0m\r\nb'`;

test('3,000 frames are one line, since the text is cleaned before it is bounded', async () => {
  const call = await toolWith({ command: FRAMES, maxOutputBytes: 100 });
  expect((await call()).text).toBe('start\nreceived 3000 of 3000 objects');
});

test('a task shows its latest frame, and its result and kept output hold only the last', async () => {
  const workingDir = tempFolder();
  const command = String.raw`${FRAMES}; printf '\e['; ${UNTIL_GO}; printf '2K\rdone\n'`;
  const tools = [{ name: 'T', command, workingDir, timeoutSeconds: 90 }];
  const { call } = await openGateway(configFile({ tools, promoteAfterSeconds: 1 }));
  const taskID = taskIdIn((await call('T')).text);
  await expect
    .poll(async () => (await call('TaskStatus', { taskID })).text)
    .toMatch(/start\nreceived 3000 of 3000 objects$/m);
  writeFileSync(join(workingDir, 'go'), '');
  expect((await call('TaskStatus', { taskID, waitSeconds: 30 })).text).toMatch(/^Status: completed.*\nstart\ndone$/s);
  const { text } = await call('ReadOutput', { id: taskID });
  expect(text).toContain('start\ndone');
  expect(text).not.toContain('received');
});

test('shell_execute cleans both streams', async () => {
  const { call } = await openGateway(configFile({ builtins: { shell: {} } }));
  const { text } = await call('shell_execute', { command: `${COLOURED}; ${COLOURED} >&2` });
  expect(JSON.parse(text)).toMatchObject({ stdout: 'a\nb', stderr: 'a\nb' });
});

test('raw output, data and resources are untouched', async () => {
  const asPrinted = '\x1b[1ma\x1b[0m\r\nb';
  const tools = [
    { name: 'Raw', output: 'raw', command: `${COLOURED}; printf ' c' >&2` },
    { name: 'Csv', output: 'text/csv', command: COLOURED },
    { name: 'Json', output: 'json', command: String.raw`printf '[1,\r2]'` },
    { name: 'Image', output: 'image/png', command: COLOURED },
  ];
  const { call, read } = await openGateway(configFile({ tools, resources: [{ uri: 't://r', command: COLOURED }] }));
  expect((await call('Raw')).text).toBe(`${asPrinted} c`);
  expect((await call('Csv')).text).toBe(asPrinted);
  expect((await call('Json')).text).toBe('[1,\r2]');
  expect(atob((await call('Image')).content[0].data)).toBe(asPrinted);
  expect((await read('t://r')).text).toBe(asPrinted);
});

test('a long number in a structured result is exact, or the result says that it is not', async () => {
  const printed = '{"id":1917043659912705296,"share":0.10000000000000001}';
  const resultWith = async (type) => {
    const outputSchema = { type: 'object', properties: { id: { type } } };
    return (await toolWith({ command: `echo '${printed}'`, outputSchema }))();
  };
  expect(await resultWith(['integer', 'string'])).toMatchObject({
    text: printed,
    structuredContent: { id: '1917043659912705296', share: 0.1 },
  });
  expect((await resultWith('integer')).content.map(({ text }) => text)).toEqual([
    printed,
    expect.stringContaining('has rounded 1917043659912705296; the text above is exact'),
  ]);
});
