// sysgate under abuse, on loopback: npm run soak [-- SECTION[=COUNT]... --seed N --seconds N --faulty --program FILE]
import { availableParallelism, loadavg } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { calls } from './calls.js';
import { cancels } from './cancels.js';
import { changes } from './changes.js';
import { greedy } from './greedy.js';
import { kills } from './kills.js';
import { links } from './links.js';
import { overload } from './overload.js';
import { replicas } from './replicas.js';
import { printHeader, verdicts } from './report.js';
import { killOwnProcesses } from './rig.js';
import { servers } from './servers.js';
import { stops } from './stops.js';

/** For all but the mixed calls. */
const DEADLINE_SECONDS = 2700;
/** `small` is the count with --faulty. */
const SECTIONS = {
  calls: { run: calls, full: 100_000, small: 2000 },
  kills: { run: kills, full: 100, small: 4 },
  stops: { run: stops, full: 40, small: 3 },
  links: { run: links, full: 45, small: 3 },
  cancels: { run: cancels, full: 12, small: 2 },
  changes: { run: changes, full: 200, small: 8 },
  replicas: { run: replicas, full: 200, small: 5 },
  servers: { run: servers, full: 20, small: 2 },
  overload: { run: overload, full: 10, small: 2 },
  greedy: { run: greedy, full: 3, small: 2 },
};

function refuse(cause) {
  console.error(`${cause}
Usage: npm run soak -- [calls[=CALLS]] [kills[=ROUNDS]] [stops[=ROUNDS]] [links[=FAULTS]] [cancels[=ROUNDS]] [changes[=CHANGES]] [replicas[=ROUNDS]] [servers[=ROUNDS]] [overload[=TIMES_THE_LIMIT]] [greedy[=SECONDS]] [--seed N] [--program FILE]
--seconds N bounds the mixed calls (600).
With --faulty, faults are planted in the gateway, and every check should fail.`);
  process.exit(2);
}

function readArguments() {
  const text = { type: 'string' };
  const options = { seed: text, seconds: text, program: text, faulty: { type: 'boolean' } };
  try {
    return parseArgs({ options, allowPositionals: true });
  } catch (error) {
    return refuse(error.message);
  }
}

const { values, positionals } = readArguments();
const {
  seed = '1',
  faulty,
  seconds = faulty ? 15 : 600,
  program = join(import.meta.dirname, '../../dist/sysgate.js'),
} = values;
const plan = (positionals.length > 0 ? positionals : Object.keys(SECTIONS)).map((word) => {
  const [name, count] = word.split('=');
  if (!Object.hasOwn(SECTIONS, name)) refuse(`There is no section "${name}".`);
  if (count !== undefined && !(/^\d+$/.test(count) && count > 1)) refuse(`"${count}" is not a whole number above 1.`);
  return { ...SECTIONS[name], count };
});
if (new Set(plan.map(({ run }) => run)).size < plan.length) refuse('A section is named twice.');
if (!(seconds > 0 && seconds < 86_400)) refuse(`--seconds must be a number between 0 and 86400.`);
const nodeArgs = [...(faulty ? ['--import', join(import.meta.dirname, 'faults.js')] : []), resolve(program)];

// Through `exit`, so that the rig clears up.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(1));
setTimeout(
  () => {
    throw new Error('The soak ran past its deadline.');
  },
  (Number(seconds) + DEADLINE_SECONDS) * 1000,
).unref();

console.log(`Node ${process.version}, ${availableParallelism()} cores, seed ${seed}\n`);
printHeader();
for (const { run, full, small, count } of plan) {
  await run(Number(count ?? (faulty ? small : full)), { seed, seconds, nodeArgs });
  killOwnProcesses();
}
const load = loadavg().map((value) => value.toFixed(1));
const passed = `${verdicts.filter(Boolean).length} of ${verdicts.length} checks passed`;
console.log(`\n${passed} in ${Math.round(process.uptime())} s. Load average: ${load.join(', ')}.`);
process.exit(verdicts.every(Boolean) ? 0 : 1);
