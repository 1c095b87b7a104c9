import { PassThrough } from 'node:stream';
import { Client } from '@modelcontextprotocol/client';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { onTestFinished } from 'vitest';
import { createApprovals } from '../../../src/calls/approvals/approvals.ts';
import { Gateway } from '../../../src/calls/gateway.ts';
import { TaskRegistry } from '../../../src/calls/tasks/registry.ts';
import { defineTool } from '../../../src/catalog/tool.ts';
import { DEFAULT_LIMITS } from '../../../src/config/limits.ts';
import { serveHttp } from '../../../src/server/http/serve.ts';
import { serveOverStdio } from '../../../src/server/mcp/stdio.ts';
import { memoryStores } from '../../../src/state/memory/index.ts';
import { connect } from '../../helpers/server.ts';

export const KINDS = ['http-2026', 'http-2025', 'stdio-2026', 'stdio-2025'];

export const tool = (name, run, parameters = {}) => defineTool({ name, description: name, parameters, run });

export const textOf = (result) => result.content[0].text;

/** A resource whose watchers the test can count and call. */
export function watchedResource(uri) {
  const watchers = new Set();
  return {
    uri,
    name: uri,
    watchers,
    read: async () => ({ uri, text: 'text' }),
    watch(onChange) {
      watchers.add(onChange);
      return () => watchers.delete(onChange);
    },
    change() {
      for (const onChange of watchers) onChange();
    },
  };
}

/** A real gateway in this process, so that a test can see both ends. `logs` holds every line, verbose ones too. */
export function gatewayWith(entries = {}, changedLimits = {}) {
  const logs = [];
  const write = (fields, msg) => logs.push({ ...fields, msg });
  const log = { debug: write, info: write, warn: write, error: write };
  const limits = { ...DEFAULT_LIMITS, ...changedLimits };
  const catalog = { name: 'test', tools: [], resources: [], sources: [], prompts: [], ...entries };
  const tasks = new TaskRegistry({ stores: memoryStores(), maxAsyncTasks: 20, limits, log });
  onTestFinished(() => tasks.close());
  const approvals = createApprovals({ settings: () => ({ via: [], timeoutSeconds: 1 }), channels: () => [] });
  const gateway = new Gateway(catalog, {
    log,
    limits,
    tasks,
    approvals,
    audit: { record() {}, async tryRecord() {} },
    promoteAfterSeconds: 0,
  });
  return { gateway, catalog, log, logs, limits };
}

export async function overHttp({ gateway, log, limits }) {
  const http = { allowedHosts: [], allowedOrigins: [], trustedProxies: [] };
  const config = { listen: { host: '127.0.0.1', port: 0 }, transport: 'auto', auth: 'none', http, limits };
  const service = await serveHttp({ gateway, log, live: { config, onReload: () => () => {} }, vet() {} });
  onTestFinished(() => service.close());
  return service.url;
}

export function overStdio(rig, caller = { name: 'local', roles: [] }) {
  const [input, output] = [new PassThrough(), new PassThrough()];
  const service = serveOverStdio({ ...rig, caller, input, output });
  onTestFinished(() => service.close());
  return { ...service, input, output };
}

/** A connected client of one of KINDS. */
export async function clientOf(kind, rig, options = {}) {
  if (kind.startsWith('http')) return connect(kind, await overHttp(rig), options);
  const { input, output } = overStdio(rig);
  const negotiation = kind.endsWith('2026') ? { versionNegotiation: { mode: { pin: '2026-07-28' } } } : {};
  const client = new Client({ name: 'test', version: '1.0.0' }, { ...negotiation, ...options });
  // The framing is the same both ways, and this transport takes any pair of streams.
  await client.connect(new StdioServerTransport(output, input));
  client.onclose = () => input.end();
  onTestFinished(() => client.close());
  return client;
}

/** Stdio without a client: `request` resolves to the whole response, and `received` holds every message. */
export function rawStdio(rig, caller = undefined) {
  const service = overStdio(rig, caller);
  const received = [];
  const waiting = new Map();
  service.output.on('data', (chunk) => {
    for (const line of String(chunk).split('\n').filter(Boolean)) {
      const message = JSON.parse(line);
      received.push(message);
      waiting.get(message.id)?.(message);
    }
  });
  const request = (method, params = {}) =>
    new Promise((resolve) => {
      const id = waiting.size + 1;
      waiting.set(id, resolve);
      service.input.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`);
    });
  return { ...service, received, request };
}

export const envelope = {
  'io.modelcontextprotocol/protocolVersion': '2026-07-28',
  'io.modelcontextprotocol/clientCapabilities': { elicitation: {} },
};
