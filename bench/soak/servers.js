// Other MCP servers that crash, hang, flood and print junk beside a sound one, under gateways that are killed or reloaded.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { OVER_HTTP } from './clients.js';
import { randomFor } from './random.js';
import { check, checkNone } from './report.js';
import { eventually, ownProcesses, procFile, Site } from './rig.js';

const SCRIPTED = join(import.meta.dirname, '../../test/upstream/scripted-server.js');
const MISDEEDS = ['crash', 'hang', 'flood', 'junk', 'huge'];
const CALLS_A_ROUND = 40;
const SETTLE_MS = 20_000;
const MAX_ANSWER_MS = 2000;

const entryFor = (site, env = {}) => ({
  command: process.execPath,
  args: [SCRIPTED],
  env: { JOURNAL: site.file('journal'), ...env },
});

function configure(site, withDoomed) {
  const mcpServers = {
    sound: entryFor(site),
    bad: { ...entryFor(site), timeoutSeconds: 2 },
    missing: { command: 'no-such-program' },
    silent: entryFor(site, { FAULT: 'silence' }),
    ...(withDoomed && { doomed: entryFor(site) }),
  };
  site.configure({}, { mcpServers });
}

async function round(site, index, random, found) {
  configure(site, true);
  const gateway = await site.serveHttp();
  const client = await OVER_HTTP[index % 2 ? 2025 : 2026](gateway);
  const child = Number(await client.call('doomed__dig_in', {}));
  await client.call('sound__echo', {});

  const misdeed = MISDEEDS[index % MISDEEDS.length];
  const tokens = [0, 1, 2].map((number) => `round${index}bad${number}`);
  const spoilt = tokens.map((token, number) => client.call(number ? 'bad__hang' : `bad__${misdeed}`, { token }));
  for (let number = 0; number < CALLS_A_ROUND; number++) {
    const args = { token: `token${index}${number}x` };
    const started = performance.now();
    const answer = await client.call('sound__echo', args);
    found.slowest = Math.max(found.slowest, performance.now() - started);
    if (answer !== JSON.stringify(args)) found.wrong.push(answer);
    await new Promise((resolve) => setTimeout(resolve, random(50)));
  }
  const isTrue = (answer) => answer === 'fine' || answer.startsWith('Error: The outcome is not known');
  found.untrue.push(...(await Promise.all(spoilt)).filter((answer) => !isTrue(answer)));

  if (index % 2) {
    configure(site, false);
    gateway.child.kill('SIGHUP');
    if (!(await eventually(() => !ownProcesses().includes(child), SETTLE_MS, 200))) found.left.push('after a reload');
  }
  await gateway.stop(index % 3 ? 'SIGKILL' : 'SIGTERM');
  client.abandon();
}

export async function servers(rounds, { seed, nodeArgs }) {
  const site = new Site('servers', nodeArgs);
  const found = { wrong: [], untrue: [], left: [], slowest: 0 };
  for (let index = 0; index < rounds; index++) await round(site, index, randomFor(seed, 'servers', index), found);
  await eventually(() => ownProcesses().length === 0, SETTLE_MS, 200);
  const left = [...found.left, ...ownProcesses().map((pid) => procFile(pid, 'cmdline'))];

  const received = readFileSync(site.file('journal'), 'utf8').match(/round\d+bad\d/g) ?? [];
  const repeats = received.filter((token, at) => received.indexOf(token) !== at);
  checkNone('servers', 'no wrong answer from the sound server', found.wrong, `of ${rounds * CALLS_A_ROUND}`);
  const slowest = `${Math.round(found.slowest)} ms`;
  check('servers', `its slowest answer takes under ${MAX_ANSWER_MS} ms`, slowest, found.slowest < MAX_ANSWER_MS);
  checkNone('servers', 'each spoilt call is reported as not known', found.untrue, `of ${received.length}`);
  checkNone('servers', 'none is sent twice', repeats);
  checkNone('servers', 'no process left by a reload, SIGTERM or SIGKILL', left);
}
