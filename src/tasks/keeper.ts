// The program that carries on one task's command, so that it needs no gateway: it enforces the deadline and the
// output limits, and records the result.
import { json } from 'node:stream/consumers';
import { Capture } from '../execution/capture.ts';
import { commandResult } from '../execution/result.ts';
import type { MovedCommand } from '../execution/run.ts';
import { superviseInherited } from '../process/supervise.ts';
import { keptOutputPath, OutputFile } from '../state/files/output.ts';
import { FileStore } from '../state/files/tasks.ts';
import { OwnedTask } from './owned-task.ts';
import type { KeeperTask } from './task-control.ts';

const { task, inheritance, format, capture: saved } = (await json(process.stdin)) as MovedCommand<KeeperTask>;
const { record, stateDir, maxKeptOutputBytes } = task;
process.title = `sysgate-task ${record.id}`;

const outputPath = keptOutputPath(stateDir, record.id, record.caller);
const capture = new Capture(format, () => new OutputFile(record.id, outputPath, maxKeptOutputBytes), saved);
const stop = new AbortController();
const owned = new OwnedTask(new FileStore(stateDir), record, {
  latestOutput: () => capture.latest(),
  abort: () => stop.abort(),
});
for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) {
  process.on(signal, () => owned.interrupt(`The task was stopped by ${signal}, as when the machine shuts down.`));
}

const outcome = await superviseInherited(inheritance, { signal: stop.signal, ...capture.sinks });
owned.finish(await commandResult(format, outcome, capture), outcome.kind === 'exited' ? outcome.code : undefined);
