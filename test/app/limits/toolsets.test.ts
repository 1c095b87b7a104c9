import { expect, test } from 'vitest';
import { withoutDesktop } from '../../builtins/dialogs/rig.ts';
import { configFile, tempFolder } from '../../helpers/files.ts';
import { connectAny } from '../../helpers/quick.ts';
import { expectEdge, expectModestPeak, LIGHT_LOAD, times, tool } from './rig.ts';

/** Calls to a server with no desktop, whose client declines each question. */
async function serve(spec) {
  const client = await connectAny('stdio-2025', configFile(spec), {
    env: { ...LIGHT_LOAD.env, ...withoutDesktop(tempFolder()) },
    capabilities: { elicitation: { form: {} } },
    prepare: (fresh) => fresh.setRequestHandler('elicitation/create', () => ({ action: 'decline' })),
  });
  return async (name, args) => {
    const { content, isError = false } = await client.callTool({ name, arguments: args });
    if (client.transport.pid) expectModestPeak(client.transport.pid);
    return { isError, text: content[0].text };
  };
}

test('a sudo command has 2,000 characters', async () => {
  const call = await serve({ builtins: { sudo: {} } });
  // Blank, so that the next check refuses it and nothing runs as root.
  const refusalOf = async (length) => (await call('sudo_execute', { command: ' '.repeat(length) })).text;
  expect(await refusalOf(2000)).toContain('"command" is empty');
  expect(await refusalOf(2001)).toContain('at most 2000 characters');
});

test('a question has 200 choices', async () => {
  const call = await serve({ builtins: { dialogs: {} } });
  const ask = (count) => call('ask_user', { op: 'choice', message: 'Which?', choices: times(count, String) });
  await expectEdge(200, ask, 'at most 200');
});

test('a tool search gives 5 matches in full and 20 by name', async () => {
  const tools = times(26, (index) => tool(`T${index}`, 'true', { description: 'Feeds a zebra.' }));
  const call = await serve({ deferLoading: true, tools });
  const { text } = await call('linux_system_tool_search', { query: 'zebra' });
  expect(text.match(/^Arguments/gm)).toHaveLength(5);
  expect(text).toMatch(/^Weaker matches: (T\d+, ){19}T\d+ and 1 more\.$/m);
});
