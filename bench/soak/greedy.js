// One greedy caller at a time, beside a polite one who keeps calling on new connections. The limits are the defaults.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, statSync } from 'node:fs';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { timed } from '../gateway/measure.js';
import { OVER_HTTP } from './clients.js';
import { check } from './report.js';
import { procFile, Site } from './rig.js';

const SLOWEST_MS = 2000;
const MAX_MEMORY_MB = 400;
const MAX_DISK_MB = 10;

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const secretOf = (name) => `the-token-of-${name}`;
const tokenOf = (name) => ({ name, sha256: createHash('sha256').update(secretOf(name)).digest('hex') });

const TOOLS = {
  Echo: { command: 'echo {{token}}' },
  Hold: { command: 'sleep 30', parameters: [] },
  Count: { command: 'wc -c', stdin: '{{token}}' },
  Guarded: { command: 'echo {{token}}', confirm: true },
  Write: { command: 'true {{path}}', parameters: [{ name: 'path', type: 'path', under: '.' }] },
};
const SETTINGS = {
  auth: { tokens: [tokenOf('greedy'), tokenOf('polite')] },
  audit: { file: 'audit.jsonl' },
  resources: [{ uri: 'r://{a}/{+b}', command: 'echo {{a}}', parameters: ['a', 'b'] }],
};

const call = (name, args = {}, more = {}) => ['tools/call', { name, arguments: args, ...more }];

const unfinishedPost = [
  'POST /mcp HTTP/1.1',
  'Host: localhost',
  `Authorization: Bearer ${secretOf('greedy')}`,
  'Content-Type: application/json',
  'Content-Length: 4000001\r\n\r\n',
].join('\r\n');

/** `batch(requests)` sends one POST and waits for its answers; `session()` gives the `batch` of a new session. */
const GREED = {
  async '20 tasks of 4 MB, then 100 listings'({ batch }) {
    for (let count = 0; count < 20; count++) await batch([call('Count', { token: 'x'.repeat(4e6) }, { task: {} })]);
    await batch(times(100, () => ['resources/list', {}]));
  },
  '80 slow calls': ({ batch }) => void batch(times(80, () => call('Hold'))),
  '20 unanswered approvals': ({ batch }) => batch(times(20, (index) => call('Guarded', { token: `${index}` }))),
  async '540 subscriptions'({ session }) {
    for (let part = 0; part < 6; part++) {
      await (await session())(times(90, (index) => ['resources/subscribe', { uri: `r://${part}/${index}` }]));
    }
  },
  async '2,010 silent connections'({ socket }) {
    for (let count = 0; count < 2010; count++) await socket();
  },
  async '200 unfinished bodies of 4 MB'({ socket }) {
    const body = Buffer.from(unfinishedPost.padEnd(unfinishedPost.length + 4e6));
    for (let count = 0; count < 200; count++) (await socket()).write(body);
  },
  async '3,000 refused calls with 50 long names'({ batch }) {
    const args = Object.fromEntries(times(50, (index) => [`${index}`.padEnd(600, 'n'), 1]));
    for (let count = 0; count < 30; count++) await batch(times(100, () => call('Echo', args)));
  },
  '20 native tasks': ({ batch }) => batch(times(20, () => call('Hold', {}, { task: {} }))),
  async 'a 4 MB URI, and 20 long paths'({ batch }) {
    await batch([['resources/read', { uri: 'r://a/'.padEnd(4e6, 'b') }]]);
    await batch(times(20, () => call('Write', { path: 'a/'.repeat(1950) })));
  },
};

/** From a new connection to the answer of a call. */
async function politeAnswer(gateway) {
  const client = await OVER_HTTP[2026]({ ...gateway, token: secretOf('polite') });
  const { ms, value } = await timed(() => client.call('Echo', { token: 'token7x' }));
  await client.close();
  return value === 'token7x' ? ms : Number.POSITIVE_INFINITY;
}

function greedyCaller(gateway) {
  const [clients, sockets] = [[], []];
  async function session() {
    const client = await OVER_HTTP[2025]({ ...gateway, token: secretOf('greedy') });
    clients.push(client);
    return (requests) => client.batch(requests);
  }
  async function socket() {
    sockets.push(connect(gateway.port, '127.0.0.1').on('error', () => {}));
    await once(sockets.at(-1), 'connect');
    return sockets.at(-1);
  }
  async function leave() {
    for (const open of sockets) open.destroy();
    await Promise.all(clients.map((client) => client.close()));
  }
  return { session, socket, leave };
}

/** `seconds`: how long the polite caller goes on once the greedy one has done its worst. */
export async function greedy(seconds, { nodeArgs }) {
  for (const [index, [name, greed]] of Object.entries(GREED).entries()) {
    const site = new Site(`greedy-${index}`, nodeArgs);
    site.configure(TOOLS, SETTINGS);
    const gateway = await site.serveHttp();
    const caller = greedyCaller(gateway);
    const answers = [await politeAnswer(gateway)];
    let isOver = false;
    const asking = (async () => {
      for (; !isOver; await sleep(150)) answers.push(await politeAnswer(gateway));
    })();
    await greed({ ...caller, batch: await caller.session() });
    await sleep(seconds * 1000);
    isOver = true;
    await asking;

    const slowest = Math.max(...answers);
    const memory = Number(/VmHWM:\s*(\d+)/.exec(procFile(gateway.pid, 'status'))?.[1]) / 1000;
    const sizeOf = (path) => statSync(site.file(path), { throwIfNoEntry: false })?.size ?? 0;
    const disk = readdirSync(site.folder, { recursive: true }).reduce((sum, path) => sum + sizeOf(path), 0) / 1e6;
    check(
      'greedy',
      `${name}: the polite caller waits at most ${SLOWEST_MS} ms, within ${MAX_MEMORY_MB} MB of memory and ${MAX_DISK_MB} of disk`,
      `slowest ${slowest.toFixed(0)} ms; memory ${memory.toFixed(0)} MB; disk ${disk.toFixed(1)} MB`,
      slowest <= SLOWEST_MS && memory <= MAX_MEMORY_MB && disk <= MAX_DISK_MB,
    );
    await caller.leave();
    await gateway.stop();
  }
}
