// Tasks on a host, cancelled while the host is full of other work, or out of reach.
import { setTimeout as sleep } from 'node:timers/promises';
import { startLink } from '../../test/rigs/link.js';
import { sshdNeeds, startSshd } from '../../test/rigs/sshd.js';
import { OVER_HTTP } from './clients.js';
import { randomFor } from './random.js';
import { check, checkNone } from './report.js';
import { eventually, Site } from './rig.js';

const LIMITS = { maxConcurrentCommands: 3, maxQueuedCommands: 3 };
const TASKS = 3;
const PROMPT_MS = 2000;
const SETTLE_MS = 30_000;

const wait = { hosts: ['*'], workingDir: '/', command: 'sleep {{token}}' };
const TOOLS = { Call: { ...wait, timeoutSeconds: 4 }, Task: { ...wait, async: true, concurrency: TASKS } };

/** Each starts a hindrance, and gives the function that ends it. */
const HINDRANCES = {
  async busy({ client, isRunning }) {
    const count = LIMITS.maxConcurrentCommands + LIMITS.maxQueuedCommands;
    const calls = Array.from({ length: count }, () => client.call('Call', { token: '599' }));
    await eventually(() => isRunning('599'), SETTLE_MS);
    return () => Promise.all(calls);
  },
  async unreachable({ link, random }) {
    link.isDown = true;
    link.drop();
    return async () => {
      await sleep(random(8000));
      link.isDown = false;
    };
  },
};

async function round(index, rig, found) {
  const { client, isRunning, random } = rig;
  const kind = Object.keys(HINDRANCES)[index % 2];
  const tasks = [];
  while (tasks.length < TASKS) {
    const token = `600.${index}0${tasks.length}`;
    tasks.push({ token, taskID: /tasks\/(\w+)/.exec(await client.call('Task', { token }))?.[1] });
  }
  await sleep(random(1000));
  const endHindrance = await HINDRANCES[kind](rig);
  const startedAt = performance.now();

  async function cancel({ token, taskID }) {
    let text = await client.call('CancelTask', { taskID });
    if (kind === 'busy') found.times.push(performance.now() - startedAt);
    const deadline = performance.now() + SETTLE_MS;
    while (/^Status: stopping/.test(text) && performance.now() < deadline) {
      text = await client.call('TaskStatus', { taskID, waitSeconds: 5 });
    }
    if (!/^Status: cancelled/.test(text) || isRunning(token)) found.wrong.push(`${kind}: ${text}`);
  }
  await Promise.all([...tasks.map(cancel), endHindrance()]);
}

export async function cancels(rounds, { seed, nodeArgs }) {
  if (!Object.values(sshdNeeds).every(Boolean)) return check('cancels', 'it has root and OpenSSH', 'no', false);
  const sshd = await startSshd();
  const link = await startLink(sshd.port);
  const site = new Site('cancels', nodeArgs);
  const configFile = sshd.sshConfig({}, { Port: link.port });
  const ssh = { configFile, silenceSeconds: 2, connectTimeoutSeconds: 3, maxConnections: 3 };
  site.configure(TOOLS, { ssh, hosts: { web1: {} }, limits: LIMITS });
  const gateway = await site.serveHttp();
  const client = await OVER_HTTP[2025](gateway);
  const isRunning = (token) => sshd.processes().some(({ command }) => command === `sleep ${token}`);

  const found = { wrong: [], times: [] };
  for (let index = 0; index < rounds; index++) {
    await round(index, { client, link, isRunning, random: randomFor(seed, 'stop', index) }, found);
  }
  checkNone('cancels', 'each task ends as cancelled, with its command gone', found.wrong, `of ${rounds * TASKS}`);
  const slowest = Math.max(...found.times);
  check(
    'cancels',
    `a stop on a busy host takes under ${PROMPT_MS} ms`,
    `${Math.round(slowest)} ms`,
    slowest < PROMPT_MS,
  );
  await client.close();
  await gateway.stop();
  await link.stop();
  await sshd.stop();
}
