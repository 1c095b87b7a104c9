// V8's code cache holds only the functions that have run. So the build serves a first call on each transport, and each
// of those runs adds to the cache as it exits: see src/cli/start.ts.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Agent, request } from 'undici';

const SPEC = {
  packs: ['troubleshoot'],
  tools: [{ name: 'Greet', description: 'Greets.', command: 'echo "Hello, {{who}}" | cat; true', parameters: ['who'] }],
};
const HELLO = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'build', version: '1' } };
const MESSAGES = [
  { method: 'initialize', params: HELLO },
  { method: 'tools/list' },
  { method: 'tools/call', params: { name: 'Greet', arguments: { who: 'build' } } },
].map((message, id) => JSON.stringify({ jsonrpc: '2.0', id, ...message }));

async function overStdio(start) {
  const server = start('--transport', 'stdio');
  const answers = createInterface(server.stdout)[Symbol.asyncIterator]();
  for (const message of MESSAGES) {
    server.stdin.write(`${message}\n`);
    await answers.next();
  }
}

/** On a Unix socket, since a machine that builds may have no network at all. */
async function overHttp(start, folder) {
  const socketPath = join(folder, 'socket');
  const server = start('--listen-addr', `unix:${socketPath}`);
  for await (const line of createInterface(server.stderr)) if (line.includes('"Listening"')) break;
  const dispatcher = new Agent({ connect: { socketPath } });
  const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  for (const body of MESSAGES) {
    const answer = await request('http://localhost/mcp', { method: 'POST', headers, body, dispatcher });
    headers['mcp-session-id'] ??= answer.headers['mcp-session-id'];
    await answer.body.dump();
  }
  await dispatcher.close();
}

/** Lets `talk` start the built program and use it, and then stops it. */
async function serveOnce(outdir, talk) {
  const folder = mkdtempSync(join(tmpdir(), 'sysgate-'));
  const config = join(folder, 'sysgate.yaml');
  writeFileSync(config, JSON.stringify({ spec: { ...SPEC, stateDir: 'state' } }));
  let server, exited;
  let log = '';
  function start(...args) {
    const options = { cwd: outdir, env: { SYSGATE_BUILD_CACHE: '1' } };
    server = spawn(process.execPath, ['sysgate.js', '--config', config, ...args], options);
    server.stderr.on('data', (text) => (log += text));
    exited = once(server, 'exit');
    return server;
  }
  try {
    await talk(start, folder);
  } finally {
    server.kill();
    const [code] = await exited;
    rmSync(folder, { recursive: true });
    if (code !== 0) process.stderr.write(log);
  }
  if (server.exitCode !== 0) throw new Error('The built program could not serve. Its log is above.');
}

export async function writeCodeCache(outdir) {
  await serveOnce(outdir, overStdio);
  await serveOnce(outdir, overHttp);
}
