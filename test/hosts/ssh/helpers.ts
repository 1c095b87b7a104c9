import { randomUUID } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { DEFAULT_LIMITS } from '../../../src/config/limits.ts';
import { ConnectionPool } from '../../../src/hosts/ssh/connection-pool.ts';
import { SshHost } from '../../../src/hosts/ssh/host.ts';
import { cleanEnvironment } from '../../../src/process/environment.ts';
import { startLink } from '../../rigs/link.js';
import { startSshd } from '../../rigs/sshd.js';

const never = new AbortController().signal;

/** One sshd for the tests of a suite. Its members are there once the suite has started. */
export function sshdForSuite(options?) {
  const sshd = {};
  beforeAll(async () => void Object.assign(sshd, await startSshd(options)));
  afterAll(() => sshd.stop());
  return sshd;
}

export async function linkTo(sshd) {
  const link = await startLink(sshd.port);
  onTestFinished(() => link.stop());
  return link;
}

const SSH = { connectTimeoutSeconds: 30, silenceSeconds: 60, idleSeconds: 60, maxConnecting: 8, maxConnections: 32 };

export function poolOf(settings = {}) {
  const pool = new ConnectionPool({ ...SSH, ...settings }, DEFAULT_LIMITS);
  onTestFinished(() => pool.close());
  return pool;
}

export const machineOf = (configFile, name = 'box', settings = {}, pool = poolOf(settings)) =>
  new SshHost(pool, { host: { name, groups: [] }, ssh: { ...SSH, configFile, ...settings } }, DEFAULT_LIMITS);

export const commandOf = (what, rest = {}) => ({
  argv: typeof what === 'string' ? ['bash', '--norc', '-c', what] : what,
  env: cleanEnvironment(),
  cwd: '/',
  timeoutSeconds: 50,
  ...rest,
});

/** Starts an argv or a script. `text` is the output so far. */
export function begin(machine, what, { signal = never, ...rest } = {}) {
  const [out, err] = [[], []];
  const sinks = { stdout: (chunk) => out.push(chunk), stderr: (chunk) => err.push(chunk) };
  const done = machine.run(commandOf(what, rest), { signal, ...sinks }).then((outcome) => {
    const bytes = Buffer.concat(out);
    return { ...outcome, bytes, stdout: bytes.toString(), stderr: Buffer.concat(err).toString() };
  });
  return { done, text: () => Buffer.concat(out).toString() };
}

export const run = (machine, what, rest?) => begin(machine, what, rest).done;

/** A `sleep` that no other test runs, and how many of them run on the far side. */
export function sleeper(sshd) {
  const sleep = `sleep 300.${Number.parseInt(randomUUID().slice(0, 8), 16)}`;
  return { sleep, count: () => sshd.processes().filter(({ command }) => command === sleep).length };
}

/** A config's `spec` for these hosts, each of which is one of the rig's users or else root. */
export const fleetSpec = (sshConfig, hosts, { ssh = {}, ...spec } = {}) => ({
  ssh: { configFile: sshConfig, connectTimeoutSeconds: 30, ...ssh },
  hosts,
  ...spec,
});

export const taskFolders = (sshd) => readdirSync(sshd.path('/var/tmp'));
