// What a profile adds to a warm call: in bubblewrap on this machine, and in a worker in the tests' booted image.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { imageFolder } from '../../test/rigs/systemd-image.js';
import { interleaved, latencies } from './measure.js';
import { printRow } from './report.js';
import { sysgate, WORK, WORK_TOOLS, writeConfig } from './servers.js';

const root = join(import.meta.dirname, '../..');

export const FREE_CONFIG = `spec:\n  tools:\n${WORK_TOOLS}`;

/** Times the same calls through two gateways on stdio, of which only the first confines them. */
export async function compare(measure, confinedConfig, warmUps) {
  const clients = {
    sysgate: await sysgate.stdio(confinedConfig),
    'no profile': await sysgate.stdio(writeConfig('free.yaml', FREE_CONFIG)),
  };
  for (const work of WORK) {
    await interleaved(clients, 1, (client) => latencies(client, work, warmUps));
    const times = await interleaved(clients, 10, (client) => latencies(client, work, 20));
    printRow(`median call, ${measure}, ${work.name}`, 'ms', times, [times.sysgate - times['no profile'], ' ms more']);
  }
  for (const client of Object.values(clients)) await client.close();
}

async function inBootedImage(script) {
  const [, tree] = /^\S+ (\S+) cgroup2 rw/m.exec(readFileSync('/proc/mounts', 'utf8'));
  const [, own] = /^0::(.*)$/m.exec(readFileSync('/proc/self/cgroup', 'utf8'));
  const cgroup = join(tree, own, `sysgate-bench-${process.pid}`);
  const boot = [
    join(root, 'test/rigs/systemd-boot.sh'),
    cgroup,
    imageFolder,
    join(realpathSync(process.execPath), '../..'),
    root,
  ];
  // It runs until its stdin closes.
  const machine = spawn('bash', boot, { stdio: ['pipe', 'ignore', 'ignore'] });
  const enter =
    'exec nsenter --target "$(head -n 1 "$0/payload/init.scope/cgroup.procs")" --all env -i HOME=/root PATH=/usr/local/bin:/usr/sbin:/usr/bin bash -ec "$1"';
  const inside = (text) => ['-c', enter, cgroup, text];
  try {
    while (!/^(running|degraded)/.test(spawnSync('sh', inside('systemctl is-system-running')).stdout)) {
      if (machine.exitCode !== null) throw new Error('The image did not boot.');
      await sleep(200);
    }
    execFileSync('sh', inside(script), { stdio: ['ignore', 'inherit', 'inherit'] });
  } finally {
    machine.stdin.end();
    if (machine.exitCode === null) await once(machine, 'exit');
  }
}

export async function profiles() {
  if (spawnSync('bwrap', ['--version']).error) console.error('Left out: bubblewrap, which is not installed.');
  else await compare('in bubblewrap', writeConfig('jail.yaml', `${FREE_CONFIG}  profiles: { default: {} }\n`), 100);

  if (process.getuid() === 0 && existsSync(imageFolder))
    await inBootedImage('node /mnt/checkout/bench/gateway/worker.js');
  else console.error('Left out: workers, which need root and the image that `node test/rigs/systemd-image.js` builds.');
}
