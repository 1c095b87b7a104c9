import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { onTestFinished, TestRunner, vi } from 'vitest';
import { bootSystemd, systemdNeeds } from './systemd.ts';
import { desktopControls, sessionEnvironment } from './x11.ts';

export const workstationNeeds = systemdNeeds;

/** `admin` is a sudoer and polkit's administrator, `trusted` has NOPASSWD, and `guest` is not in sudoers. */
export const PASSWORDS = { admin: 'Adm1n pass$word', trusted: 'Trusted-pass-2', guest: 'Guest-pass-3' };

const SET_UP = `
useradd -m -s /bin/bash -G sudo admin
useradd -m -s /bin/bash trusted
useradd -m -s /bin/bash guest
echo 'trusted ALL=(ALL) NOPASSWD: ALL' > /etc/sudoers.d/trusted
echo "127.0.0.1 localhost $(cat /proc/sys/kernel/hostname)" > /etc/hosts
chpasswd`;

// polkit finds an agent by the login session of the process that asks, which it tells from the cgroup.
const ENTER_SESSION = `echo $$ > "/sys/fs/cgroup$1/cgroup.procs" && shift &&
exec setpriv --reuid="$0" --regid="$(id -g "$0")" --init-groups --pdeathsig=TERM env -i "$@"`;

const PATH = '/usr/local/bin:/usr/bin:/bin';

/**
 * A booted machine (see `bootSystemd`) with the users of PASSWORDS. `login(user)` starts a user's desktop, once, and
 * `connect(user, options)` gives an MCP client of a gateway that runs as that user.
 */
export async function bootWorkstation() {
  const machine = await bootSystemd();
  const desktops = new Map();
  const sessions = [];

  /** Gives the stdout of an argv or a script, run as root unless `user` says otherwise. Throws if it fails. */
  async function must(what, options = {}) {
    const { code, stdout, stderr } = await machine.exec(what, options);
    if (code !== 0) throw new Error(`${what} exited with ${code}: ${stderr}`);
    return stdout;
  }

  async function startDesktop(user) {
    const script = `echo "CGROUP=$(sed -n 's/^0:://p' /proc/self/cgroup)"; exec bash ${machine.checkout}/test/rigs/x11-session.sh`;
    const login = ['systemd-run', '--quiet', '--pipe', '-p', `User=${user}`, '-p', 'PAMName=login'];
    const { command, args } = machine.command([...login, 'bash', '-c', script]);
    const session = spawn(command, args, { stdio: ['pipe', 'pipe', 'inherit'] });
    sessions.push(session);
    const { CGROUP: cgroup, ...env } = (await sessionEnvironment(session)) as Record<string, string>;
    const variables = (all) => Object.entries(all).map(([name, value]) => `${name}=${value}`);
    const inSession = (argv, given) => ['sh', '-c', ENTER_SESSION, user, cgroup, ...variables(given), ...argv];
    const run = (argv) => must(inSession(argv, { PATH, USER: user, ...env }));
    await run(['dbus-update-activation-environment', '--systemd', ...Object.keys(env)]);
    await run(['sh', '-c', 'setsid -f lxpolkit > /dev/null 2>&1']);
    const registered = `journalctl -u polkit --grep 'Registered Authentication Agent for unix-session:${/session-(\w+)/.exec(cgroup)[1]} '`;
    await vi.waitFor(() => must(registered), { timeout: 45_000, interval: 100 });
    const controls = desktopControls(run);

    /** Waits for the dialog whose title holds `title`, types `text` if given, presses `key`, and sees it close. */
    async function answer(title, text = '', key = 'Return') {
      const window = await controls.window(title);
      if (text) await window.type(text);
      await window.press(key);
      await window.closed();
    }

    return { ...controls, env, inSession, answer, dismiss: (title) => answer(title, '', 'Escape') };
  }

  /** The controls of `desktopControls`, plus `answer(title, text, key)` and `dismiss(title)`. */
  function login(user) {
    if (!desktops.has(user)) desktops.set(user, startDesktop(user));
    return desktops.get(user);
  }

  /**
   * The gateway gets only HOME, PATH and USER, as from an MCP host, and runs in the user's desktop session if `login`
   * has started one. `spec` is its config, or `config` the path of one inside; `wrap` is an argv to put before it.
   * With `onElicit` the client answers elicitations. Inside a test, the client is closed when the test ends.
   */
  async function connect(user, { spec = {}, config = '', args = [], wrap = [], onElicit = undefined } = {}) {
    const path = config || `/tmp/sysgate-${randomUUID()}.yaml`;
    if (!config) await must(['tee', path], { user, input: JSON.stringify({ spec }) });
    const argv = [...wrap, machine.node, machine.program, '--config', path, '--transport', 'stdio', ...args];
    const desktop = await desktops.get(user);
    const plan = desktop
      ? machine.command(desktop.inSession(argv, { HOME: desktop.env.HOME, PATH, USER: user }))
      : machine.command(argv, { user });
    const transport = new StdioClientTransport({ ...plan, stderr: 'pipe' });
    let log = '';
    transport.stderr.on('data', (text) => {
      log += text;
    });
    const capabilities = onElicit ? { elicitation: { form: {} } } : {};
    const client = new Client({ name: 'sysgate-test', version: '1.0.0' }, { capabilities });
    if (onElicit) client.setRequestHandler('elicitation/create', ({ params }) => onElicit(params));
    if (TestRunner.getCurrentTest()) onTestFinished(() => client.close());
    await client.connect(transport).catch((error) => {
      throw new Error(`The gateway did not start: ${error.message}\n${log}`);
    });

    /** A tool's text. */
    async function text(name, toolArguments = {}, options = undefined) {
      const { content } = await client.callTool({ name, arguments: toolArguments }, options);
      return content.map((item) => (item.type === 'text' ? item.text : '')).join('\n');
    }

    /** A tool's text as JSON. */
    async function call(name, toolArguments = {}, options = undefined) {
      const result = await text(name, toolArguments, options);
      if (!result.startsWith('{')) throw new Error(`${name} did not give JSON: ${result}`);
      return JSON.parse(result);
    }

    return Object.assign(client, { text, call, config: path, log: () => log });
  }

  async function stop() {
    for (const session of sessions) session.stdin.end();
    await machine.stop();
  }

  const input = Object.entries(PASSWORDS).map(([user, password]) => `${user}:${password}\n`);
  await must(SET_UP, { input: input.join('') }).catch(async (error) => {
    await stop();
    throw error;
  });
  return { ...machine, must, login, connect, stop };
}
