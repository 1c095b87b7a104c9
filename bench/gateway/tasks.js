// Many tasks: 200 that run, and 2,000 that are kept.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { cpuSeconds, median, memoryOf, timed } from './measure.js';
import { printRow } from './report.js';
import { folder, sysgate, writeConfig } from './servers.js';

const RUNNING = 200;
const KEPT = 2000;
const IDLE_SECONDS = 10;

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

function serve(name, maxAsyncTasks) {
  const job = { name: 'Job', description: 'Wait.', command: 'sleep 600', async: true, timeoutSeconds: 600 };
  const spec = { stateDir: name, maxAsyncTasks, tools: [{ ...job, concurrency: maxAsyncTasks }] };
  return sysgate.stdio(writeConfig(`${name}.yaml`, JSON.stringify({ spec })));
}

async function textOf(client, name, args = {}) {
  return (await client.ask('tools/call', { name, arguments: args })).content[0].text;
}

async function running() {
  const client = await serve('running', RUNNING);
  const before = memoryOf(client.pid);
  const ids = [];
  while (ids.length < RUNNING) ids.push(/tasks\/(\w+)/.exec(await textOf(client, 'Job'))[1]);
  await sleep(2000);
  const cpuBefore = cpuSeconds(client.pid);
  await sleep(IDLE_SECONDS * 1000);
  const idle = (100 * (cpuSeconds(client.pid) - cpuBefore)) / IDLE_SECONDS;
  printRow(`${RUNNING} running tasks: memory of each`, 'MB', { sysgate: (memoryOf(client.pid) - before) / RUNNING });
  printRow(`${RUNNING} running tasks: CPU while idle`, '% of a core', { sysgate: idle });
  const { ms, value } = await timed(() => Promise.all(ids.map((taskID) => textOf(client, 'CancelTask', { taskID }))));
  if (!value.every((text) => text.startsWith('Status: cancelled'))) throw new Error('A task was not cancelled.');
  printRow(`${RUNNING} running tasks: cancelling all`, 'ms', { sysgate: ms });
  await client.close();
}

/** Copies of the record that a real task left, each with a result of 4 KB. */
async function keepTasks() {
  const client = await serve('kept', KEPT);
  const [, taskID] = /tasks\/(\w+)/.exec(await textOf(client, 'Job'));
  await textOf(client, 'CancelTask', { taskID });
  await client.close();
  const record = JSON.parse(readFileSync(join(folder, 'kept/tasks', taskID, 'task.json')));
  const result = { content: [{ type: 'text', text: 'x'.repeat(4096) }] };
  for (const id of times(KEPT - 1, (index) => String(index).padStart(12, '0'))) {
    mkdirSync(join(folder, 'kept/tasks', id));
    writeFileSync(join(folder, 'kept/tasks', id, 'task.json'), JSON.stringify({ ...record, id, result }));
  }
}

async function kept() {
  await keepTasks();
  const samples = [];
  while (samples.length < 5) {
    const client = await serve('kept', KEPT);
    const { ms, value } = await timed(() => client.ask('tasks/list'));
    if (value.tasks.length !== KEPT) throw new Error(`It listed ${value.tasks.length} tasks.`);
    samples.push(ms);
    await client.close();
  }
  printRow('2,000 kept tasks: the first listing after a start', 'ms', { sysgate: median(samples) });
}

export async function tasks() {
  await running();
  await kept();
}
