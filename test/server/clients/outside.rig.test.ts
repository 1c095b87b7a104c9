// Clients that others wrote. Neither is among the project's dependencies.
import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { expect, onTestFinished, test } from 'vitest';
import { YES } from '../../calls/approvals/rig.ts';
import { configFile, tempFolder } from '../../helpers/files.ts';
import { python } from '../../helpers/python.ts';
import { describeNeeding } from '../../helpers/suites.ts';
import { taskIdIn, UNTIL_GO } from '../../helpers/tasks.ts';
import { fromNpm, GREET, serveWithToken, shippedText, userEnvironment } from './rig.ts';

const [REMOTE_PACKAGE] = /mcp-remote@[\d.]+/.exec(shippedText('docs/clients.md'));
const mcpRemote = fromNpm(REMOTE_PACKAGE, 'mcp-remote');

const specIn = (workingDir) => ({
  approvals: { via: ['client'] },
  tools: [
    GREET,
    { name: 'Fail', command: 'echo disk full; exit 3' },
    { name: 'Backup', command: `${UNTIL_GO}; echo backed up`, workingDir, async: true, timeoutSeconds: 90 },
    { name: 'Clean', command: 'echo all clean', confirm: true },
  ],
});

/** `callTool` answers yes to each form. */
async function expectEachKindOfCall(callTool, folder) {
  const call = async (name, args = {}) => {
    const { content, isError } = await callTool({ name, arguments: args });
    return { text: content[0].text, isError: isError ?? false };
  };
  expect(await call('Greet', { who: 'Ops' })).toEqual({ text: 'Hello, Ops', isError: false });
  expect(await call('Fail')).toEqual({ text: expect.stringMatching(/3.*disk full/s), isError: true });
  const handle = (await call('Backup')).text;
  expect(handle).toMatch(/^Status: running/);
  writeFileSync(join(folder, 'go'), '');
  const { text } = await call('TaskStatus', { taskID: taskIdIn(handle), waitSeconds: 30 });
  expect(text).toMatch(/^Status: completed.*backed up/s);
  expect(await call('Clean')).toEqual({ text: 'all clean', isError: false });
}

function startPython(transport, target, env) {
  const child = spawn(python, ['-B', join(import.meta.dirname, 'python-client.py'), transport, target], { env });
  onTestFinished(() => void child.kill());
  const stderr = child.stderr.toArray();
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  return async (params) => {
    child.stdin.write(`${JSON.stringify(params)}\n`);
    const { value } = await lines.next();
    if (!value) throw new Error(`The Python client ended:\n${(await stderr).join('')}`);
    return JSON.parse(value);
  };
}

describeNeeding('the Python SDK', { "conda-forge's mcp, with its command on the PATH": Boolean(python) }, () => {
  test('makes each kind of call over stdio', async () => {
    const folder = tempFolder();
    await expectEachKindOfCall(startPython('stdio', configFile(specIn(folder)), userEnvironment()), folder);
  });

  test.each(['mcp', 'sse'])('makes each kind of call at /%s', async (path) => {
    const folder = tempFolder();
    const { origin, token } = await serveWithToken(specIn(folder));
    await expectEachKindOfCall(startPython(path, `${origin}/${path}`, { SYSGATE_TOKEN: token }), folder);
  });
});

describeNeeding('mcp-remote', { [`${REMOTE_PACKAGE} from the npm registry`]: Boolean(mcpRemote) }, () => {
  test('carries each kind of call', async () => {
    const folder = tempFolder();
    const { url, token } = await serveWithToken(specIn(folder));
    const client = new Client({ name: 'host', version: '1.0.0' }, { capabilities: { elicitation: { form: {} } } });
    client.setRequestHandler(ElicitRequestSchema, () => YES);
    onTestFinished(() => client.close());
    const args = [url, '--header', `Authorization: Bearer ${token}`];
    await client.connect(
      new StdioClientTransport({ command: mcpRemote, args, env: userEnvironment(), stderr: 'ignore' }),
    );
    await expectEachKindOfCall((params) => client.callTool(params), folder);
  });
});
