import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, normalize, relative } from 'node:path';
import { promisify } from 'node:util';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { inject } from 'vitest';
import { removeFolder } from '../helpers/live-folder.ts';
import { formApp } from './apps/index.ts';
import { sessionEnvironment } from './x11.ts';

const NOBODY = 65534;

// Compositors refuse to run as root.
const isRoot = process.getuid() === 0;
const asUser = isRoot ? ['--reuid', String(NOBODY), '--regid', String(NOBODY), '--clear-groups'] : [];
const tied = (argv, signal = 'KILL') => [...asUser, '--pdeathsig', signal, ...argv];

/** A folder for the desktop's user, who may be unable to read the checkout. */
function userFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'sysgate-wayland-'));
  for (const name of ['home', 'run']) mkdirSync(join(folder, name), { mode: 0o700 });
  if (isRoot) for (const name of ['.', 'home', 'run']) chownSync(join(folder, name), NOBODY, NOBODY);
  const copy = (path) => {
    const target = join(folder, basename(path));
    if (!existsSync(target)) cpSync(path, target, { recursive: true, filter: (from) => !/\/form-\w+$/.test(from) });
    return target;
  };
  return { folder, copy };
}

/** Node may lie in root's home, and some builds of it load libraries from beside it. */
function copyNode(folder) {
  const prefix = dirname(dirname(process.execPath));
  const target = (path) => join(folder, 'node', relative(prefix, path));
  const linked = execFileSync('ldd', [process.execPath], { encoding: 'utf8' });
  const libraries = [...linked.matchAll(/=> (\S+)/g)].map(([, path]) => normalize(path));
  for (const path of [process.execPath, ...libraries.filter((library) => library.startsWith(prefix))]) {
    cpSync(realpathSync(path), target(path), { force: false });
  }
  return target(process.execPath);
}

/** The private desktop that a session script runs, which ends with `stop()` or with this process. */
export async function startWayland(script, ...scriptArgs) {
  const { folder, copy } = userFolder();
  const own = (name) => copy(join(import.meta.dirname, name));
  const base = {
    PATH: '/usr/local/bin:/usr/bin:/bin',
    HOME: join(folder, 'home'),
    XDG_RUNTIME_DIR: join(folder, 'run'),
  };
  for (const name of ['session-common.sh', 'qml']) own(name);
  const session = spawn('setpriv', [...asUser, 'bash', own(script), ...scriptArgs], {
    env: base,
    cwd: folder,
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const ended = once(session, 'exit');
  const env = await sessionEnvironment(session);
  const place = { env: { ...base, ...env }, cwd: folder };
  const applications = [];
  const clients = [];

  const run = async (argv) => (await promisify(execFile)('setpriv', tied(argv), { ...place, timeout: 30_000 })).stdout;

  function start(argv, extraEnv = {}) {
    const options = { ...place, env: { ...place.env, ...extraEnv }, stdio: ['ignore', 'pipe', 'ignore'] };
    const child = spawn('setpriv', tied(argv), options);
    applications.push(child);
    return child;
  }

  return {
    env,
    /** Copies a file of the rigs to where the desktop's user can read it, and gives its path. */
    own,
    run,
    spawn: start,
    /** A process's widgets, as pyatspi reads them. */
    widgets: async (pid) => JSON.parse(await run(['/usr/bin/python3', own('x11-widgets.py'), String(pid)])),
    /** As `formApp`, with its files where the desktop's user can reach them. */
    formApp(toolkit) {
      const form = formApp(toolkit);
      const file = join(base.HOME, `${basename(dirname(form.argv.at(-1)))}.json`);
      const argv = form.argv.slice(0, -1).map((arg) => (arg.endsWith('.py') ? join(own('apps'), basename(arg)) : arg));
      const state = () => (existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : undefined);
      return { title: form.title, argv: [...argv, file], state };
    },
    /** A client of a gateway that runs as the desktop's user. */
    async connect(args, extraEnv = {}) {
      const program = join(copy(dirname(inject('program'))), basename(inject('program')));
      const node = isRoot && !process.execPath.startsWith('/usr/') ? copyNode(folder) : process.execPath;
      for (const name of ['package.json', 'config']) copy(join(import.meta.dirname, '../..', name));
      const argv = [node, program, '--transport', 'stdio', ...args];
      const client = new Client({ name: 'sysgate-test', version: '1.0.0' });
      clients.push(client);
      // A copied Node would still look for OpenSSL's settings where it came from.
      const options = { ...place, env: { ...place.env, OPENSSL_CONF: '/dev/null', ...extraEnv }, stderr: 'ignore' };
      await client.connect(new StdioClientTransport({ command: 'setpriv', args: tied(argv, 'TERM'), ...options }));
      return client;
    },
    async stop() {
      await Promise.all(clients.map((client) => client.close()));
      for (const child of applications) child.kill('SIGKILL');
      session.stdin.end();
      await ended;
      removeFolder(folder);
    },
  };
}
