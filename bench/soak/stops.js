// Gateways stopped one after another, on one state folder, while ordinary calls change files.
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { OVER_HTTP, overStdio } from './clients.js';
import { randomFor } from './random.js';
import { checkNone } from './report.js';
import { eventually, ownProcesses, procFile, Site } from './rig.js';

const CALLS_A_ROUND = 8;
const SETTLE_MS = 20_000;

const TOOLS = {
  Change: {
    command: 'touch begun-{{token}}; sleep {{seconds}}; touch done-{{token}}; echo changed',
    parameters: ['token', { name: 'seconds', type: 'number' }],
  },
};

/** Gives the calls that were sent, each with the reply that it had when the gateway was gone. */
async function round(site, index, random) {
  const isStdio = index % 3 === 2;
  const gateway = await (isStdio ? site.serveStdio() : site.serveHttp());
  const client = await (isStdio ? overStdio(gateway) : OVER_HTTP[index % 3 ? 2025 : 2026](gateway));
  if (isStdio) gateway.child.stdin.on('error', () => {});
  // The first outlasts any grace. The others meet the signal before, during and after their commands.
  const calls = Array.from({ length: CALLS_A_ROUND }, (_, number) => ({
    token: `round${index}call${number}`,
    seconds: number === 0 ? 60 : random(200) / 1000,
  }));
  const replies = calls.map(async (args, number) => {
    if (number > 0) await sleep(random(200));
    return { ...args, reply: await client.call('Change', args) };
  });
  await eventually(() => existsSync(site.file(`begun-${calls[0].token}`)), SETTLE_MS);
  await sleep(random(300));
  await gateway.stop(index % 4 === 3 ? 'SIGKILL' : 'SIGTERM');
  await sleep(200);
  client.abandon();
  return Promise.all(replies);
}

export async function stops(rounds, { seed, nodeArgs }) {
  const site = new Site('stops', nodeArgs);
  site.configure(TOOLS);
  const calls = [];
  for (let index = 0; index < rounds; index++) {
    calls.push(...(await round(site, index, randomFor(seed, 'stop', index))));
  }
  await eventually(() => ownProcesses().length === 0, SETTLE_MS, 200);
  const leftovers = ownProcesses().map((pid) => procFile(pid, 'cmdline'));

  const history = site.history();
  const outcomesOf = ({ token }) =>
    history.filter((call) => call.arguments.token === token).map((call) => call.outcome);
  const begun = calls.filter(({ token }) => existsSync(site.file(`begun-${token}`)));
  const isTrue = (call) => {
    const [outcome] = outcomesOf(call);
    if (outcome === 'ok') return existsSync(site.file(`done-${call.token}`));
    return outcome === 'interrupted' && !call.reply.startsWith('changed');
  };
  const described = (call) => `${call.token} reads as [${outcomesOf(call)}], and got: ${call.reply}`;

  const missing = begun.filter((call) => outcomesOf(call).length !== 1).map(described);
  const context = `of ${begun.length}, in ${rounds} rounds of SIGTERM and SIGKILL`;
  checkNone('stops', 'no call that changed a file is missing from the history, or there twice', missing, context);
  const untrue = begun.filter((call) => !isTrue(call)).map(described);
  const interrupted = history.filter(({ outcome }) => outcome === 'interrupted').length;
  checkNone('stops', 'none has a wrong outcome', untrue, `of ${begun.length}; ${interrupted} were interrupted`);
  checkNone('stops', 'no process left', leftovers);
}
