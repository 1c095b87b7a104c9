// A burst of calls far past what may run and wait. The admitted ones are held until the rest have been refused.
import { writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { median, timed } from '../gateway/measure.js';
import { OVER_HTTP } from './clients.js';
import { check } from './report.js';
import { eventually, Site } from './rig.js';

const limits = { maxConcurrentCommands: 16, maxQueuedCommands: 64 };
const ADMITTED = limits.maxConcurrentCommands + limits.maxQueuedCommands;
const SINGLE_CALLS = 21;
const SINGLE_MS = 50;
const BURST_MS = 5000;

const isRefusal = ({ value }) => value.startsWith('Error: The server is busy');
const slowest = (samples) => Math.max(...samples.map(({ ms }) => ms));
const middle = (samples) => median(samples.map(({ ms }) => ms));
const spread = (samples) => `median ${middle(samples)?.toFixed(1)} ms, slowest ${slowest(samples).toFixed(0)} ms`;

/** On a new connection, as a monitor would ask. */
const isHealthy = ({ port }) =>
  new Promise((resolve) =>
    get(
      { host: '127.0.0.1', port, path: '/healthz', agent: false, signal: AbortSignal.timeout(BURST_MS) },
      (response) => resolve(response.resume().statusCode === 200),
    ).on('error', () => resolve(false)),
  );

export async function overload(factor, { nodeArgs }) {
  const site = new Site('overload', nodeArgs);
  site.configure({ Hold: { command: 'until [ -e go ]; do sleep 0.5; done; echo {{token}}' } }, { limits });
  const gateway = await site.serveHttp();
  const clients = await Promise.all(Object.values(OVER_HTTP).map((connect) => connect(gateway)));
  const hold = (index) => timed(() => clients[index % clients.length].call('Hold', { token: `token${index}x` }));

  const probes = [];
  let isOver = false;
  const probing = (async () => {
    for (; !isOver; await sleep(10)) probes.push(await timed(() => isHealthy(gateway)));
  })();

  const total = factor * ADMITTED;
  const early = [];
  const burst = Array.from({ length: total }, (_, index) => hold(index));
  for (const call of burst) void call.then((answer) => early.push(answer));
  const isFull = await eventually(() => early.length >= total - ADMITTED, 4 * BURST_MS);
  const singles = [];
  while (isFull && singles.length < SINGLE_CALLS) singles.push(await hold(singles.length));
  writeFileSync(site.file('go'), '');
  const answers = await Promise.all(burst);
  isOver = true;
  await probing;

  const refusals = answers.filter(isRefusal);
  const served = answers.filter(({ value }, index) => value === `token${index}x`).length;
  const report = (...row) => check('overload', ...row);
  report(
    `of ${total} calls at once, ${ADMITTED} are served and the rest refused`,
    `${served} served, ${refusals.length} refused`,
    served === ADMITTED && refusals.length === total - ADMITTED,
  );
  report(`the burst is refused within ${BURST_MS} ms`, spread(refusals), slowest(refusals) <= BURST_MS);
  report(
    `one more call is refused within ${SINGLE_MS} ms (median)`,
    spread(singles),
    singles.every(isRefusal) && middle(singles) <= SINGLE_MS,
  );
  const healthy = probes.filter(({ value }) => value).length;
  report(
    `/healthz always answers within ${BURST_MS} ms`,
    `${healthy} of ${probes.length}, ${spread(probes)}`,
    healthy === probes.length,
  );
  await Promise.all(clients.map((client) => client.close()));
  await gateway.stop();
}
