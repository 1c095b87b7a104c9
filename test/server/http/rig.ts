import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { configFile, tempFolder } from '../../helpers/files.ts';
import { isRunning } from '../../helpers/processes.ts';

/** A file in simple-mcp's own spelling. */
export const fixture = join(import.meta.dirname, 'fixture.yaml');

export const fixtureWith = (settings) => configFile({ ...parse(readFileSync(fixture, 'utf8')).spec, ...settings });

export const rpc = (id, method, params = {}) => ({ jsonrpc: '2.0', id, method, params });

export const initialize = rpc(0, 'initialize', {
  protocolVersion: '2025-11-25',
  capabilities: {},
  clientInfo: { name: 'raw', version: '1' },
});

export const POST_HEADERS = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };

/** A raw request, resolved at the response's headers. `text` grows as the body arrives; `ended` gives all of it. */
export function open(url, { body = undefined, headers = {}, paused = false, ...options } = {}) {
  return new Promise((resolve, reject) => {
    const defaults = body === undefined ? { accept: 'text/event-stream' } : POST_HEADERS;
    const method = body === undefined ? 'GET' : 'POST';
    const req = request(url, { method, agent: false, headers: { ...defaults, ...headers }, ...options }, (res) => {
      const reply = { status: res.statusCode, headers: res.headers, text: '', res, close: () => req.destroy() };
      reply.ended = new Promise((done) => res.on('close', () => done(reply.text)));
      res.setEncoding('utf8').on('data', (text) => {
        reply.text += text;
      });
      if (paused) res.pause();
      resolve(reply);
    });
    onTestFinished(() => void req.destroy());
    req.on('error', reject).end(typeof body === 'object' ? JSON.stringify(body) : body);
  });
}

export async function send(url, options) {
  const reply = await open(url, options);
  await reply.ended;
  return reply;
}

export async function refusal(url, options) {
  const { status, text } = await send(url, options);
  return { status, ...JSON.parse(text).error };
}

/** Opens a 2025 session and returns the headers that name it. */
export async function openSession(url) {
  const { headers } = await send(url, { body: initialize });
  return { 'mcp-session-id': headers['mcp-session-id'] };
}

export async function openSse(url) {
  const stream = await open(url);
  await expect.poll(() => stream.text).toContain('\n\n');
  const endpoint = /^event: endpoint\ndata: (.*)/.exec(stream.text)[1];
  return Object.assign(stream, { endpoint, postUrl: new URL(endpoint, url) });
}

/** A call that never ends by itself. `started()` gives the ID of its command's child, once that runs. */
export function hangingCall() {
  const pidFile = join(tempFolder({ pid: '' }), 'pid');
  const pid = () => Number(readFileSync(pidFile, 'utf8'));
  return {
    params: { name: 'Hang', arguments: { pidFile } },
    started: () =>
      expect
        .poll(() => isRunning(pid()))
        .toBe(true)
        .then(pid),
  };
}

/** A call that prints until `release()`, and then ends with "opened". */
export function gatedCall() {
  const gate = join(tempFolder(), 'gate');
  return {
    params: { name: 'WaitFor', arguments: { gate } },
    started: () => expect.poll(() => existsSync(`${gate}.waiting`)).toBe(true),
    release: () => writeFileSync(gate, ''),
  };
}

export const expectEnded = (pid) => expect.poll(() => isRunning(pid)).toBe(false);
