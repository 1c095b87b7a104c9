import { closeSync, ftruncateSync, mkdirSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { changes } from './changes.js';
import { floods } from './floods.js';
import { history } from './history.js';
import { fleet, hostLoad, hosts } from './hosts.js';
import { callsPerSecond, interleaved, latencies, memoryOf, startTime } from './measure.js';
import { paced } from './paced.js';
import { profiles } from './profiles.js';
import { replicas } from './replicas.js';
import { printRow, ratio } from './report.js';
import { folder, PACKAGED, peers, sysgate, WORK, WORK_TOOLS, writeConfig } from './servers.js';
import { tasks } from './tasks.js';
import { servers } from './upstream.js';

const CALLERS = 16;
const FILES = 50_000;
const SETTLE_MS = 1000;

async function withAll(starters, work) {
  const clients = {};
  for (const [name, start] of Object.entries(starters)) clients[name] = await start();
  await work(clients);
  for (const client of Object.values(clients)) await client.close();
}

/** Alone, so that it shares Node's own pages only with the benchmark. */
async function idleMemory(start, use) {
  const client = await start();
  await client.ask('tools/list');
  await use(client);
  await sleep(SETTLE_MS);
  const megabytes = memoryOf(client.pid);
  await client.close();
  return megabytes;
}

const medianCall = (clients, work) => interleaved(clients, 20, (client) => latencies(client, work, 30));
const warmUp = (clients, work) => interleaved(clients, 1, (client) => callsPerSecond(client, work, CALLERS, 2000));

async function calls() {
  const config = writeConfig('work.yaml', `spec:\n  tools:\n${WORK_TOOLS}`);
  for (const transport of ['stdio', 'HTTP']) {
    await withAll({ sysgate: () => sysgate[transport](config), ...peers[transport] }, async (clients) => {
      for (const work of WORK) {
        await warmUp(clients, work);
        const times = await medianCall(clients, work);
        printRow(`median call, ${transport}, ${work.name}`, 'ms', times, ratio(times));
        const rates = await interleaved(clients, 11, (client) => callsPerSecond(client, work, CALLERS, 200));
        printRow(`${CALLERS} callers, ${transport}, ${work.name}`, 'calls/s', rates, ratio(rates, Math.max));
      }
    });
  }
}

async function start() {
  const times = await interleaved(
    { sysgate: () => sysgate.stdio(PACKAGED), 'plain SDK': peers.stdio['plain SDK'] },
    31,
    startTime,
  );
  printRow('start to first `tools/list`, stdio', 'ms', times, ratio(times));
}

async function memory() {
  for (const transport of ['stdio', 'HTTP']) {
    const use = async (client) => {
      if ((await client.ask('tools/call', { name: 'MemoryUsage' })).isError) throw new Error('MemoryUsage failed.');
    };
    const sizes = { sysgate: await idleMemory(() => sysgate[transport](PACKAGED), use) };
    for (const [name, peer] of Object.entries(peers[transport]))
      sizes[name] = await idleMemory(peer, (client) => client.call(WORK[0]));
    printRow(`idle memory, ${transport}`, 'MB', sizes);
  }
}

const fillerTool = (_, number) => `    - name: Tool${number}
      description: Search log ${number}.
      command: grep -m {{limit}} -e {{text}} -- /var/log/${number}.log | sort
      parameters: [text, { name: limit, type: integer, default: 10, max: 100 }]
`;

async function tools() {
  const withTools = (count) => {
    const config = writeConfig(
      `${count}.yaml`,
      `spec:\n  tools:\n${Array.from({ length: count - WORK.length }, fillerTool).join('')}${WORK_TOOLS}`,
    );
    return () => sysgate.stdio(config);
  };
  const starters = { sysgate: withTools(1000), '10 tools': withTools(10) };
  await withAll(starters, async (clients) => {
    await warmUp(clients, WORK[0]);
    const times = await medianCall(clients, WORK[0]);
    printRow('1,000 tools: median call', 'ms', times, ratio(times));
  });
  const times = await interleaved(starters, 9, startTime);
  printRow('1,000 tools: start', 'ms', times, [times.sysgate - times['10 tools'], ' ms more']);
}

async function listAll(client) {
  const uris = new Set();
  let pages = 0;
  for (let cursor; pages === 0 || cursor; pages++) {
    const page = await client.ask('resources/list', { cursor });
    for (const { uri } of page.resources) uris.add(uri);
    cursor = page.nextCursor;
  }
  if (uris.size !== FILES) throw new Error(`It listed ${uris.size} files.`);
  return pages;
}

async function directory() {
  const withFiles = (size) => {
    for (let number = 0; number < FILES; number++) {
      const parent = join(folder, `files-${size}`, String(number % 100));
      if (number < 100) mkdirSync(parent, { recursive: true });
      // Sparse, so that they take no disk.
      const file = openSync(join(parent, `${number}.txt`), 'w');
      ftruncateSync(file, size);
      closeSync(file);
    }
    const config = writeConfig(
      `files-${size}.yaml`,
      `spec: { resources: [{ uri: "x://files", directory: files-${size} }] }`,
    );
    return () => sysgate.stdio(config);
  };
  const starters = { sysgate: withFiles(2 ** 20), '1-byte files': withFiles(1) };
  const times = await interleaved(starters, 31, startTime);
  printRow('50,000 files of 1 MiB: start', 'ms', times, ratio(times));
  let pages;
  const sizes = await interleaved(starters, 1, (starter) =>
    idleMemory(starter, async (client) => {
      pages = await listAll(client);
    }),
  );
  printRow(`50,000 files of 1 MiB: memory after listing ${pages} pages`, 'MB', sizes, ratio(sizes));
}

export const SECTIONS = {
  paced,
  calls,
  floods,
  changes,
  tasks,
  start,
  memory,
  tools,
  directory,
  hosts,
  fleet,
  hostLoad,
  profiles,
  servers,
  history,
  replicas,
};
