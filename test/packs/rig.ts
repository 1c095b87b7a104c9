import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect } from 'vitest';

/**
 * A gateway on stdio inside a booted machine, with the packaged config unless there is a `spec`. `ok` and `error` give the
 * text of a call that must end that way. `asked` collects the approvals, each of which is given.
 */
export async function serveOn(machine, user, spec = undefined) {
  const save = 'f=$(mktemp --suffix .yaml); cat >$f; chmod a+r $f; printf $f';
  const config = spec ? ['--config', (await machine.exec(save, { input: JSON.stringify({ spec }) })).stdout] : [];
  const client = new Client({ name: 'test', version: '1' }, { capabilities: { elicitation: {} } });
  const asked = [];
  client.setRequestHandler('elicitation/create', ({ params }) => {
    asked.push(params.message);
    return { action: 'accept', content: { approve: true } };
  });
  const command = machine.command([machine.node, machine.program, '--transport', 'stdio', ...config], { user });
  await client.connect(new StdioClientTransport({ ...command, stderr: 'ignore' }));
  const ending =
    (isError) =>
    async (name, args = {}) => {
      const result = await client.callTool({ name, arguments: args });
      const text = result.content.map((block) => block.text).join('\n');
      expect(result.isError ?? false, text).toBe(isError);
      return text;
    };
  return { client, asked, ok: ending(false), error: ending(true) };
}
