import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { interleaved, latencies, median, timed } from './measure.js';
import { printRow, ratio } from './report.js';
import { folder, sysgate, WORK, WORK_TOOLS, writeConfig } from './servers.js';

const BATCH = 1000;
const SPAN_MS = 30 * 24 * 3600 * 1000;

/** Calls of an ordinary size, over the last 30 days. One in ten was an approved task. */
function writeTrail(file, count) {
  const start = Date.now() - SPAN_MS;
  const lineOf = (number) => {
    const call = number.toString(16).padStart(12, '0');
    const task = number % 10 === 0 && {
      task: call,
      approval: { verdict: 'approved', channel: 'web', approver: 'token:lead' },
    };
    return JSON.stringify({
      time: new Date(start + (number / count) * SPAN_MS),
      ...{ caller: 'anonymous', roles: ['anonymous'], kind: 'tool', name: `Tool${number % 20}` },
      ...{ arguments: { unit: `unit-${number}.service` }, command: `systemctl status -- unit-${number}.service` },
      ...{ call, ...task, exitCode: 0, outcome: 'ok', durationMs: 12 },
    });
  };
  for (let first = 0; first < count; first += BATCH) {
    appendFileSync(file, `${Array.from({ length: BATCH }, (_, offset) => lineOf(first + offset)).join('\n')}\n`);
  }
}

function serveTrail(count) {
  const file = join(folder, `audit-${count}.jsonl`);
  writeTrail(file, count);
  const text = `spec:\n  console: true\n  audit: { file: ${file} }\n  tools:\n${WORK_TOOLS}`;
  return sysgate.HTTP(writeConfig(`history-${count}.yaml`, text));
}

/** The time to get a page of the console, which must list `calls` calls. */
async function pageTime({ origin }, path, calls) {
  const { ms, value } = await timed(async () => (await fetch(`${origin}/console/${path}`)).text());
  const listed = value.split('class="what"').length - 1;
  if (listed !== calls || !value.includes('<h1>Activity')) throw new Error(`${path} lists ${listed} calls.`);
  return ms;
}

const peakMegabytes = ({ pid }) =>
  Number(/^VmHWM:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) * 0.001024;

export async function history() {
  const servers = { sysgate: await serveTrail(1_000_000), '100,000 lines': await serveTrail(100_000) };
  const row = (measure, unit, values) =>
    printRow(`history of a million lines: ${measure}`, unit, values, ratio(values));
  const latestPage = (server) => pageTime(server, 'activity', 50);
  // No call has this outcome, so every line is looked at.
  const wholeSearch = (server) => pageTime(server, 'activity?outcome=asked', 0);

  row('latest page, first request', 'ms', await interleaved(servers, 1, latestPage));
  row('latest page', 'ms', await interleaved(servers, 21, latestPage));
  row('a search through all of it', 'ms', await interleaved(servers, 3, wholeSearch));
  row('peak memory after those searches', 'MB', await interleaved(servers, 1, peakMegabytes));

  const server = servers.sysgate;
  const quiet = await latencies(server, WORK[0], 300);
  const busy = [];
  let isSearching = true;
  const search = wholeSearch(server).finally(() => {
    isSearching = false;
  });
  while (isSearching) busy.push(...(await latencies(server, WORK[0], 1)));
  await search;
  row('median call during a search', 'ms', { sysgate: median(busy), 'no search': median(quiet) });
  // The first call starts a launcher.
  row('slowest call during a search', 'ms', { sysgate: Math.max(...busy), 'no search': Math.max(...quiet.slice(1)) });
  for (const each of Object.values(servers)) await each.close();
}
