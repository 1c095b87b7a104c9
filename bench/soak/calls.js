// Mixed calls on every transport, and what they leave behind.
import { readdirSync } from 'node:fs';
import { median, timed } from '../gateway/measure.js';
import { OVER_HTTP, overStdio, strays } from './clients.js';
import { MIX, TOOLS } from './mix.js';
import { randomFor } from './random.js';
import { check, checkNone } from './report.js';
import { eventually, ownProcesses, procFile, Site } from './rig.js';

const CALLERS = 16;
const RELOADS = 50;
const MEMORY_SAMPLES = 200;
const MAX_GROWTH_MB = 16;
const MAX_KEPT_FILES = 200;
/** Idle launchers go after 30 s. */
const SETTLE_MS = 40_000;
const HTTP_KINDS = Object.keys(OVER_HTTP);

const descriptorsOf = ({ pid }) => readdirSync(`/proc/${pid}/fd`).length;
/** Without the pages of files, whose share depends on what else runs on the machine. */
const memoryOf = ({ pid }) => Number(/^Pss_Anon: +(\d+)/m.exec(procFile(pid, 'smaps_rollup'))[1]) * 0.001024;

const configure = (site, edition) =>
  site.configure({ ...TOOLS, Edition: { command: `echo ${edition}` } }, { limits: { maxKeptOutputBytes: 200_000 } });

async function reload({ site, gateway, client }, edition) {
  configure(site, edition);
  gateway.child.kill('SIGHUP');
  const isLive = async () => Number(await client.call('Edition', { token: 'x' })) >= edition;
  if (!(await eventually(isLive, 20_000, 100))) throw new Error('the new config did not take over');
}

function leftoverFiles({ site }) {
  const names = readdirSync(site.folder, { recursive: true });
  const isKept = (name) => name.startsWith('state/output/');
  const expected = /^(sysgate\.yaml|state(\/(tasks|output|lock|unreported|history(\/calls\.jsonl(-\d+)?)?))?)$/;
  const others = names.filter((name) => !isKept(name) && !expected.test(name));
  return [...others, ...names.filter(isKept).slice(MAX_KEPT_FILES)];
}

async function open(name, nodeArgs) {
  const site = new Site(name, nodeArgs);
  configure(site, 0);
  const gateway = name === 'stdio' ? site.serveStdio() : await site.serveHttp();
  const client = await (name === 'stdio' ? overStdio : OVER_HTTP[2025])(gateway);
  await client.call('Echo', { token: 'first' });
  return { name, site, gateway, client, descriptors: descriptorsOf(gateway), memory: [] };
}

async function runMix(count, { seed, seconds }, http, stdio) {
  const routes = [
    { ...stdio, isStdio: true },
    http,
    { ...http, client: await OVER_HTTP[2026](http.gateway) },
    { ...http, client: await OVER_HTTP.SSE(http.gateway) },
  ];
  const tally = { reloads: 0 };
  const faults = [];
  const isDue = (index, times) => index % Math.ceil(count / times) === 0;
  const deadline = performance.now() + seconds * 1000;
  let next = 0;

  async function step(index) {
    if (isDue(index, MEMORY_SAMPLES)) for (const { gateway, memory } of [http, stdio]) memory.push(memoryOf(gateway));
    const random = randomFor(seed, 'call', index);
    const { kind, run } = MIX[random(MIX.length)];
    const route = routes[random(routes.length)];
    const connect = () => OVER_HTTP[HTTP_KINDS[random(HTTP_KINDS.length)]](http.gateway);
    const note = (error) => faults.push(`call ${index} (${kind}, ${route.name}): ${error.message}`);
    tally[kind] = (tally[kind] ?? 0) + 1;
    await run({ ...route, connect, random, token: `token${index}x` }).catch(note);
    if (isDue(index, Math.min(RELOADS, count / 1000))) {
      const edition = ++tally.reloads;
      await Promise.all([http, stdio].map((server) => reload(server, edition).catch(note)));
    }
  }
  async function caller() {
    while (next < count && performance.now() < deadline) await step(next++);
  }
  await Promise.all(Array.from({ length: CALLERS }, caller));
  for (const { client } of routes.slice(1)) await client.close();
  return { made: next, tally, faults };
}

function checkMemory({ name, memory }) {
  const quarter = Math.ceil(memory.length / 4);
  const [warm, end] = [memory.slice(quarter, 2 * quarter), memory.slice(-quarter)].map(median);
  const rule = `${name} memory grows by at most ${MAX_GROWTH_MB} MB (anonymous PSS, median of the second quarter to that of the last)`;
  check('calls', rule, `${warm?.toFixed(0)} to ${end.toFixed(0)} MB`, end - warm <= MAX_GROWTH_MB);
}

export async function calls(count, { nodeArgs, ...options }) {
  // Those of an earlier section, whose gateways were stopped on purpose, are no fault of this one.
  strays.length = 0;
  const servers = [await open('HTTP', nodeArgs), await open('stdio', nodeArgs)];
  const { value, ms } = await timed(() => runMix(count, options, ...servers));
  const kinds = Object.entries(value.tally).sort((a, b) => b[1] - a[1]);
  const pace = `${value.made} in ${Math.round(ms / 1000)} s`;
  check('calls', `${count} calls are made within ${options.seconds} s`, pace, value.made === count);
  const mix = `among ${kinds.map(([kind, n]) => `${n} ${kind}`).join(', ')}`;
  checkNone('calls', 'no wrong, crossed or missing answer', [...value.faults, ...strays.splice(0)], mix);

  const leftovers = () => ownProcesses().filter((pid) => !servers.some(({ gateway }) => gateway.pid === pid));
  const areClosed = () => servers.every(({ gateway, descriptors }) => descriptorsOf(gateway) <= descriptors);
  await eventually(() => leftovers().length === 0 && areClosed(), SETTLE_MS, 500);
  const commands = leftovers().map((pid) => procFile(pid, 'cmdline'));
  checkNone('calls', 'no process left beside the idle gateways', commands);
  const counts = servers.map(({ name, gateway, descriptors }) => `${name} ${descriptors} to ${descriptorsOf(gateway)}`);
  check('calls', 'no more descriptors than after the first call', counts.join(', '), areClosed());
  checkNone('calls', `no file left beside ${MAX_KEPT_FILES} kept outputs`, servers.flatMap(leftoverFiles));
  servers.forEach(checkMemory);
  await Promise.all(servers.map(({ gateway }) => gateway.stop()));
}
