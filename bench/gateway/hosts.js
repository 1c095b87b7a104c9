// Calls on other hosts, beside the tools that admins use for that. Every host is one sshd on loopback, under many names.
import { execFile, execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { sshdNeeds, startSshd } from '../../test/rigs/sshd.js';
import { cpuSeconds, interleaved, memoryOf, timed } from './measure.js';
import { printRow, ratio } from './report.js';
import { folder, sysgate, WORK, writeConfig } from './servers.js';

const [{ command, expected }] = WORK;
const namesOf = (count) => Array.from({ length: count }, (_, index) => `host${index}`);
const isInstalled = (program) => execFileSync('sh', ['-c', `command -v ${program} || true`]).length > 0;

async function withSshd(needs, work) {
  const missing = [
    ...Object.keys(sshdNeeds).filter((need) => !sshdNeeds[need]),
    ...needs.filter((name) => !isInstalled(name)),
  ];
  if (missing.length > 0) return console.error(`This section needs ${missing.join(', ')}.`);
  // A user with no start-up files, whose login shell costs the others least.
  const sshd = await startSshd({ users: { bench: '/bin/sh' } });
  await work(sshd).finally(sshd.stop);
}

/** A gateway, and a function that runs the command on the first so many of its hosts and checks the answer. */
async function gatewayFor(sshd, count, moreTools = []) {
  const hosts = Object.fromEntries(namesOf(count).map((name) => [name, {}]));
  const ssh = { configFile: sshd.sshConfig({}, { User: 'bench' }), connectTimeoutSeconds: 60 };
  const tools = [{ name: 'Run', command }, ...moreTools].map((tool) => ({
    description: 'Work.',
    hosts: ['*'],
    ...tool,
  }));
  const client = await sysgate.stdio(writeConfig('hosts.yaml', JSON.stringify({ spec: { ssh, hosts, tools } })));
  async function runOn(some) {
    const names = namesOf(some).join(', ');
    const { content } = await client.ask('tools/call', { name: 'Run', arguments: { host: names } });
    const right = some === 1 ? expected : `${some} hosts: ${some} ok.\nok: ${names}\n| ${expected}`;
    if (content[0].text !== right) throw new Error(`Wrong answer: ${content[0].text}`);
  }
  return { ...client, runOn };
}

/** Runs a program that must print the command's answer `count` times. */
async function peer([program, ...args], count, env = {}) {
  const running = promisify(execFile)(program, args, {
    env: { PATH: process.env.PATH, HOME: folder, LC_ALL: 'C.UTF-8', ...env },
  });
  running.child.stdin.end();
  const { stdout } = await running;
  if (stdout.split(expected).length - 1 !== count) throw new Error(`Wrong answer from ${program}: ${stdout}`);
}

const repeated = (times) => async (work) => {
  const samples = [];
  while (samples.length < times) samples.push((await timed(work)).ms);
  return samples;
};

const timesFaster = ({ sysgate, ...other }) => [Object.values(other)[0] / sysgate, '× faster'];

export const hosts = () =>
  withSshd(['parallel-ssh', 'ansible'], async (sshd) => {
    const names = namesOf(20);
    const sharing = (label) => {
      const masters = { ControlMaster: 'auto', ControlPersist: 120, ControlPath: `${sshd.folder}/${label}-%n` };
      return sshd.sshConfig({}, { User: 'bench', ...masters });
    };
    const [forSsh, forPssh, forAnsible] = ['ssh', 'pssh', 'ansible'].map(sharing);
    const ansibleSettings = {
      ANSIBLE_PIPELINING: '1',
      ANSIBLE_SSH_ARGS: `-F ${forAnsible}`,
      ANSIBLE_PYTHON_INTERPRETER: '/usr/bin/python3',
    };
    const gateway = await gatewayFor(sshd, names.length);
    const all = {
      sysgate: () => gateway.runOn(names.length),
      'parallel-ssh': () =>
        peer(['parallel-ssh', '-i', '-x', `-F ${forPssh}`, '-H', names.join(' '), command], names.length),
      Ansible: () =>
        peer(
          ['ansible', 'all', '-f', '20', '-i', names.join(), '-m', 'command', '-a', command],
          names.length,
          ansibleSettings,
        ),
    };
    const { Ansible, ...quick } = all;

    const cold = await interleaved(all, 1, repeated(1));
    printRow('20 hosts, first call', 'ms', cold, ratio(cold));
    await repeated(30)(all.sysgate);
    const warm = await interleaved(quick, 9, repeated(3));
    printRow('20 hosts, warm', 'ms', warm, timesFaster(warm));
    const besideAnsible = await interleaved({ sysgate: all.sysgate, Ansible }, 3, repeated(1));
    printRow('20 hosts, warm', 'ms', besideAnsible, timesFaster(besideAnsible));

    const one = {
      sysgate: () => gateway.runOn(1),
      'ssh with ControlMaster': () => peer(['ssh', '-F', forSsh, names[0], command], 1),
    };
    await interleaved(one, 1, repeated(5));
    const single = await interleaved(one, 10, repeated(10));
    printRow('1 host, warm', 'ms', single, ratio(single));
    await gateway.close();
  });

export const fleet = () =>
  withSshd([], async (sshd) => {
    const gateway = await gatewayFor(sshd, 200);
    await gateway.runOn(1);
    const withOne = memoryOf(gateway.pid);
    const cold = { sysgate: (await timed(() => gateway.runOn(200))).ms };
    printRow('200 hosts, first call', 'ms', cold, [cold.sysgate / 200, ' ms a host']);
    const times = await interleaved({ sysgate: 200, '20 hosts': 20 }, 9, (count) =>
      repeated(count === 20 ? 5 : 2)(() => gateway.runOn(count)),
    );
    printRow('200 hosts, warm', 'ms', times, ratio(times));
    const memory = { sysgate: memoryOf(gateway.pid), '1 host': withOne };
    printRow('200 hosts: memory on this machine', 'MB', memory, [(memory.sysgate - withOne) / 199, ' MB a host']);
    await gateway.close();
  });

const FLOODS = { lines: 'yes | head -c 16000000', NULs: 'head -c 16000000 /dev/zero' };
const IDLE_SECONDS = 10;

/** What hosts cost the gateway when they print a lot, and when their tasks print nothing. */
export const hostLoad = () =>
  withSshd([], async (sshd) => {
    const floods = Object.entries(FLOODS).map(([name, flood]) => ({ name, command: flood }));
    const idle = { name: 'Idle', command: 'sleep 100', async: true, concurrency: 10, timeoutSeconds: 100 };
    const gateway = await gatewayFor(sshd, 10, [...floods, idle]);
    const call = async (name, args) => (await gateway.ask('tools/call', { name, arguments: args })).content[0].text;
    await gateway.runOn(2);
    for (const { name } of floods) {
      let answer;
      void call(name, { host: 'host0, host1' }).then((text) => {
        answer = text;
      });
      let longest = 0;
      while (!answer) longest = Math.max(longest, (await timed(() => gateway.ask('ping'))).ms);
      if (!answer.startsWith('2 hosts: 2 ok.')) throw new Error(`Wrong answer: ${answer}`);
      printRow(`longest ping while 2 hosts each print 16 MB of ${name}`, 'ms', { sysgate: longest });
    }

    const ids = [];
    while (ids.length < idle.concurrency) ids.push(/tasks\/(\w+)/.exec(await call('Idle', { host: 'all' }))[1]);
    await sleep(3000);
    const before = cpuSeconds(gateway.pid);
    await sleep(IDLE_SECONDS * 1000);
    const share = (100 * (cpuSeconds(gateway.pid) - before)) / IDLE_SECONDS;
    printRow('10 idle tasks on 10 hosts: CPU on this machine', '% of a core', { sysgate: share });
    await Promise.all(ids.map((taskID) => call('CancelTask', { taskID })));
    await gateway.close();
  });
