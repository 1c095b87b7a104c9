// Bare MCP clients that can misbehave: cancel, stop reading, and drop their connections.
import { Agent, request } from 'node:http';

const LEGACY = '2025-11-25';
const MODERN = '2026-07-28';
const INFO = { name: 'soak', version: '1' };
const META = {
  'io.modelcontextprotocol/protocolVersion': MODERN,
  'io.modelcontextprotocol/clientInfo': INFO,
  'io.modelcontextprotocol/clientCapabilities': {},
};
const ANSWER_MS = 60_000;

class Client {
  /** Answers that no request of this client was waiting for. */
  static strays = [];
  #lastId = 0;
  #waiting = new Map();
  #cancelled = new Set();
  #streams = new Set();
  #isStalled = false;

  /** `answer` gives the result's text, or says what came instead. It never rejects. */
  start(name, args) {
    const { id, reply, sent } = this.#ask('tools/call', { name, arguments: args });
    const answer = reply.then(({ result, error }) =>
      result ? `${result.isError ? 'Error: ' : ''}${result.content?.[0]?.text}` : `No result: ${error?.message}`,
    );
    const cancel = () => {
      this.#cancelled.add(id);
      this.settle(id, 'cancelled');
      this.cancel(id, sent);
    };
    return { answer, cancel };
  }

  call(name, args) {
    return this.start(name, args).answer;
  }

  cancel(requestId) {
    this.send({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId } });
  }

  stall(ms) {
    this.#isStalled = true;
    for (const stream of this.#streams) stream.pause();
    setTimeout(() => {
      this.#isStalled = false;
      for (const stream of this.#streams) stream.resume();
    }, ms);
  }

  async initialize() {
    const { error } = await this.#ask('initialize', { protocolVersion: LEGACY, capabilities: {}, clientInfo: INFO })
      .reply;
    if (error) throw new Error(`initialize: ${error.message}`);
    this.send({ jsonrpc: '2.0', method: 'notifications/initialized' });
    return this;
  }

  /** Takes messages from JSON lines or server-sent events. */
  read(stream, onOtherLine) {
    let partial = '';
    const take = (line) => {
      const data = line.replace(/^data: /, '');
      if (data.startsWith('{')) this.#receive(JSON.parse(data));
      else onOtherLine?.(data);
    };
    this.#streams.add(stream);
    stream.setEncoding('utf8').on('data', (text) => {
      const lines = (partial + text).split('\n');
      partial = lines.pop();
      lines.forEach(take);
    });
    stream.on('end', () => take(partial)).on('error', () => {});
    stream.on('close', () => this.#streams.delete(stream));
    if (this.#isStalled) stream.pause();
  }

  settle(id, message) {
    this.#waiting.get(id)?.({ error: { message } });
  }

  abandon() {
    for (const id of this.#waiting.keys()) {
      this.#cancelled.add(id);
      this.settle(id, 'dropped');
    }
  }

  #receive(message) {
    if (message.method) return;
    if (this.#waiting.has(message.id)) this.#waiting.get(message.id)(message);
    else if (!this.#cancelled.delete(message.id)) Client.strays.push(message);
  }

  #ask(method, params) {
    const id = ++this.#lastId;
    const reply = new Promise((resolve) => {
      const timer = setTimeout(() => this.settle(id, 'no answer in time'), ANSWER_MS);
      this.#waiting.set(id, (message) => {
        clearTimeout(timer);
        this.#waiting.delete(id);
        resolve(message);
      });
    });
    return { id, reply, sent: this.send({ jsonrpc: '2.0', id, method, params }) };
  }
}

class Stdio extends Client {
  constructor({ child }) {
    super();
    this.input = child.stdin;
    this.read(child.stdout);
  }

  send(message) {
    this.input.write(`${JSON.stringify(message)}\n`);
  }
}

class Http extends Client {
  agent = new Agent({ keepAlive: true, timeout: 3000 });
  path = '/mcp';
  headers = { 'Content-Type': 'application/json', Accept: 'application/json, text/event-stream' };

  constructor({ port, token }) {
    super();
    this.port = port;
    if (token) this.headers.Authorization = `Bearer ${token}`;
  }

  open(options, onResponse) {
    const { port, path, agent, headers } = this;
    return request({ host: '127.0.0.1', port, path, agent, headers, ...options }, onResponse);
  }

  send(message, extraHeaders) {
    const sent = this.open({ method: 'POST', headers: { ...this.headers, ...extraHeaders } }, (response) => {
      if (response.headers['mcp-session-id']) this.headers['Mcp-Session-Id'] = response.headers['mcp-session-id'];
      this.read(response);
      if (response.statusCode !== 202)
        response.on('close', () => this.settle(message.id, `HTTP ${response.statusCode} ended with no answer`));
    });
    return sent.on('error', (error) => this.settle(message.id, error.message)).end(JSON.stringify(message));
  }

  /** Drops every connection without a word. */
  async close() {
    this.abandon();
    this.agent.destroy();
  }
}

class Legacy extends Http {
  #lastBatchId = 0;

  /** Sends `[method, params]` pairs in one POST, and resolves when its response has ended. The answers are not read. */
  batch(requests) {
    const messages = requests.map(([method, params]) => ({
      jsonrpc: '2.0',
      id: `b${++this.#lastBatchId}`,
      method,
      params,
    }));
    return new Promise((resolve, reject) => {
      const onResponse = (response) =>
        response.statusCode === 200
          ? response.on('error', resolve).on('close', resolve).resume()
          : reject(new Error(`A batch got HTTP ${response.statusCode}.`));
      this.open({ method: 'POST' }, onResponse).on('error', resolve).end(JSON.stringify(messages));
    });
  }

  /** A dropped connection ends no call in this revision, but the end of the session does. */
  async close() {
    await super.close();
    await new Promise((resolve) =>
      this.open({ method: 'DELETE', agent: false }, (response) => response.resume())
        .on('error', resolve)
        .on('close', resolve)
        .end(),
    );
  }
}

class Modern extends Http {
  send({ params, ...message }) {
    const headers = { 'MCP-Protocol-Version': MODERN, 'Mcp-Method': message.method, 'Mcp-Name': params.name };
    return super.send({ ...message, params: { ...params, _meta: META } }, headers);
  }

  cancel(_id, sent) {
    sent.destroy();
  }
}

class Sse extends Http {
  async initialize() {
    this.path = await new Promise((resolve, reject) =>
      this.open({ path: '/sse' }, (response) => this.read(response, (line) => line.startsWith('/') && resolve(line)))
        .on('error', reject)
        .end(),
    );
    return super.initialize();
  }
}

export const { strays } = Client;
export const overStdio = (gateway) => new Stdio(gateway).initialize();
export const OVER_HTTP = {
  2025: (gateway) => new Legacy(gateway).initialize(),
  2026: async (gateway) => new Modern(gateway),
  SSE: (gateway) => new Sse(gateway).initialize(),
};
