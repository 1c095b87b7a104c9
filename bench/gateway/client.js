// A bare MCP client. The SDK's own would take as much of the CPU as the server that it measures.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const VERSION = '2025-11-25';
export const MODERN = '2026-07-28';
const HELLO = { protocolVersion: VERSION, capabilities: {}, clientInfo: { name: 'bench', version: '1' } };
const _meta = {
  'io.modelcontextprotocol/protocolVersion': MODERN,
  'io.modelcontextprotocol/clientInfo': HELLO.clientInfo,
  'io.modelcontextprotocol/clientCapabilities': {},
};

/** `send(message)` resolves with the answer, if the message has an ID. */
async function initialized(child, version, send) {
  let lastId = 0;
  async function ask(method, given) {
    const params = version === MODERN ? { ...given, _meta } : given;
    const { result, error } = await send({ jsonrpc: '2.0', id: ++lastId, method, params });
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }
  if (version === MODERN) await ask('server/discover');
  else await ask('initialize', HELLO).then(() => send({ jsonrpc: '2.0', method: 'notifications/initialized' }));
  async function close() {
    if (child.kill()) await once(child, 'exit');
  }
  return { pid: child.pid, ask, close };
}

// With setpriv, no server outlives a benchmark that fails.
const start = (args, env, stdio) =>
  spawn('setpriv', ['--pdeathsig', 'TERM', process.execPath, ...args], {
    env: { PATH: process.env.PATH, ...env },
    stdio,
  });

export function overStdio(args, env, version = VERSION) {
  const child = start(args, env, ['pipe', 'pipe', 'ignore']);
  const waiting = new Map();
  createInterface({ input: child.stdout }).on('line', (line) => {
    const message = JSON.parse(line);
    waiting.get(message.id)?.(message);
    waiting.delete(message.id);
  });
  return initialized(child, version, (message) => {
    child.stdin.write(`${JSON.stringify(message)}\n`);
    return message.id && new Promise((resolve) => waiting.set(message.id, resolve));
  });
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** `argsFor(port)` starts a server on that port of 127.0.0.1. */
export async function overHttp(argsFor, env, version = VERSION) {
  const port = await freePort();
  const child = start(argsFor(port), env, 'ignore');
  const headers = {
    'Content-Type': 'application/json',
    Accept: 'application/json, text/event-stream',
    'MCP-Protocol-Version': version,
  };
  const options = {
    host: '127.0.0.1',
    port,
    path: '/mcp',
    method: 'POST',
    headers,
    agent: new Agent({ keepAlive: true, timeout: 3000 }),
  };

  const post = (message) =>
    new Promise((resolve, reject) => {
      if (version === MODERN)
        Object.assign(headers, { 'Mcp-Method': message.method, 'Mcp-Name': message.params.name ?? '' });
      const sent = request(options, (response) => {
        if (response.headers['mcp-session-id']) headers['Mcp-Session-Id'] = response.headers['mcp-session-id'];
        let body = '';
        response.setEncoding('utf8').on('data', (text) => {
          body += text;
        });
        response.on('end', () =>
          resolve(
            message.id &&
              JSON.parse(
                body
                  .match(/^(data: )?\{.*/gm)
                  .at(-1)
                  .replace('data: ', ''),
              ),
          ),
        );
      });
      sent.on('error', reject).end(JSON.stringify(message));
    });

  for (let attempt = 0; ; attempt++) {
    try {
      return { ...(await initialized(child, version, post)), origin: `http://127.0.0.1:${port}` };
    } catch (error) {
      if (error.code !== 'ECONNREFUSED' || attempt === 600) throw error;
      await sleep(25);
    }
  }
}
