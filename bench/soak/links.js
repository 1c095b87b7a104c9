// Calls and tasks on other hosts, while their links drop or fall silent and their sshd restarts.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { startLink } from '../../test/rigs/link.js';
import { sshdNeeds, startSshd } from '../../test/rigs/sshd.js';
import { OVER_HTTP } from './clients.js';
import { randomFor } from './random.js';
import { check, checkNone } from './report.js';
import { eventually, ownProcesses, procFile, Site } from './rig.js';

const HOSTS = ['web1', 'web2', 'web3'];
const CALLERS = 4;
const SETTLE_MS = 30_000;

// Each run leaves a line on its host, so that every answer can be held against what really ran.
const job = {
  hosts: ['*'],
  workingDir: '/',
  command: 'me=$(id -un); echo {{token}} >>/home/$me/runs; echo $me {{token}}; sleep {{seconds}} & wait; echo end',
  parameters: ['token', { name: 'seconds', type: 'number' }],
};
const TOOLS = { Call: job, Task: { ...job, async: true, concurrency: 100 } };

/** Each host's entry in a folded answer. */
function entriesIn(text) {
  const entries = [...text.matchAll(/^([a-z ]+): (web.*)((?:\n\|.*)*)/gm)];
  return new Map(
    entries.flatMap(([, outcome, names, body]) => names.split(', ').map((name) => [name, { outcome, body }])),
  );
}

function faultsOf({ tool, token, text }, runsOn, tally) {
  const entries = entriesIn(text);
  return HOSTS.flatMap((host) => {
    const { outcome, body } = entries.get(host) ?? {};
    const runs = runsOn[host].filter((line) => line === token).length;
    tally[outcome] = (tally[outcome] ?? 0) + 1;
    const isRight = {
      ok: runs === 1 && body === `\n| ${host} ${token}\n| end`,
      unreachable: runs === 0,
      'not touched': runs === 0,
      // A task must come through every fault of its link.
      'not known': runs <= 1 && tool === 'Call',
    }[outcome];
    return isRight ? [] : `${tool} ${token} ran ${runs} times on ${host}: ${text}`;
  });
}

async function ask(client, index, random) {
  const tool = random(4) ? 'Call' : 'Task';
  const token = `token${index}x`;
  let text = await client.call(tool, { host: 'all', token, seconds: random(3) ? 0 : random(1500) / 1000 });
  const taskID = /sysgate:\/\/tasks\/(\w+)/.exec(text)?.[1];
  while (/^Status: (running|stopping)/.test(text)) text = await client.call('TaskStatus', { taskID, waitSeconds: 30 });
  return { tool, token, text };
}

export async function links(faultCount, { seed, nodeArgs }) {
  if (!Object.values(sshdNeeds).every(Boolean)) return check('links', 'it has root and OpenSSH', 'no', false);
  const sshd = await startSshd({ users: Object.fromEntries(HOSTS.map((name) => [name, '/bin/sh'])) });
  const link = await startLink(sshd.port);
  const site = new Site('links', nodeArgs);
  const ssh = { configFile: sshd.sshConfig({}, { Port: link.port }), silenceSeconds: 3, idleSeconds: 2 };
  site.configure(TOOLS, { ssh, hosts: Object.fromEntries(HOSTS.map((name) => [name, {}])), maxAsyncTasks: 1000 });
  const gateway = await site.serveHttp();
  const client = await OVER_HTTP[2025](gateway);

  const answers = [];
  let next = 0;
  let isOver = false;
  const callers = Array.from({ length: CALLERS }, async () => {
    while (!isOver) answers.push(await ask(client, next, randomFor(seed, 'link call', next++)));
  });
  const faults = [link.drop, link.silence, sshd.restart];
  for (let index = 0; index < faultCount; index++) {
    await sleep(500 + randomFor(seed, 'link', index)(2000));
    await faults[index % faults.length]();
  }
  isOver = true;
  await Promise.all(callers);

  // A silent connection's own sshd waits for TCP to give up, which is no matter of the gateway's.
  const farSide = () =>
    sshd
      .processes()
      .map(({ command }) => command)
      .filter((command) => !command.startsWith('sshd'));
  const nearSide = () =>
    ownProcesses()
      .filter((pid) => pid !== gateway.pid)
      .map((pid) => procFile(pid, 'cmdline'));
  const hasOutput = (name) => existsSync(sshd.path(`/var/tmp/${name}/out`));
  const folders = () => readdirSync(sshd.path('/var/tmp')).filter(hasOutput);
  await eventually(() => farSide().length + nearSide().length + folders().length === 0, SETTLE_MS, 200);
  const runsOn = Object.fromEntries(
    HOSTS.map((host) => [host, readFileSync(sshd.path(`/home/${host}/runs`), 'utf8').split('\n')]),
  );
  const tally = {};
  const wrong = answers.flatMap((answer) => faultsOf(answer, runsOn, tally));
  const among = `among ${Object.entries(tally)
    .map(([outcome, count]) => `${count} ${outcome}`)
    .join(', ')}, with ${faultCount} faults`;
  checkNone('links', 'no wrong answer, and no command runs twice', wrong, among);
  checkNone('links', 'no process left on either side', [...farSide(), ...nearSide()]);
  checkNone('links', "no task's output left on a host", folders());
  await client.close();
  await gateway.stop();
  await link.stop();
  await sshd.stop();
}
