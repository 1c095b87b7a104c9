import { spawn } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client, SSEClientTransport, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { inject, onTestFinished, TestRunner } from 'vitest';
import { removeFolder } from './live-folder.ts';

export const HTTP_KINDS = ['http-2026', 'http-2025', 'sse', 'old-http', 'old-sse'];
export const STDIO_KINDS = ['stdio-2026', 'stdio-2025', 'old-stdio'];
export const CLIENT_KINDS = [...HTTP_KINDS, ...STDIO_KINDS];

/** Inside a test, cleans up when it ends. In `beforeAll` the suite must do so: return `stop` or `close` from the hook. */
export function cleanUpAfterTest(cleanUp) {
  if (TestRunner.getCurrentTest()) onTestFinished(async () => void (await cleanUp()));
}

export function privateHome() {
  const home = mkdtempSync(join(tmpdir(), 'sysgate-home-'));
  return { home, removeHome: () => removeFolder(home) };
}

/** Takes a server's stderr. `logs` is a growing array of its parsed lines. */
export function logReader() {
  const logs = [];
  let all = '';
  let partialLine = '';
  function take(text) {
    all += text;
    const lines = (partialLine + text).split('\n');
    partialLine = lines.pop();
    const entries = lines.map((line) => (line.startsWith('{"level"') ? JSON.parse(line) : { msg: line }));
    for (const entry of entries) logs.push(entry);
    return entries;
  }
  return { logs, stderr: () => all, take };
}

/** How to run the built program with a private home. `setpriv` stops it should the test process die first. */
function launchPlan(args, env) {
  const { home, removeHome } = privateHome();
  const inherited = Object.entries(process.env).filter(([name]) => !/^(SYSGATE_|STATE_DIRECTORY$)/.test(name));
  return {
    command: 'setpriv',
    args: ['--pdeathsig', 'TERM', process.execPath, inject('program'), ...args],
    env: { ...Object.fromEntries(inherited), HOME: home, XDG_STATE_HOME: join(home, 'state'), ...env },
    removeHome,
  };
}

/** Spawns the built program and leaves its pipes unread. `exited` and `stop()` give the exit code, or the signal. */
export function spawnProgram(args, { env = {}, cwd = undefined } = {}) {
  const plan = launchPlan(args, env);
  const child = spawn(plan.command, plan.args, { env: plan.env, cwd });
  const exited = new Promise((resolve) => child.once('exit', (code, signal) => resolve(code ?? signal)));
  void exited.then(plan.removeHome);
  async function stop(signal = 'SIGTERM') {
    child.kill(typeof signal === 'string' ? signal : 'SIGTERM');
    const lastResort = setTimeout(() => child.kill('SIGKILL'), 20_000);
    return exited.finally(() => clearTimeout(lastResort));
  }
  cleanUpAfterTest(stop);
  return { child, pid: child.pid, exited, stop };
}

/**
 * Serves a config on a free loopback port. `url` is the /mcp endpoint; `logs` is a growing array of parsed log lines.
 * Rejects with the program's stderr if it exits instead.
 */
export async function startServer(configPath, { args = [], env, cwd, listen = '127.0.0.1:0', transport } = {}) {
  const flags = ['--config', configPath, '--listen-addr', listen, ...(transport ? ['--transport', transport] : [])];
  const program = spawnProgram([...flags, ...args], { env, cwd });
  const { logs, stderr, take } = logReader();
  const url = await new Promise((resolve, reject) => {
    program.child.once('close', (code) => reject(new Error(`The server exited with ${code}:\n${stderr()}`)));
    program.child.stderr.setEncoding('utf8').on('data', (text) => {
      const listening = take(text).find(({ msg }) => msg === 'Listening');
      if (listening) resolve(listening.url);
    });
  });
  return { ...program, url, logs, stderr };
}

/**
 * A connected client of one of CLIENT_KINDS. The `old-` kinds come from @modelcontextprotocol/sdk.
 * `target` is a server or its /mcp URL; for stdio, a config's path.
 * Options: `headers` (HTTP); `args` and `env` (stdio); `prepare(client)`, run before connecting; a `transport` of
 * the caller's own; the rest go to the client.
 */
export async function connect(
  kind,
  target,
  { headers = {}, args = [], env = {}, prepare = undefined, transport = undefined, ...options } = {},
) {
  if (!CLIENT_KINDS.includes(kind)) throw new Error(`Unknown kind "${kind}". Use one of ${CLIENT_KINDS.join(', ')}.`);
  const sdk = kind.startsWith('old-')
    ? await oldSdk()
    : { Client, SSEClientTransport, StreamableHTTPClientTransport, StdioClientTransport };
  const negotiation = kind.endsWith('2026') ? { versionNegotiation: { mode: { pin: '2026-07-28' } } } : {};
  const client = new sdk.Client({ name: 'sysgate-test', version: '1.0.0' }, { ...negotiation, ...options });

  transport ??= STDIO_KINDS.includes(kind)
    ? stdioTransport(sdk, client, launchPlan(['--config', target, '--transport', 'stdio', ...args], env))
    : httpTransport(sdk, kind, new URL(target.url ?? target), { requestInit: { headers } });
  cleanUpAfterTest(() => client.close());
  prepare?.(client);
  await client.connect(transport);
  return client;
}

function stdioTransport(sdk, client, { removeHome, ...plan }) {
  const close = client.close.bind(client);
  client.close = () => close().finally(removeHome);
  return new sdk.StdioClientTransport({ ...plan, stderr: 'ignore' });
}

function httpTransport(sdk, kind, url, options) {
  if (kind.endsWith('sse')) return new sdk.SSEClientTransport(new URL('sse', url), options);
  return new sdk.StreamableHTTPClientTransport(url, options);
}

async function oldSdk() {
  return {
    ...(await import('@modelcontextprotocol/sdk/client/index.js')),
    ...(await import('@modelcontextprotocol/sdk/client/sse.js')),
    ...(await import('@modelcontextprotocol/sdk/client/stdio.js')),
    ...(await import('@modelcontextprotocol/sdk/client/streamableHttp.js')),
  };
}
