// The kinds of call in the mix. Each throws when what it gets is wrong.
import { readFileSync, rmSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually, isRunning } from './rig.js';

const WAIT_MS = 20_000;
const BULK_LINES = 3000;
const FLOOD_LINES = 300_000;

export const TOOLS = {
  Echo: { command: 'echo {{token}}' },
  Pipe: { command: 'echo {{token}} | tr a-z A-Z' },
  Fail: { command: 'echo {{token}} >&2; exit 3' },
  Late: { command: 'echo {{token}}; sleep 600 & sleep 600', timeoutSeconds: 1 },
  Hang: { command: 'sleep 600 & echo $! > {{token}}; wait' },
  Sleep: { command: 'sleep 600' },
  Bulk: { command: `yes {{token}} | head -n ${BULK_LINES}` },
  Flood: { command: `yes {{token}} | head -n ${FLOOD_LINES}` },
};

function expectText(got, expected) {
  if (got !== expected) throw new Error(`expected ${expected.slice(0, 100)}, got ${got.slice(0, 200)}`);
}

const answers =
  (tool, expected) =>
  async ({ client, token }) =>
    expectText(await client.call(tool, { token }), expected(token));

async function cancellation({ client, site, token }) {
  const { cancel } = client.start('Hang', { token });
  const file = site.file(token);
  const hasStarted = await eventually(() => statSync(file, { throwIfNoEntry: false })?.size, WAIT_MS);
  cancel();
  if (!hasStarted) throw new Error('the command did not start');
  const pid = Number(readFileSync(file, 'utf8'));
  rmSync(file);
  if (!(await eventually(() => !isRunning(pid), WAIT_MS))) throw new Error('the command outlived its cancellation');
}

/** Whatever survives this shows as a leftover process. */
async function drop({ connect, token, random }) {
  const client = await connect();
  client.start('Sleep', { token });
  await sleep(random(30));
  await client.close();
}

async function slowRead({ client: shared, isStdio, connect, token, random }) {
  const client = isStdio ? shared : await connect();
  client.stall(50 + random(200));
  const got = await client.call('Bulk', { token });
  if (!isStdio) await client.close();
  expectText(got, `${token}\n`.repeat(BULK_LINES).trimEnd());
}

async function flood({ client, token }) {
  const got = await client.call('Flood', { token });
  const [head, cut, tail] = got.split(/\n\[\.\.\. (\d+) bytes cut .*\]\n/);
  const whole = `${token}\n`.repeat(FLOOD_LINES);
  expectText(head, whole.slice(0, head.length));
  expectText(`${tail}\n`, whole.slice(head.length + Number(cut)));
}

/** How many calls in a thousand are of each kind. */
const SHARES = [
  ['plain', 941, answers('Echo', (token) => token)],
  ['pipelines', 20, answers('Pipe', (token) => token.toUpperCase())],
  ['failures', 20, answers('Fail', (token) => `Error: The command failed with exit code 3.\n${token}`)],
  ['timeouts', 3, answers('Late', (token) => `Error: The command timed out after 1 s and was stopped.\n${token}`)],
  ['cancellations', 5, cancellation],
  ['drops', 5, drop],
  ['slow reads', 3, slowRead],
  ['floods', 3, flood],
];

export const MIX = SHARES.flatMap(([kind, share, run]) => Array(share).fill({ kind, run }));
