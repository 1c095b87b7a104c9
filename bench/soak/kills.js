// Gateways killed one after another, on one state folder, while tasks start, move to their keepers and run.
import { setTimeout as sleep } from 'node:timers/promises';
import { OVER_HTTP } from './clients.js';
import { randomFor } from './random.js';
import { check, checkNone } from './report.js';
import { eventually, ownProcesses, procFile, Site } from './rig.js';

const TASKS_A_ROUND = 4;
const COMMAND_SLOTS = 3;
const SETTLE_MS = 20_000;

const job = {
  command: 'echo begin {{token}}; sleep {{seconds}}; echo end {{token}}; exit "$_MCP_VAR_code"',
  parameters: ['token', { name: 'seconds', type: 'number' }, { name: 'code', type: 'integer' }],
};
const TOOLS = {
  Async: { ...job, async: true, concurrency: 1000 },
  Promoted: job,
  Block: { command: 'sleep 600' },
};

/** Gives the tasks whose handles arrived. Every tenth round, ordinary calls first take all the command slots. */
async function round(site, index, random) {
  const isCrowded = index % 10 === 9;
  const settings = { promoteAfterSeconds: isCrowded ? 0 : 0.05, maxAsyncTasks: 1000 };
  site.configure(TOOLS, { ...settings, limits: { maxConcurrentCommands: isCrowded ? COMMAND_SLOTS : 16 } });
  const gateway = await site.serveHttp();
  const client = await OVER_HTTP[index % 2 ? 2025 : 2026](gateway);
  if (isCrowded) for (let slot = 0; slot < COMMAND_SLOTS; slot++) client.start('Block', { token: 'x' });

  const starts = Array.from({ length: TASKS_A_ROUND }, async (_, number) => {
    const tool = isCrowded || random(3) ? 'Async' : 'Promoted';
    const args = { token: `round${index}task${number}`, seconds: (500 + random(1500)) / 1000, code: random(3) };
    await sleep(20 + random(80));
    return { ...args, reply: await client.call(tool, args) };
  });
  // Timed from the first handle, a kill meets the other tasks in mid-start, however fast the machine is.
  await (random(4) ? Promise.race(starts).then(() => sleep(random(60))) : sleep(random(200)));
  await gateway.stop('SIGKILL');
  const tasks = await Promise.all(starts);
  await client.close();
  return tasks.filter(({ reply }) => !reply.startsWith('No result'));
}

async function faultOf(client, { reply, token, code }) {
  const output = `begin ${token}\nend ${token}`;
  const result = code ? `The command failed with exit code ${code}.\n${output}` : output;
  const taskID = /sysgate:\/\/tasks\/(\w+)/.exec(reply)?.[1];
  if (!taskID) return `${token} got no handle: ${reply}`;
  const report = await client.call('TaskStatus', { taskID });
  const isRight =
    report.startsWith(`Status: ${code ? 'failed' : 'completed'}\n`) &&
    report.endsWith(`\nExit code: ${code}\nOutput:\n${result}`);
  return isRight ? undefined : `${token}: ${report}`;
}

export async function kills(rounds, { seed, nodeArgs }) {
  const site = new Site('kills', nodeArgs);
  const tasks = [];
  for (let index = 0; index < rounds; index++)
    tasks.push(...(await round(site, index, randomFor(seed, 'kill', index))));

  await eventually(() => ownProcesses().length === 0, SETTLE_MS, 200);
  const leftovers = ownProcesses().map((pid) => procFile(pid, 'cmdline'));
  const gateway = await site.serveHttp();
  const client = await OVER_HTTP[2025](gateway);
  const faults = [];
  for (const task of tasks) faults.push(await faultOf(client, task));
  if (tasks.length === 0) faults.push('No handle arrived.');
  const list = await client.call('ListPendingTasks', {});
  const count = (pattern) => list.match(pattern)?.length ?? 0;

  const rule = 'no task with a handle has a wrong output or exit code';
  checkNone('kills', rule, faults.filter(Boolean), `of ${tasks.length}, in ${rounds} rounds of SIGKILL`);
  const recorded = count(/^sysgate:/gm);
  const stuck = `${count(/: (running|pending|stopping),/g)} of ${recorded}; ${recorded - tasks.length} were cut off before their handle`;
  check('kills', 'no task is stuck', stuck, list.startsWith('No task is pending or running.'));
  checkNone('kills', 'no process left', leftovers);
  await client.close();
  await gateway.stop();
}
