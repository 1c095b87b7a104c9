import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { overHttp, overStdio } from './client.js';

const root = join(import.meta.dirname, '../..');
const SYSGATE = join(root, 'dist/sysgate.js');
const PLAIN = join(root, 'bench/peers/plain.js');
const COMMANDS = join(root, 'bench/peers/node_modules/mcp-server-commands/build/index.js');
const PROXY = join(root, 'bench/peers/node_modules/.bin/mcp-proxy');

export const folder = mkdtempSync(join(tmpdir(), 'sysgate-bench-'));
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
const env = { HOME: folder, LANG: 'C.UTF-8' };

export const WORK = Object.entries({ simple: 'uname -r', pipeline: 'cut -d: -f1 /etc/passwd | sort | wc -l' }).map(
  ([name, command]) => ({
    name,
    command,
    expected: execFileSync('bash', ['-c', command], { encoding: 'utf8' }).trim(),
  }),
);

export function writeConfig(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

export const WORK_TOOLS = WORK.map(
  ({ name, command }) => `    - { name: ${name}, description: Work., command: "${command}", readOnly: true }\n`,
).join('');

/** Adds `call(work)`, which checks the answer. */
const calling = (paramsFor) => async (connecting) => {
  const client = await connecting;
  async function call(work) {
    const { content, isError } = await client.ask('tools/call', paramsFor(work));
    if (isError || content[0].text.trim() !== work.expected)
      throw new Error(`Wrong answer: ${JSON.stringify(content)}`);
  }
  return { ...client, call };
};
const asSysgate = calling(({ name }) => ({ name, arguments: {} }));
const asPeer = calling(({ command }) => ({ name: 'run_command', arguments: { command } }));

export const PACKAGED = join(root, 'config/default.yaml');

export const sysgate = {
  stdio: (config, version) => asSysgate(overStdio([SYSGATE, '--config', config, '--transport', 'stdio'], env, version)),
  HTTP: (config, version) =>
    asSysgate(overHttp((port) => [SYSGATE, '--config', config, '--listen-addr', `127.0.0.1:${port}`], env, version)),
};

/** mcp-proxy over HTTP, in front of a stdio server's script. */
export const proxyFor = (script) =>
  overHttp(
    (port) => [PROXY, '--host', '127.0.0.1', '--port', port, '--no-eventStore', '--', process.execPath, script],
    env,
  );

export const peers = {
  stdio: {
    'plain SDK': () => asPeer(overStdio([PLAIN, 'stdio'], env)),
    'mcp-server-commands': () => asPeer(overStdio([COMMANDS], env)),
  },
  HTTP: {
    'plain SDK': () => asPeer(overHttp((port) => [PLAIN, 'http', port], env)),
    'mcp-proxy': () => asPeer(proxyFor(COMMANDS)),
  },
};
