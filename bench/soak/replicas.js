// Two replicas on one database. In each round one of them has a local task, a task on a host and a call that waits for
// approval. Then it is killed or paused, or the database is restarted or failed over to a standby, while the tasks end
// and the call is approved. One of the two servers is behind a pooler, and one replica's clock is 400 days ahead.
import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { machine } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { pgbouncerNeeds, startPgbouncer } from '../../test/rigs/pgbouncer.js';
import { postgresNeeds, sql, startPostgres } from '../../test/rigs/postgres.js';
import { startReplica, writeSharedConfig } from '../../test/rigs/replicas.js';
import { sshdNeeds, startSshd } from '../../test/rigs/sshd.js';
import { randomFor } from './random.js';
import { check, checkNone } from './report.js';
import { eventually, Site } from './rig.js';

const SETTLE_MS = 60_000;
const POLL_MS = 100;
const FAKETIME = `/usr/lib/${machine()}-linux-gnu/faketime/libfaketimeMT.so.1`;
const WRONG_CLOCK = ['env', `LD_PRELOAD=${FAKETIME}`, 'FAKETIME=+400d', 'FAKETIME_DONT_FAKE_MONOTONIC=1'];
const WORK = `echo {{token}} >>runs
  for i in {1..2400}; do [ -e go-{{round}} ] && break; sleep 0.05; done; echo ended {{token}}`;

const settles = (condition) => eventually(() => condition().catch(() => false), SETTLE_MS, POLL_MS);

/** Each begins a fault, and gives the function that ends it. */
const FAULTS = {
  kill: ({ victim }) => victim.stop('SIGKILL').then(() => victim.start),
  pause({ victim }) {
    victim.signal('SIGSTOP');
    return () => victim.signal('SIGCONT');
  },
  'database stop': ({ postgres }) => postgres.halt('SIGINT').then(() => postgres.start),
  'database crash': ({ postgres }) => postgres.halt('SIGQUIT').then(() => postgres.start),
  'database failover': ({ postgres, standby }) => postgres.halt('SIGINT').then(() => standby.promote),
};

async function playRound(round, random, { replicas, postgres, places }) {
  const [victim, other] = random(2) ? replicas : replicas.toReversed();
  const faults = Object.keys(FAULTS);
  const fault = faults[round % faults.length];
  const standby = fault === 'database failover' ? await postgres.startStandby() : undefined;
  const begin = async (tool) => {
    const token = `${tool}-${round}`;
    const handle = await victim.call(tool, { token, round });
    return { fault, tool, token, handle, id: /tasks\/(\w+)/.exec(handle)?.[1] };
  };
  const [local, remote, guarded] = await Promise.all(['Local', 'Remote', 'Guarded'].map(begin));
  const statusOf = ({ id }) => other.call('TaskStatus', { taskID: id });
  const approve = async () => (await other.api(`approvals/${guarded.id}/approve`, {})).status === 200;

  const approving = sleep(random(120)).then(approve);
  const ending = sleep(random(200)).then(() => places.map((place) => writeFileSync(`${place}/go-${round}`, '')));
  // The fault meets the verdict on its way, or follows hard on it.
  await (random(2) ? approving : sleep(random(120)));
  const endFault = await FAULTS[fault]({ victim, postgres, standby });
  const plain = { fault, token: `plain-${round}`, answer: await other.call('Echo', { token: `plain-${round}` }) };
  await ending;
  // Half of the time, the replica stays away until the other has taken over.
  const isLong = !fault.startsWith('database') && random(2);
  if (isLong) await settles(async () => (await statusOf(remote)).includes('Status: completed'));
  else await sleep(random(1500));
  await endFault();
  await settles(async () => (await victim.isReady()) && other.isReady());

  guarded.isApproved = await approving;
  await settles(async () => {
    guarded.isApproved ||= await approve();
    const [first, second, third] = await Promise.all([local, remote, guarded].map(statusOf));
    Object.assign(local, { status: first });
    Object.assign(remote, { status: second });
    Object.assign(guarded, { status: third });
    const hasEnded = fault.startsWith('database') ? /^Status: completed/ : /^Status: (completed|failed)/;
    return [first, second].every((status) => status.startsWith('Status: completed')) && hasEnded.test(third);
  });
  return { tasks: [local, remote, guarded], plain };
}

/** With --faulty, the evidence is spoiled, since these faults would lie in the database and on the host. */
async function spoil(url, runsFile, [{ tasks, plain }]) {
  appendFileSync(runsFile, `${tasks[0].token}\n`);
  await sql(url, 'delete from sysgate_history');
  tasks[0].status = 'Status: running';
  plain.answer = '';
}

async function judge(rounds, url, places) {
  const tasks = rounds.flatMap((round) => round.tasks);
  const plains = rounds.map((round) => round.plain);
  const runs = places.flatMap((place) =>
    existsSync(`${place}/runs`) ? readFileSync(`${place}/runs`, 'utf8').split('\n') : [],
  );
  const lines = (await sql(url, 'select line, is_latest from sysgate_history')).map((row) => ({
    ...JSON.parse(row.line),
    isLatest: row.is_latest,
  }));
  const linesOf = ({ token }) => lines.filter((line) => line.arguments?.token === token);
  const isRight = ({ status, token }) => status?.startsWith('Status: completed') && status.includes(`ended ${token}`);
  // A call that waits, or has only just been approved, has no job yet that could outlast its gateway.
  // One whose gateway was paused for long has failed for good, and must not have run.
  const diedWaiting = ({ tool, fault, status, token }) =>
    tool === 'Guarded' &&
    /^Status: failed/.test(status) &&
    (fault === 'kill' || (fault === 'pause' && !runs.includes(token)));
  const endsOnce = (call) => {
    const ends = linesOf(call).filter(({ kind, outcome }) => kind === 'tool' && outcome === 'ok');
    return ends.length === 1 && ends[0].isLatest;
  };
  const approved = tasks.filter(({ isApproved }) => isApproved);
  const none = (rule, faults, context) => checkNone('replicas', rule, faults, context);

  none(
    'commands run twice',
    tasks.filter(({ token }) => runs.filter((run) => run === token).length > 1),
    `of ${tasks.length}`,
  );
  none(
    'results lost or wrong',
    tasks.filter((task) => !isRight(task) && !diedWaiting(task)),
    `of ${tasks.length}; ${tasks.filter(diedWaiting).length} calls died with their gateway before they had a job`,
  );
  none(
    'verdicts missing from the history',
    approved.filter((task) => !linesOf(task).some(({ approval }) => approval?.approver === 'token:lead')),
    `of ${approved.length}`,
  );
  none(
    'plain calls that failed during a fault',
    plains.filter(({ answer, token }) => answer !== token),
    `of ${plains.length}`,
  );
  const ended = [...tasks.filter(isRight), ...plains];
  none(
    'ends missing from the history, or there twice',
    ended.filter((call) => !endsOnce(call)),
    `of ${ended.length}`,
  );
}

export async function replicas(count, { seed, nodeArgs }) {
  const lacking = Object.entries({
    ...postgresNeeds,
    ...pgbouncerNeeds,
    ...sshdNeeds,
    faketime: existsSync(FAKETIME),
  }).flatMap(([need, isMet]) => (isMet ? [] : need));
  if (lacking.length > 0) return check('replicas', 'what it needs', `lacks ${lacking.join(', ')}`, false);
  const site = new Site('replicas', nodeArgs);
  const [postgres, sshd] = await Promise.all([startPostgres(), startSshd({ users: { web1: '/bin/sh' } })]);
  const pooler = await startPgbouncer(postgres.ports[0]);
  const firstUrl = await postgres.newDatabase();
  const urlAt = (...ports) => firstUrl.replace(/@[^/]+/, `@${ports.map((port) => `127.0.0.1:${port}`)}`);
  const parameters = ['token', { name: 'round', type: 'integer' }];
  const work = {
    command: WORK,
    parameters,
    workingDir: site.folder,
    async: true,
    concurrency: 10,
    timeoutSeconds: 300,
  };
  const tools = [
    { name: 'Echo', command: 'printf %s {{token}}', parameters: ['token'] },
    { name: 'Local', ...work },
    { name: 'Guarded', ...work, confirm: true },
    { name: 'Remote', ...work, hosts: ['web1'], workingDir: '/home/web1' },
  ];
  const config = writeSharedConfig(site.folder, `${urlAt(pooler.port, postgres.ports[1])}?connect_timeout=2`, {
    graceSeconds: 1,
    tools: tools.map((tool) => ({ description: 'Work.', ...tool })),
    hosts: { web1: {} },
    ssh: { configFile: sshd.sshConfig() },
  });
  const command = [process.execPath, nodeArgs.at(-1)];
  const both = await Promise.all([
    startReplica(command, config, site.file('a')),
    startReplica([...WRONG_CLOCK, ...command], config, site.file('b')),
  ]);
  const rig = { replicas: both, postgres, places: [site.folder, sshd.path('/home/web1')] };
  try {
    const rounds = [];
    for (let round = 0; round < count; round++)
      rounds.push(await playRound(round, randomFor(seed, 'replicas', round), rig));
    // A gateway that stops sends its last lines.
    await Promise.all(both.map((replica) => replica.stop()));
    const url = urlAt(postgres.currentPort());
    if (nodeArgs.includes('--import')) await spoil(url, site.file('runs'), rounds);
    await judge(rounds, url, rig.places);
  } finally {
    await Promise.all(both.map((replica) => replica.stop()));
    await Promise.all([pooler.stop(), postgres.stop(), sshd.stop()]);
  }
}
