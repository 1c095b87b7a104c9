// A real PostgreSQL on loopback, with passwords and TLS. Plain JavaScript, since the benchmark and the soak use it too.
import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import pg from 'pg';
import { freePort } from './sshd.js';

const INSTALLS = '/usr/lib/postgresql';
const NOBODY = 65534;
export const PASSWORD = 'a-password-for-tests';

export const postgresNeeds = { postgresql: existsSync(INSTALLS) };

/** PostgreSQL refuses to run as root. */
export const account = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};

/** A certificate for localhost that is its own authority: cert.pem and key.pem. */
export function makeCertificate(folder, options = {}) {
  const key = '-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem';
  const names = '-subj /CN=localhost -addext subjectAltName=DNS:localhost';
  execFileSync('openssl', `req -x509 -days 2 -out cert.pem ${key} ${names}`.split(' '), {
    cwd: folder,
    stdio: 'ignore',
    ...options,
  });
}

export async function sql(url, text, values = undefined) {
  const client = new pg.Client(url).on('error', () => {});
  try {
    await client.connect();
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

/** Unless `isDurable`, a commit does not wait for the disk. It still outlasts a crash of the server. */
export async function startPostgres({ isDurable = false } = {}) {
  const programs = join(INSTALLS, String(Math.max(...readdirSync(INSTALLS).map(Number))), 'bin');
  const folder = mkdtempSync(join(tmpdir(), 'sysgate-postgres-'));
  if (account.uid) chownSync(folder, NOBODY, NOBODY);
  const options = { ...account, cwd: folder };
  writeFileSync(join(folder, 'password'), PASSWORD);
  makeCertificate(folder, account);
  const initOptions = '-D data -U admin --pwfile password -A scram-sha-256 -E UTF8 --no-locale --no-sync';
  execFileSync(join(programs, 'initdb'), initOptions.split(' '), { ...options, stdio: 'pipe' });

  const ports = [await freePort(), await freePort()];
  let [port, sparePort] = ports;
  let data = 'data';
  const settings = {
    ...{ listen_addresses: '127.0.0.1', unix_socket_directories: '', fsync: isDurable },
    ...{ ssl: 'on', ssl_cert_file: join(folder, 'cert.pem'), ssl_key_file: join(folder, 'key.pem') },
  };
  const urlOf = (user, database, at = port) => `postgres://${user}:${PASSWORD}@127.0.0.1:${at}/${database}`;
  const asAdmin = (text, at = port) => sql(urlOf('admin', 'postgres', at), text);
  let server;
  let standby;
  let databases = 0;

  async function serve(folderName, at) {
    const flags = Object.entries({ ...settings, port: at }).map(([name, value]) => `--${name}=${value}`);
    // With setpriv, it does not outlive a run that fails.
    const command = ['--pdeathsig', 'QUIT', join(programs, 'postgres'), '-D', folderName, ...flags];
    const child = spawn('setpriv', command, { ...options, stdio: 'ignore' });
    while (!(await asAdmin('select', at).catch(() => false))) {
      if (child.exitCode !== null) throw new Error('PostgreSQL did not start.');
      await sleep(50);
    }
    return child;
  }

  async function start() {
    server = await serve(data, port);
  }

  /** Starts a streaming standby on the other port. `promote` makes it the server, once the primary has been halted. */
  async function startStandby() {
    const copy = `${data}-`;
    const backup = ['-d', urlOf('admin', 'postgres'), '-D', copy, '--write-recovery-conf', '-c', 'fast', '--no-sync'];
    await promisify(execFile)(join(programs, 'pg_basebackup'), backup, options);
    standby = await serve(copy, sparePort);
    while ((await asAdmin("select from pg_stat_replication where state = 'streaming'")).length === 0) await sleep(50);
    return {
      async promote() {
        await asAdmin('select pg_promote()', sparePort);
        rmSync(join(folder, data), { recursive: true });
        [server, data, port, sparePort] = [standby, copy, sparePort, port];
      },
    };
  }

  /** SIGINT is a clean stop, and SIGQUIT a crash. */
  async function halt(signal = 'SIGINT') {
    if (server.kill(signal)) await once(server, 'exit');
  }

  await start();
  await asAdmin(`create role sysgate login password '${PASSWORD}'`);
  return {
    ...{ port, ports, start, halt, startStandby },
    pid: () => server.pid,
    currentPort: () => port,
    certificate: join(folder, 'cert.pem'),
    /** Gives the URL of an empty database, for its owner, who has no other rights. */
    async newDatabase() {
      const name = `sysgate_${++databases}`;
      await asAdmin(`create database ${name} owner sysgate`);
      return urlOf('sysgate', name);
    },
    async stop() {
      await halt('SIGQUIT');
      if (standby?.kill('SIGQUIT')) await once(standby, 'exit');
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
