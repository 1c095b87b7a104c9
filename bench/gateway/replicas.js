import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { postgresNeeds, sql, startPostgres } from '../../test/rigs/postgres.js';
import { startReplica, writeSharedConfig } from '../../test/rigs/replicas.js';
import { callsPerSecond, familyOf, interleaved, latencies, median, timed } from './measure.js';
import { printRow, ratio } from './report.js';
import { folder, sysgate, WORK, WORK_TOOLS, writeConfig } from './servers.js';

const COMMAND = [process.execPath, join(import.meta.dirname, '../../dist/sysgate.js')];
const ROWS = Number(process.env.HISTORY_ROWS ?? 1_000_000);
const SAMPLES = 21;
const TICK_MS = 10;

/** Calls over the last 30 days, from 50 callers to 20 tools. One in 50 failed, and one in ten went to one of 100 hosts. */
const FILL = `insert into sysgate_history (fingerprint, writer, place, time_ms, call, finality, caller, tool, outcome, hosts, line)
  select call, 'bench', ms * 1000, ms, call, 2, caller, tool, outcome, case when host is not null then array[host] end,
    json_strip_nulls(json_build_object(
      'time', to_char(to_timestamp(ms / 1000.0) at time zone 'utc', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'),
      'caller', caller, 'kind', 'tool', 'name', tool, 'call', call, 'outcome', outcome, 'durationMs', 12,
      'arguments', json_build_object('unit', 'unit-' || n), 'command', 'systemctl status -- unit-' || n,
      'hosts', case when host is not null then json_build_array(json_build_object('name', host, 'outcome', outcome)) end
    ))::text
  from (
    select n, lpad(to_hex(n), 12, '0') as call, $2::bigint - 2592000000 + n * (2592000000 / $1::int) as ms,
      'token:user' || floor(random() * 50) as caller, 'Tool' || floor(random() * 20) as tool,
      case when random() < 0.02 then 'error' else 'ok' end as outcome,
      case when random() < 0.1 then 'web' || floor(random() * 100) end as host
    from generate_series(1, $1::int) as n
  ) as calls`;

const FILTERS = {
  'the latest': '',
  'one tool': 'tool=Tool7',
  'one caller, failures': 'caller=user3&outcome=error',
  'one host': 'host=web42',
  'one tool on one day': 'tool=Tool7&since=21d&until=20d',
  'caller, tool and outcome': 'caller=user3&tool=Tool7&outcome=error',
  'a caller who never called': 'caller=nobody',
};

/** The processor time of a process and its children, living or ended. */
function cpuMs(pid) {
  const own = (member) => readFileSync(`/proc/${member}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 15);
  return familyOf(pid)
    .flatMap(own)
    .reduce((sum, ticks) => sum + Number(ticks) * TICK_MS, 0);
}

async function plainCalls(postgres) {
  const urlFile = writeConfig('plain.url', await postgres.newDatabase());
  const serve = (name, setting) =>
    sysgate.HTTP(
      writeConfig(
        `${name}.yaml`,
        `spec:\n  ${setting}\n  limits: { callsPerMinute: 1000000 }\n  tools:\n${WORK_TOOLS}`,
      ),
    );
  const servers = {
    sysgate: await serve('in-database', `store: { postgres: { urlFile: ${urlFile} } }`),
    files: await serve('in-files', 'audit: { file: plain.jsonl }'),
  };
  const times = await interleaved(servers, 90, (server) => latencies(server, WORK[0], 20));
  printRow('replicas: a plain call', 'ms', times, ratio(times));
  const rates = await interleaved(servers, 3, (server) => callsPerSecond(server, WORK[0], 16, 1000));
  printRow('replicas: plain calls from 16 callers', 'a second', rates, ratio(rates, Math.max));
  const before = cpuMs(postgres.pid());
  await callsPerSecond(servers.sysgate, WORK[0], 16, 3000);
  printRow("replicas: the database's processor time for a plain call", 'ms', {
    sysgate: (cpuMs(postgres.pid()) - before) / 3000,
  });
  for (const server of Object.values(servers)) await server.close();
}

const idIn = (handle) => /tasks\/(\w+)/.exec(handle)[1];

async function news(a, b) {
  const [verdicts, ends] = [[], []];
  while (ends.length < SAMPLES) {
    const taskID = idIn(await a.call('Stamp'));
    const ended = b
      .call('TaskStatus', { taskID, waitSeconds: 30 })
      .then((text) => Date.now() - Number(/at (\d+)/.exec(text)[1]));
    const { ms, value } = await timed(() => b.api(`approvals/${taskID}/approve`, {}));
    if (value.status !== 200) throw new Error(JSON.stringify(value));
    verdicts.push(ms);
    ends.push(await ended);
  }
  const spread = (times) => ({ sysgate: median(times), slowest: Math.max(...times) });
  printRow('replicas: a verdict reaches the other, and is confirmed', 'ms', spread(verdicts));
  printRow("replicas: a command's end reaches a client of the other", 'ms', spread(ends));
}

async function tasks(replicas, postgres) {
  let turn = 0;
  async function call() {
    const replica = replicas[turn++ % 2];
    const status = await replica.call('TaskStatus', { taskID: idIn(await replica.call('Quick')), waitSeconds: 30 });
    if (!status.startsWith('Status: completed')) throw new Error(status);
  }
  const before = cpuMs(postgres.pid());
  printRow('replicas: tasks from 8 callers', 'a second', { sysgate: await callsPerSecond({ call }, null, 8, 200) });
  printRow("replicas: the database's processor time for a task", 'ms', {
    sysgate: (cpuMs(postgres.pid()) - before) / 200,
  });
}

async function pages(replica, url) {
  await sql(url, FILL, [ROWS, Date.now()]);
  await sql(url, 'vacuum analyze sysgate_history');
  const count = ROWS.toLocaleString('en');
  for (const [name, filter] of Object.entries(FILTERS)) {
    const times = [];
    let page;
    while (times.length < 7) {
      const { ms, value } = await timed(() => replica.api(`history?${filter}`));
      times.push(ms);
      page = value;
    }
    if (page.warning) throw new Error(page.warning);
    printRow(`replicas: ${page.calls.length} of ${count} rows, ${name}`, 'ms', {
      sysgate: median(times),
      first: times[0],
    });
  }
  const [{ bytes }] = await sql(url, "select pg_total_relation_size('sysgate_history') as bytes");
  printRow('replicas: a row of history, with its indexes', 'bytes', { sysgate: bytes / ROWS });
}

export async function replicas() {
  if (!postgresNeeds.postgresql) return console.error('Left out "replicas": it needs postgresql.');
  const postgres = await startPostgres({ isDurable: true });
  await plainCalls(postgres);
  const home = join(folder, 'replicas');
  mkdirSync(home);
  const url = await postgres.newDatabase();
  const tools = [
    // It sleeps so that its end comes from a keeper, as that of any longer task does.
    { name: 'Stamp', description: 'Work.', command: 'sleep 0.4; date +"at %s%3N"', async: true, confirm: true },
    { name: 'Quick', description: 'Work.', command: 'uname -r', async: true, concurrency: 20 },
  ];
  // With the default, quicker tasks could push a slow one out between its end and the question about it.
  const config = writeSharedConfig(home, url, { tools, maxAsyncTasks: 250 });
  const both = await Promise.all(['a', 'b'].map((name) => startReplica(COMMAND, config, join(home, name))));
  await news(...both);
  await tasks(both, postgres);
  await pages(both[0], url);
  await Promise.all(both.map((replica) => replica.stop()));
  await postgres.stop();
}
