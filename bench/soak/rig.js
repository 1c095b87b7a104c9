import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

/** Launchers and keepers drop their parent, session and environment, but keep this limit, which Linux ignores. */
const MARK = 1_000_000_000 + process.pid;
const root = mkdtempSync(join(tmpdir(), 'sysgate-soak-'));

export function procFile(pid, name) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return '';
  }
}

export const isRunning = (pid) => /\) [^Z]/.test(procFile(pid, 'stat'));

/** Every live process that descends from a gateway of this run. */
export const ownProcesses = () =>
  readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid && procFile(pid, 'limits').includes(` ${MARK} `) && isRunning(pid));

export function killOwnProcesses() {
  for (const pid of ownProcesses()) {
    try {
      process.kill(pid, 'SIGKILL');
    } catch {
      // It has just ended.
    }
  }
}

process.on('exit', () => {
  killOwnProcesses();
  rmSync(root, { recursive: true, force: true, maxRetries: 5 });
});

/** Whether `condition` comes true in time. */
export async function eventually(condition, ms, pause = 10) {
  const deadline = performance.now() + ms;
  while (!(await condition())) {
    if (performance.now() > deadline) return false;
    await sleep(pause);
  }
  return true;
}

/** A folder that is a gateway's home, with its config, its state and its temporary files. */
export class Site {
  constructor(name, nodeArgs) {
    this.folder = join(root, name);
    this.nodeArgs = nodeArgs;
    mkdirSync(this.folder);
  }

  file(name) {
    return join(this.folder, name);
  }

  /** Each tool takes a `token`, which makes its answer unique. */
  configure(tools, settings = {}) {
    const common = { description: 'Work.', parameters: ['token'], workingDir: this.folder, timeoutSeconds: 600 };
    const declared = Object.entries(tools).map(([name, tool]) => ({ name, ...common, ...tool }));
    const spec = { stateDir: this.file('state'), promoteAfterSeconds: 0, ...settings, tools: declared };
    writeFileSync(this.file('next'), JSON.stringify({ spec }));
    renameSync(this.file('next'), this.file('sysgate.yaml'));
  }

  /** Every call in its history, newest first. */
  history() {
    const calls = [];
    for (let after = []; after; ) {
      const args = [...this.nodeArgs, 'history', '--json', '--limit', '1000', ...after];
      const options = { env: { HOME: this.folder }, maxBuffer: 2 ** 26 };
      const page = JSON.parse(
        execFileSync(process.execPath, [...args, '--config', this.file('sysgate.yaml')], options),
      );
      calls.push(...page.calls);
      after = page.next && ['--after', page.next];
    }
    return calls;
  }

  #start(...args) {
    const command = [process.execPath, ...this.nodeArgs, '--config', this.file('sysgate.yaml'), ...args];
    const child = spawn('setpriv', ['--pdeathsig', 'TERM', 'prlimit', `--locks=${MARK}`, ...command], {
      env: { PATH: process.env.PATH, HOME: this.folder, TMPDIR: this.folder },
    });
    const exited = once(child, 'exit');
    function stop(signal = 'SIGTERM') {
      child.kill(signal);
      return exited;
    }
    return { child, pid: child.pid, stop };
  }

  serveStdio() {
    const gateway = this.#start('--transport', 'stdio');
    gateway.child.stderr.resume();
    return gateway;
  }

  serveHttp() {
    const gateway = this.#start('--listen-addr', '127.0.0.1:0');
    let log = '';
    return new Promise((resolve, reject) => {
      gateway.child.on('close', () => reject(new Error(`The gateway did not start:\n${log}`)));
      createInterface({ input: gateway.child.stderr }).on('line', (line) => {
        log = `${log}${line}\n`.slice(-2000);
        if (line.includes('"Listening"')) resolve({ ...gateway, port: new URL(JSON.parse(line).url).port });
      });
    });
  }
}
