// Times desktop_snapshot, from an MCP client, beside a pyatspi walk of the same window. Then times a long page in
// Firefox, and counts the calls and bytes of everyday jobs. Arguments: the toolkits to run, `page` and `jobs`.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { build } from 'esbuild';
import { isOverTarget, measureJobs } from './desktop-jobs.js';
import { measurePage } from './desktop-page.js';

const TARGET = 5;
const WIDGETS = 2000;
const ROUNDS = { gtk3: 9, gtk4: 3, qt: 3 };
/** Untimed snapshots first, as in a server that has been in use. */
const WARM_UPS = { gtk3: 5, gtk4: 1, qt: 1 };
const wanted = process.argv.length > 2 ? process.argv.slice(2) : [...Object.keys(ROUNDS), 'page', 'jobs'];
const toolkits = wanted.filter((name) => name in ROUNDS);
const root = join(import.meta.dirname, '..');
const folder = mkdtempSync(join(tmpdir(), 'sysgate-bench-'));
const env = { PATH: process.env.PATH, HOME: folder, XDG_RUNTIME_DIR: folder };

const start = (...argv) =>
  spawn('setpriv', ['--pdeathsig', 'TERM', ...argv], { env, stdio: ['pipe', 'pipe', 'ignore'] });
const python = (script, ...args) => start('/usr/bin/python3', '-B', join(import.meta.dirname, script), ...args);
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const flatten = (widget) => [widget, ...widget.children.flatMap(flatten)];
const labelsIn = (text) => new Set(text.match(/"w\d+"/g));

async function startDesktop() {
  const session = start('bash', join(root, 'test/rigs/x11-session.sh'));
  for await (const line of createInterface({ input: session.stdout })) {
    if (line === 'ready') return session;
    const [, name, value] = /^(\w+)=(.*)$/.exec(line);
    env[name] = value;
  }
  throw new Error('The X11 session did not start. It needs the packages of the desktop tests.');
}

async function startGateway(wrap = (argv) => argv) {
  const config = join(folder, 'sysgate.yaml');
  writeFileSync(config, JSON.stringify({ spec: { builtins: { desktop: {} }, limits: { maxOutputBytes: 1 << 20 } } }));
  const program = [process.execPath, join(root, 'dist/sysgate.js')];
  const [command, ...args] = wrap([...program, '--config', config, '--transport', 'stdio']);
  const client = new Client({ name: 'bench', version: '1.0.0' });
  await client.connect(new StdioClientTransport({ command, args, env, stderr: 'ignore' }));
  return client;
}

/** A snapshot does not print all that it reads, so the answers are compared below it. */
async function openDriver() {
  const outfile = join(folder, 'driver.mjs');
  const entryPoints = [join(root, 'src/desktop/atspi/index.ts')];
  await build({ entryPoints, outfile, bundle: true, format: 'esm', platform: 'node' });
  return (await import(outfile)).openAccessibility(env);
}

async function call(name, args) {
  const began = performance.now();
  const { content } = await client.callTool({ name, arguments: { max_elements: 5000, ...args } });
  return { ms: performance.now() - began, text: content[0].text };
}

async function walkWithPyatspi(name) {
  peer.stdin.write(`${name}\n`);
  const { value } = await peerLines.next();
  assert(value, 'The pyatspi walk failed.');
  return JSON.parse(value);
}

async function compare(toolkit, theirs) {
  const { signal } = new AbortController();
  const { address } = (await driver.applications(signal)).find(({ name }) => name === `bench-${toolkit}`);
  const limits = { maxDepth: 100, maxNodes: 10_000, deadlineMs: 30_000, skipLeafExtents: true };
  const tree = await driver.tree(address, limits, signal);
  const ours = tree.root.children.flatMap(flatten).map(({ states, extents, ...widget }) => ({
    ...widget,
    disabled: states.includes('disabled'),
    checked: states.includes('checked'),
    extents: extents && Object.values(extents),
  }));
  const fields = ({ role, name, disabled, checked, actions, text, value, extents }) => ({
    ...{ role, disabled, checked, actions, text, value },
    // The driver drops the class names that GTK 4 gives, and corrects Qt's positions.
    name: name.replace(/^Gtk\w+$/, ''),
    extents: toolkit === 'qt' ? extents?.slice(2) : extents,
  });
  assert.equal(ours.length, theirs.length);
  for (const [index, widget] of ours.entries()) assert.deepEqual(fields(widget), fields(theirs[index]));
}

async function measure(toolkit) {
  const app = python('desktop-app.py', toolkit);
  const app_name = `bench-${toolkit}`;
  const snapshot = () => call('desktop_snapshot', { app_name, max_depth: 100 });
  const observe = () => call('desktop_observe', { app_name, screenshot: false });
  const isWhole = ({ text }) => labelsIn(text).size === WIDGETS && !text.includes('Partial');
  const deadline = Date.now() + 40_000;
  let first = await snapshot();
  for (; !isWhole(first); first = await snapshot()) {
    assert(Date.now() < deadline, `No whole snapshot of ${toolkit}: ${first.text.slice(-400)}`);
    await sleep(500);
  }
  for (let round = 0; round < WARM_UPS[toolkit]; round++) await snapshot();
  const [ours, theirs] = [[], []];
  for (let round = 0; round < ROUNDS[toolkit]; round++) {
    theirs.push(await walkWithPyatspi(app_name));
    ours.push(await snapshot());
  }
  assert(ours.every(isWhole), 'A snapshot was partial.');
  const { widgets } = theirs.at(-1);
  await compare(toolkit, widgets);
  await observe();
  app.stdin.write('changed\n');
  const changed = await observe();
  assert.match(changed.text, /"changed"/);
  app.kill();
  const [snapshotMs, pyatspiMs] = [ours, theirs].map((runs) => median(runs.map(({ ms }) => ms)));
  return {
    nodes: widgets.length,
    rounds: ours.length,
    'snapshot ms': Math.round(snapshotMs),
    'pyatspi ms': Math.round(pyatspiMs),
    'times faster': Math.floor((pyatspiMs / snapshotMs) * 10) / 10,
    'full bytes': Buffer.byteLength(ours[0].text),
    'changed bytes': Buffer.byteLength(changed.text),
  };
}

process.once('exit', () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
const session = await startDesktop();
const [client, driver] = await Promise.all([startGateway(), openDriver()]);
const peer = python('desktop-pyatspi.py');
const peerLines = createInterface({ input: peer.stdout })[Symbol.asyncIterator]();
const results = {};
let page = {};
let jobs = {};
try {
  for (const toolkit of toolkits) results[toolkit] = await measure(toolkit);
  if (wanted.includes('page')) page = await measurePage(folder, { startGateway, walkWithPyatspi, median });
  if (wanted.includes('jobs')) jobs = await measureJobs(folder, startGateway);
} finally {
  console.log(
    `Node ${process.version}, ${cpus().length} × ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)}; medians`,
  );
  for (const table of [results, page, jobs]) if (Object.keys(table).length > 0) console.table(table);
  await Promise.all([client.close(), driver.close()]);
  peer.kill();
  session.stdin.end();
  await once(session, 'exit');
}
for (const toolkit of toolkits.filter((name) => results[name]['times faster'] < TARGET)) {
  console.error(`The ${toolkit} snapshot is not ${TARGET} times faster.`);
  process.exitCode = 1;
}
if (Object.values(jobs).some(isOverTarget)) {
  console.error('A job takes too many calls or bytes.');
  process.exitCode = 1;
}
