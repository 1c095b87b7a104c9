// A real PgBouncer on loopback, before the PostgreSQL rig.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { account, PASSWORD } from './postgres.js';
import { freePort } from './sshd.js';

const PROGRAM = '/usr/sbin/pgbouncer';

export const pgbouncerNeeds = { pgbouncer: existsSync(PROGRAM) };

export async function startPgbouncer(serverPort, mode = 'session') {
  const folder = mkdtempSync(join(tmpdir(), 'sysgate-pgbouncer-'));
  chmodSync(folder, 0o755);
  const port = await freePort();
  const settings = [
    ...['[databases]', `* = host=127.0.0.1 port=${serverPort}`, '[pgbouncer]', 'listen_addr = 127.0.0.1'],
    ...[`listen_port = ${port}`, 'unix_socket_dir =', 'auth_type = scram-sha-256', 'auth_file = users.txt'],
    ...[`pool_mode = ${mode}`, 'server_login_retry = 1', 'default_pool_size = 40'],
  ];
  writeFileSync(join(folder, 'pgbouncer.ini'), `${settings.join('\n')}\n`);
  writeFileSync(join(folder, 'users.txt'), `"sysgate" "${PASSWORD}"\n`);
  const options = { ...account, cwd: folder, stdio: ['ignore', 'ignore', 'pipe'] };
  const pooler = spawn('setpriv', ['--pdeathsig', 'KILL', PROGRAM, 'pgbouncer.ini'], options);
  await new Promise((resolve, reject) => {
    pooler.on('exit', () => reject(new Error('PgBouncer did not start.')));
    createInterface({ input: pooler.stderr }).on('line', (line) => line.includes('process up') && resolve());
  });
  return {
    port,
    async stop() {
      if (pooler.kill('SIGKILL')) await once(pooler, 'exit');
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
