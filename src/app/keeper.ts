// The program that carries on the commands of one gateway's tasks, so that they need no gateway. It enforces their
// deadlines and output limits, and records their results. It ends once its gateway has let go and no command is left.
import { setFlagsFromString } from 'node:v8';
import { OwnedTask } from '../calls/tasks/owned-task.ts';
import { errorResult } from '../catalog/content.ts';
import type { KeeperSettings, KeptCommand } from '../hosts/local/keeper-link.ts';
import { Capture } from '../output/capture.ts';
import { commandEnd } from '../output/result.ts';
import { keeperSettings, receiveCommands } from '../process/keeper-process.ts';
import { type HandedOver, superviseHandedOver } from '../process/supervise.ts';
import { FileStores } from '../state/files/index.ts';

const { stateDir, limits } = keeperSettings<KeeperSettings>();
const { tasks, output } = new FileStores(stateDir, limits);
const owned = new Map<string, OwnedTask>();

function showInProcessList(): void {
  process.title = `sysgate-tasks: ${owned.size} running`;
}

async function keep(command: HandedOver, { task, format, capture: saved }: KeptCommand): Promise<void> {
  const capture = new Capture(format, () => output.write(task.id, task.caller), saved);
  const stopping = new AbortController();
  const ownedTask = new OwnedTask(tasks, task);
  ownedTask.follow({ latest: () => capture.latest(), stop: () => stopping.abort() });
  owned.set(task.id, ownedTask);
  showInProcessList();
  try {
    const outcome = await superviseHandedOver(command, { signal: stopping.signal, ...capture.sinks });
    await ownedTask.finish(await commandEnd(format, outcome, capture));
  } finally {
    ownedTask.leave();
    owned.delete(task.id);
    showInProcessList();
    await failIfOwn(task.id, 'The process that ran the task failed, so its outcome is not known.');
  }
}

async function failIfOwn(id: string, reason: string): Promise<void> {
  const result = errorResult(reason);
  await tasks.update(id, { status: 'failed', isUnknown: true, result, finishedAt: Date.now() }).catch(() => {});
}

/** A gateway that dies in the middle of a hand-over leaves a record that names this process, and no command. */
function failHalfHandedOver(): void {
  for (const id of tasks.ids()) {
    if (!owned.has(id)) void failIfOwn(id, 'The process that ran the task was killed before the task finished.');
  }
}

for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) {
  process.on(signal, () => {
    for (const task of owned.values())
      task.interrupt(`The task was stopped by ${signal}, as when the machine shuts down.`);
  });
}
// One task's fault must not end the others.
process.on('unhandledRejection', () => {});
process.on('disconnect', () => owned.size > 0 && failHalfHandedOver());
// Keeps its heap small. A flag on the command line would slow its start, as Node's own code cache holds only without.
setFlagsFromString('--semi-space-growth-factor=1');
showInProcessList();
receiveCommands(keep);
