// The process in which one caller's scripts run, so that their variables last and an endless loop can be killed.
import type { Runtime } from 'node:inspector';
import { Session } from 'node:inspector/promises';
import { createRequire } from 'node:module';
import { format, inspect } from 'node:util';
import { setUpWorker } from '../../../process/worker-setup.ts';
import { messageOf } from '../../../support/errors.ts';
import { type Call, scriptGlobals } from './api.ts';
import type { FromWorker, ToWorker } from './protocol.ts';

setUpWorker();

const send = (message: FromWorker) => process.send?.(message);
const nextTurn = () => new Promise(setImmediate);

/** The script under way. */
let run: { room: number; cut: number; error?: string } | undefined;

function print(...values: unknown[]): void {
  if (!run) return;
  const line = Buffer.from(`${format(...values)}\n`);
  if (run.room > 0) send({ kind: 'print', text: line.subarray(0, run.room).toString() });
  run.cut += Math.max(0, line.length - run.room);
  run.room = Math.max(0, run.room - line.length);
}

let lastId = 0;
const replies = new Map<number, (reply: Extract<ToWorker, { kind: 'reply' }>) => void>();
let queue: Promise<unknown> = Promise.resolve();

/**
 * Sends the script's calls to the gateway one at a time and in order, whether or not the script awaits them. Once a
 * call has failed and the script has not handled that, later calls are refused.
 */
const call: Call = <Result>(method: string, args = {}) => {
  const result = queue.then(async () => {
    if (!run || run.error) throw new Error('The script has ended, so the desktop is out of its reach.');
    const id = ++lastId;
    send({ kind: 'call', id, method, args });
    const { value, error } = await new Promise<{ value?: unknown; error?: string }>((resolve) =>
      replies.set(id, resolve),
    );
    replies.delete(id);
    if (error !== undefined) throw new Error(error);
    return value as Result;
  });
  // After a failure, wait one turn of the event loop, so that Node can first report it if it is unhandled.
  queue = result.then(undefined, nextTurn);
  return result.then();
};

const session = new Session();
session.connect();
const HAND_BACK = 'function () { globalThis.__sysgate = this; }';

/** The inspector returns only a description of a value. This fetches the value itself. */
async function realValue(remote: {
  objectId?: string;
  value?: unknown;
  unserializableValue?: string;
}): Promise<unknown> {
  if (!remote.objectId) return remote.unserializableValue ?? remote.value;
  await session.post('Runtime.callFunctionOn', { objectId: remote.objectId, functionDeclaration: HAND_BACK });
  return Reflect.get(globalThis, '__sysgate');
}

function fail(error: unknown): void {
  if (run) run.error ??= error instanceof Error ? `${error.name}: ${error.message}` : inspect(error);
}

async function execute(code: string, maxOutputBytes: number): Promise<void> {
  run = { room: maxOutputBytes, cut: 0 };
  try {
    // V8's console mode allows await at the top level, and lets a later script declare a name again.
    const request = { expression: code, replMode: true, awaitPromise: true, objectGroup: 'script' };
    const { result, exceptionDetails } = await session.post(
      'Runtime.evaluate',
      request as Runtime.EvaluateParameterType,
    );
    const value = await realValue(exceptionDetails?.exception ?? result);
    if (exceptionDetails) fail(value);
    else if (value !== undefined) print(value);
    await session.post('Runtime.releaseObjectGroup', { objectGroup: 'script' });
  } catch (error) {
    fail(new Error(messageOf(error)));
  }
  for (let last: unknown; last !== queue; await nextTurn()) {
    last = queue;
    await queue;
  }
  if (run.cut > 0) send({ kind: 'print', text: `\n[... ${run.cut} more bytes were printed and cut]` });
  send({ kind: 'done', error: run.error });
  run = undefined;
}

Object.assign(globalThis, scriptGlobals(call), { print, require: createRequire(`${process.cwd()}/`) });
Object.assign(console, { log: print, info: print, warn: print, error: print, debug: print });
console.dir = (value, options) => print(inspect(value, options));
process.on('uncaughtException', fail).on('unhandledRejection', fail);
process.on('message', (message: ToWorker) => {
  if (message.kind === 'run') void execute(message.code, message.maxOutputBytes);
  else replies.get(message.id)?.(message);
});
