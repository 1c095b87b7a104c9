// Gateways that share a database, and nginx before them. Plain JavaScript, since the benchmark and the soak use it too.
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { makeCertificate } from './postgres.js';
import { freePort } from './sshd.js';

const MODERN = '2026-07-28';
const EXAMPLE = join(import.meta.dirname, '../../webauth-examples/nginx/replicas.conf');

export const tokenOf = (name) => `the-token-of-${name}-for-replicas`;
export const bearer = (name) => ({ authorization: `Bearer ${tokenOf(name)}` });

/** Writes the one config that all replicas use. `ops` calls tools, and `lead` approves. */
export function writeSharedConfig(folder, url, { graceSeconds, ...spec }) {
  const tokens = ['ops', 'ci', 'lead'].map((name) => ({
    name,
    roles: [name === 'lead' ? 'lead' : 'operator'],
    sha256: createHash('sha256').update(tokenOf(name)).digest('hex'),
  }));
  const common = {
    console: true,
    store: { postgres: { urlFile: 'database.url', graceSeconds } },
    auth: { tokens },
    roles: {
      operator: { tools: ['*'], ...(spec.hosts && { hosts: ['*'] }) },
      lead: { approve: ['*'], history: 'all', resources: ['sysgate://metrics'] },
    },
    limits: { callsPerMinute: 1_000_000 },
  };
  writeFileSync(join(folder, 'database.url'), `${url}\n`, { mode: 0o600 });
  writeFileSync(join(folder, 'sysgate.yaml'), JSON.stringify({ spec: { ...common, ...spec } }));
  return join(folder, 'sysgate.yaml');
}

/** Requests to one address, in revision 2026-07-28. Each has a connection of its own, as through nginx. */
function requestsTo(origin) {
  const send = (path, name, body, headers = {}) =>
    fetch(`${origin}${path}`, {
      headers: { ...bearer(name), 'content-type': 'application/json', connection: 'close', ...headers },
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
    });

  /** Gives the JSON-RPC answer to a tool call. */
  async function rpc(params, { as = 'ops', capabilities = {} } = {}) {
    const _meta = {
      'io.modelcontextprotocol/protocolVersion': MODERN,
      'io.modelcontextprotocol/clientInfo': { name: 'replicas', version: '1' },
      'io.modelcontextprotocol/clientCapabilities': capabilities,
    };
    const message = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { ...params, _meta } };
    const response = await send('/mcp', as, message, {
      accept: 'application/json, text/event-stream',
      'mcp-protocol-version': MODERN,
      'mcp-method': message.method,
      'mcp-name': params.name,
    });
    return JSON.parse((await response.text()).match(/\{.*/g).at(-1));
  }

  return {
    origin,
    rpc,
    /** Gives the result's text. */
    async call(name, args = {}, as = 'ops') {
      const { result, error } = await rpc({ name, arguments: args }, { as });
      return error?.message ?? result.content.map(({ text }) => text).join('\n');
    },
    /** As `lead`: a GET, or a POST if there is a body. */
    async api(path, body = undefined) {
      const response = await send(`/api/${path}`, 'lead', body);
      return { status: response.status, ...(await response.json()) };
    },
    isReady: async () => (await send('/readyz', 'lead')).ok,
  };
}

/** A gateway with a state folder and a port of its own, which it keeps across restarts. `command` runs sysgate. */
export async function startReplica(command, config, stateDir) {
  const address = `127.0.0.1:${await freePort()}`;
  let child;
  const replica = {
    ...requestsTo(`http://${address}`),
    address,
    log: '',
    start() {
      const args = [
        '--pdeathsig',
        'KILL',
        ...command,
        '--config',
        config,
        '--state-dir',
        stateDir,
        '--listen-addr',
        address,
      ];
      child = spawn('setpriv', args, { env: { PATH: process.env.PATH }, stdio: ['ignore', 'ignore', 'pipe'] });
      return new Promise((resolve, reject) => {
        child.on('close', () => reject(new Error(`The replica did not start:\n${replica.log}`)));
        createInterface({ input: child.stderr }).on('line', (line) => {
          replica.log = `${replica.log}${line}\n`.slice(-20_000);
          if (line.includes('"Listening"')) resolve();
        });
      });
    },
    get pid() {
      return child.pid;
    },
    signal: (name) => child.kill(name),
    async stop(signal = 'SIGTERM') {
      child.kill('SIGCONT');
      if (child.kill(signal)) await once(child, 'exit');
    },
  };
  await replica.start();
  return replica;
}

/** nginx with the packaged example. Only addresses and paths are changed, and it listens without TLS. */
export async function startNginx(parent, [first, second]) {
  const folder = join(parent, 'nginx');
  mkdirSync(folder);
  makeCertificate(folder);
  const port = await freePort();
  const site = readFileSync(EXAMPLE, 'utf8')
    .replaceAll('10.0.0.11:8080', first.address)
    .replaceAll('10.0.0.12:8080', second.address)
    .replaceAll('/etc/ssl/sysgate', folder)
    .replace('listen 443 ssl', `listen 127.0.0.1:${port}`);
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path ${kind};`);
  const main = `daemon off; master_process off; pid nginx.pid; events {}
    http { log_format routes '$http_mcp_protocol_version $upstream_addr'; access_log routes.log routes;
    ${temporary.join(' ')}\n${site} }`;
  writeFileSync(join(folder, 'nginx.conf'), main);
  const command = ['--pdeathsig', 'KILL', 'nginx', '-e', 'error.log', '-p', folder, '-c', 'nginx.conf'];
  const nginx = spawn('setpriv', command, { stdio: 'ignore' });
  const requests = requestsTo(`http://127.0.0.1:${port}`);
  while (!(await requests.isReady().catch(() => false))) {
    if (nginx.exitCode !== null) throw new Error(readFileSync(join(folder, 'error.log'), 'utf8'));
    await sleep(50);
  }
  return {
    ...requests,
    /** The replicas that requests of this revision have gone to. */
    replicasFor(revision) {
      const routes = readFileSync(join(folder, 'routes.log'), 'utf8').split('\n');
      return [...new Set(routes.filter((route) => route.startsWith(revision)).map((route) => route.split(' ').at(-1)))];
    },
    stop: async () => nginx.kill() && once(nginx, 'exit'),
  };
}
