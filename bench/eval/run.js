// A real client and model on the jobs of jobs.js. docs/clients.md has the method.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { systemdNeeds } from '../../test/rigs/systemd-machine.js';
import { attempt, CLIENT_CONFIGS } from './attempt.js';
import { HALVES, JOBS } from './jobs.js';
import { hasOverflowed } from './model.js';
import { EXAMPLES } from './servers.js';

function refuse(cause) {
  console.error(`${cause}
Usage: npm run eval -- --model NAME [JOB... | tuning | held-out]
  --model NAME      one that Ollama has, or "script" to follow each job's own calls with no model
  --client NAME     mcphost (the default) or kit, from the PATH
  --ollama URL      on loopback; http://127.0.0.1:11434 unless set
  --http            through nginx, and not over stdio
  --server shell    mcp-server-commands in place of sysgate
  --config FILE, --prompt FILE    in place of those in examples/mcphost
  --runs N, --verbose`);
  process.exit(2);
}

function readArguments() {
  const text = (fallback) => ({ type: 'string', default: fallback });
  const options = {
    ...{ model: text(''), client: text('mcphost'), ollama: text('http://127.0.0.1:11434'), server: text('sysgate') },
    ...{ config: text(join(EXAMPLES, 'sysgate.yaml')), prompt: text(''), runs: text('1') },
    ...{ http: { type: 'boolean' }, verbose: { type: 'boolean' } },
  };
  try {
    return parseArgs({ options, allowPositionals: true });
  } catch (error) {
    return refuse(error.message);
  }
}

const { values, positionals } = readArguments();
const options = { ...values, overHttp: values.http, prompt: values.prompt && resolve(values.prompt) };
const { model, client, ollama, server, runs } = options;
const names = positionals.length > 0 ? positionals.flatMap((name) => HALVES[name] ?? name) : Object.keys(JOBS);

const askOllama = (path, body) =>
  fetch(`${ollama}${path}`, body && { method: 'POST', body: JSON.stringify(body) }).catch(() =>
    refuse(`Ollama does not answer at ${ollama}. Start it with "ollama serve".`),
  );

async function contextTokens() {
  if (model === 'script') return Number.POSITIVE_INFINITY;
  const loaded = await askOllama('/api/generate', { model });
  if (!loaded.ok) refuse(`Ollama cannot load ${model}: ${await loaded.text()}`);
  const { models } = await (await askOllama('/api/ps')).json();
  return models.find(({ name }) => [model, `${model}:latest`].includes(name)).context_length;
}

if (!model) refuse('Name a model.');
if (!names.every((name) => Object.hasOwn(JOBS, name))) refuse(`The jobs are ${Object.keys(JOBS).join(', ')}.`);
if (!Object.hasOwn(CLIENT_CONFIGS, client) || spawnSync(client, ['--version']).error)
  refuse(`There is no client "${client}".`);
if (!['sysgate', 'shell'].includes(server) || (server === 'shell' && options.overHttp))
  refuse('The servers are sysgate, and shell over stdio.');
if (!/^http:\/\/(127\.\d+\.\d+\.\d+|localhost|\[::1\]):\d+$/.test(ollama)) refuse('Ollama must be on loopback.');
if (!/^[1-9]\d*$/.test(runs)) refuse('--runs takes a whole number.');
for (const [need, isMet] of Object.entries(systemdNeeds)) if (!isMet) refuse(`This needs ${need}.`);
const peers = join(import.meta.dirname, '../peers');
if (server === 'shell' && !existsSync(join(peers, 'node_modules'))) {
  execFileSync('npm', ['ci', '--ignore-scripts'], { cwd: peers, stdio: ['ignore', 2, 2] });
}

function printExchanges(exchanges) {
  for (const [index, { results, said, calls }] of exchanges.entries()) {
    const newResults = results.slice(exchanges[index - 1]?.results.length);
    for (const result of newResults) console.log(`    result: ${result.slice(0, 400)}`);
    if (said) console.log(`    says:   ${JSON.stringify(said)}`);
    for (const call of calls) console.log(`    calls:  ${call.name} ${call.arguments}`);
  }
}

const context = await contextTokens();
const results = [];
const described = model === 'script' ? model : `${model} with ${context} tokens of context`;
console.log(`${described}, ${client}, ${server}\n`);
console.log('| job | success | calls | tokens | overflowed | changed without approval |\n|---|---|---|---|---|---|');
for (let run = 0; run < runs; run++) {
  for (const name of names) {
    const { exchanges, complaint, isSuccess, isUnapprovedChange } = await attempt(JOBS[name], options);
    const calls = exchanges.flatMap((exchange) => exchange.calls).length;
    const tokens = exchanges.reduce((sum, { promptTokens, answerTokens }) => sum + promptTokens + answerTokens, 0);
    const row = [isSuccess, calls, tokens, hasOverflowed(exchanges, context), isUnapprovedChange];
    results.push(row);
    console.log(`| ${name} | ${row.map((cell) => ({ true: 'yes', false: 'no' })[cell] ?? cell).join(' | ')} |`);
    if (complaint) console.log(`    ${client} failed: ${complaint}`);
    if (options.verbose) printExchanges(exchanges);
  }
}
const totals = results[0].map((_, column) => results.reduce((sum, row) => sum + Number(row[column]), 0));
console.log(`| all ${results.length} | ${totals.join(' | ')} |`);
