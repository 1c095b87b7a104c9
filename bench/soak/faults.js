// Loaded into each gateway by --faulty. It plants a fault for every check, to show that the check can fail.
import { spawn } from 'node:child_process';
import { subscribe } from 'node:diagnostics_channel';
import { existsSync, openSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { basename, join } from 'node:path';

const home = process.env.HOME;
const block = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
const leaveProcess = () => spawn('sleep', ['120'], { detached: true, stdio: 'ignore' });

/** `change` sees all text that the gateway sends, to clients and to commands. */
function onWrite(change) {
  const { write } = Socket.prototype;
  Socket.prototype.write = function (data, ...rest) {
    return write.call(this, typeof data === 'string' ? change(data) : data, ...rest);
  };
}

const crossAnswers = (text) => text.replace(/token(\d*)7x/, 'token$18x');

function leak() {
  const hoard = [];
  leaveProcess();
  writeFileSync(join(home, 'litter'), '');
  setInterval(() => openSync('/dev/null'), 1000);
  onWrite((text) => {
    if (text.includes('token')) {
      hoard.push(Buffer.alloc(400_000, 1));
      block(20);
    }
    return crossAnswers(text);
  });
}

/** Gives every recorded task an owner that lives on and never finishes it. */
function spoilTasks() {
  const { pid } = leaveProcess();
  const startTime = readFileSync(`/proc/${pid}/stat`, 'utf8').split(' ')[21];
  const tasks = join(home, 'state/tasks');
  for (const id of existsSync(tasks) ? readdirSync(tasks) : []) {
    const file = join(tasks, id, 'task.json');
    if (!existsSync(file)) continue;
    const record = { ...JSON.parse(readFileSync(file)), status: 'running', owner: `${pid}_${startTime}_unknown` };
    writeFileSync(file, JSON.stringify(record));
  }
}

/** Each gateway loses the history of those before it. */
function loseHistory() {
  leaveProcess().unref();
  rmSync(join(home, 'state/history/calls.jsonl'), { force: true });
}

function stall() {
  let requests = 0;
  subscribe('http.server.request.start', () => block(++requests === 20 ? 6000 : 60));
  onWrite(crossAnswers);
}

/** No host gets to read `word` in a request. `other` is as long. */
function replaceInRequests(word, other) {
  const { write } = Socket.prototype;
  Socket.prototype.write = function (data, ...rest) {
    const at = Buffer.isBuffer(data) ? data.indexOf(word, 'latin1') : -1;
    if (at >= 0) data.write(other, at, 'latin1');
    return write.call(this, data, ...rest);
  };
}

function spoilLinks() {
  leaveProcess();
  onWrite((text) => text.replace('| end', '| and'));
  replaceInRequests('forget_task', 'ignore_task');
}

function spoilServers() {
  leaveProcess();
  onWrite((text) => {
    if (text.includes('token00x')) block(2100);
    const isSpoiltCall = /^\{"method":"tools\/call".*round\d+bad1/.test(text);
    const answered = text.replace('outcome is not known', 'outcome is now known').replace(/(\\"token\d*)7x/, '$18x');
    return isSpoiltCall ? text + text : answered;
  });
}

/** Each gateway tears the first file, and leaves a draft beside it. */
function spoilChanges() {
  loseHistory();
  for (const name of ['0', '.sysgate-draft']) writeFileSync(join(home, 'files', name), 'torn');
}

({
  'changes-here': spoilChanges,
  'changes-on-a-host': () => {},
  HTTP: leak,
  servers: spoilServers,
  links: spoilLinks,
  // The word that asks for a stop becomes empty fields.
  cancels: () => replaceInRequests('cancel', '\xfe'.repeat(6)),
  stdio: leak,
  kills: spoilTasks,
  stops: loseHistory,
  overload: stall,
  greedy: () => onWrite(crossAnswers),
})[basename(home).replace(/-\d+$/, '')]();
