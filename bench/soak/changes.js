// Edits that are hit at a seeded moment, here and on a host. Each file must end wholly old or wholly new, as the history says.
import { execFileSync } from 'node:child_process';
import { chownSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startLink } from '../../test/rigs/link.js';
import { sshdNeeds, startSshd } from '../../test/rigs/sshd.js';
import { OVER_HTTP } from './clients.js';
import { randomFor } from './random.js';
import { check, checkNone } from './report.js';
import { eventually, killOwnProcesses, ownProcesses, procFile, Site } from './rig.js';

const SETTLE_MS = 90_000;
const WRITE_MS = 20_000;
const HOME = '/home/web1';
const BODY = 'a line that makes the file span many blocks\n'.repeat(1000);

const oldText = (index) => `old ${index}\n${BODY}`;
/** One edit in five fails its verify, so that faults also hit a change that is being put back. */
const newWord = (index) => (index % 5 === 4 ? 'bad' : 'new');
const newText = (index) => oldText(index).replace('old', newWord(index));

/** The file's first line stands for what a service has in force. */
const rootAt = (path) => ({
  path,
  check: 'sleep 0.02',
  apply: 'sleep 0.02; head -1 "$SYSGATE_FILE" | dd of="$SYSGATE_FILE.live" conv=notrunc status=none',
  verify: 'grep -qv bad "$SYSGATE_FILE.live"',
  verifySeconds: 1,
});

/** A gateway that is started again whenever a fault has killed it. `folder` is where its files are, seen from here. */
class Target {
  edits = [];

  constructor(site, folder) {
    Object.assign(this, { site, folder });
  }

  async start() {
    this.gateway = await this.site.serveHttp();
    this.client = await OVER_HTTP[2025](this.gateway);
  }

  async kill(withAllItStarted) {
    if (withAllItStarted) killOwnProcesses();
    await this.gateway.stop('SIGKILL');
    this.client.abandon();
    await this.start();
  }

  /** The fault comes somewhere in the time that an edit has been taking. */
  async edit(index, [fault, strike], random) {
    const { uid } = statSync(this.folder);
    for (const [name, text] of Object.entries({ [index]: oldText(index), [`${index}.live`]: `old ${index}\n` })) {
      writeFileSync(join(this.folder, name), text);
      chownSync(join(this.folder, name), uid, uid);
    }
    const args = { file_path: String(index), operation: 'replace', old_text: 'old', replacement: newWord(index) };
    const startedAt = performance.now();
    const call = this.client.start('file_edit', args);
    // A gateway that has just started is slow, so most faults count their time from the write.
    const isWritten = () => !readFileSync(join(this.folder, String(index)), 'utf8').startsWith('old');
    if (strike && random(3) > 0) await eventually(isWritten, WRITE_MS, 2);
    if (strike) await sleep((random(1000) / 1000) * (newWord(index) === 'bad' ? 1500 : this.usualMs));
    await strike?.(call);
    this.edits.push({ index, fault, reply: await call.answer });
    if (!strike) this.usualMs = performance.now() - startedAt;
  }

  /** Waits until the history knows how each change ended, and gives each edit with what became of it. */
  async outcomes() {
    let history = [];
    const isOpen = ({ outcome, change }) => outcome === 'started' || change?.state === 'unknown';
    const isSettled = () => {
      history = this.site.history();
      return !history.some(isOpen);
    };
    await eventually(isSettled, SETTLE_MS, 2000);
    return this.edits.map((edit) => {
      const { index } = edit;
      const text = readFileSync(join(this.folder, String(index)), 'utf8');
      const call = history.find(({ arguments: args }) => args?.file_path === String(index));
      return {
        ...edit,
        file: text === oldText(index) ? 'old' : text === newText(index) ? 'new' : 'torn',
        isInForce: text.startsWith(readFileSync(join(this.folder, `${index}.live`), 'utf8')),
        state: call?.change?.state ?? 'unchanged',
      };
    });
  }

  async run(indexes, faults, seed) {
    await this.start();
    // The first two meet no fault. The second is timed.
    for (const index of [0, 1]) await this.edit(index, ['none']);
    const kinds = Object.entries(faults);
    for (const index of indexes) await this.edit(index, kinds[index % kinds.length], randomFor(seed, 'change', index));
    const outcomes = await this.outcomes();
    const drafts = readdirSync(this.folder).filter((name) => name.startsWith('.sysgate'));
    await this.client.close();
    await this.gateway.stop();
    await eventually(() => ownProcesses().length === 0, SETTLE_MS / 3, 200);
    return { outcomes, litter: [...drafts, ...ownProcesses().map((pid) => procFile(pid, 'cmdline'))] };
  }
}

function here(indexes, { seed, nodeArgs }) {
  const site = new Site('changes-here', nodeArgs);
  const target = new Target(site, site.file('files'));
  mkdirSync(target.folder);
  site.configure({}, { auth: 'none', builtins: { files: { roots: [rootAt(target.folder)] } } });
  const faults = {
    'killed gateway': () => target.kill(false),
    // As systemd ends a worker that has died: with every process that it started, the guard too.
    'killed with its guard': () => target.kill(true),
    cancel: ({ cancel }) => cancel(),
  };
  return target.run(indexes, faults, seed);
}

async function onHost(indexes, { seed, nodeArgs }) {
  const sshd = await startSshd({ users: { web1: '/bin/sh' } });
  const link = await startLink(sshd.port);
  const { uid } = statSync(sshd.path(HOME));
  const mount = ['mount', '-t', 'tmpfs', '-o', `size=32m,mode=700,uid=${uid},gid=${uid}`, 'tmpfs', HOME];
  execFileSync('nsenter', [`--target=${sshd.pid}`, '--mount', ...mount]);
  const site = new Site('changes-on-a-host', nodeArgs);
  const target = new Target(site, sshd.path(`${HOME}/files`));
  mkdirSync(target.folder);
  chownSync(target.folder, uid, uid);
  const ssh = { configFile: sshd.sshConfig({}, { Port: link.port }), silenceSeconds: 6, connectTimeoutSeconds: 5 };
  const files = { hosts: ['web1'], roots: [rootAt(`${HOME}/files`)] };
  site.configure({}, { auth: 'none', ssh, hosts: { web1: {} }, builtins: { files } });

  const filler = Buffer.alloc(32 * 2 ** 20);
  async function fillDisk({ answer }) {
    try {
      writeFileSync(sshd.path(`${HOME}/filler`), filler);
    } catch {
      // It is full.
    }
    await answer;
    rmSync(sshd.path(`${HOME}/filler`));
  }
  const faults = {
    'dropped link': link.drop,
    'full disk': fillDisk,
    'killed gateway': () => target.kill(false),
    cancel: ({ cancel }) => cancel(),
  };
  const result = await target.run(indexes, faults, seed);
  await link.stop();
  await sshd.stop();
  return result;
}

export async function changes(count, options) {
  if (!Object.values(sshdNeeds).every(Boolean)) return check('changes', 'it has root and OpenSSH', 'no', false);
  const indexes = Array.from({ length: Math.ceil(count / 2) }, (_, at) => at + 2);
  const runs = [await here(indexes, options), await onHost(indexes, options)];
  const outcomes = runs.flatMap((run) => run.outcomes);

  const tally = {};
  for (const { state } of outcomes.filter(({ fault }) => fault !== 'none')) tally[state] = (tally[state] ?? 0) + 1;
  const states = Object.entries(tally).map(([state, number]) => `${number} ${state}`);
  const broken = outcomes.filter(({ file, isInForce }) => file === 'torn' || !isInForce);
  checkNone(
    'changes',
    'each file is wholly old or wholly new, and in force',
    broken,
    `of ${2 * indexes.length} that were hit`,
  );
  const FILE_IN = { made: 'new', putBack: 'old', unchanged: 'old' };
  const isTrue = ({ state, file, reply }) =>
    FILE_IN[state] === file && (state === 'made' || !reply.startsWith('Edited'));
  const untrue = outcomes.filter((outcome) => !isTrue(outcome));
  checkNone('changes', 'the history says which', untrue, `among ${states.join(', ')}`);
  checkNone(
    'changes',
    'no draft and no process left',
    runs.flatMap(({ litter }) => litter),
  );
}
