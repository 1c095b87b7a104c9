import { shown } from '../catalog/arguments.ts';
import { bareId, type Task } from '../catalog/task.ts';
import { type Answer, RequestFile, type WrittenRequest } from '../state/files/approvals.ts';
import type { FileStore } from '../state/files/tasks.ts';
import { NotFoundError, UserError } from '../support/errors.ts';
import { becomes } from '../support/waiting.ts';
import { readTask } from './read-task.ts';

const TAKE_WITHIN_MS = 5000;

export interface WaitingCall extends WrittenRequest {
  readonly task: Task;
  readonly file: RequestFile;
}

function waitingCall(store: FileStore, task: Task | undefined): WaitingCall | undefined {
  if (task?.status !== 'pending') return undefined;
  const file = RequestFile.waitingIn(store.folderOf(task.id));
  const request = file?.read('waiting');
  return file && request && Date.now() < request.expiresAt ? { ...request, task, file } : undefined;
}

/** The calls that a person can answer now, oldest first. */
export function waitingCalls(store: FileStore): WaitingCall[] {
  return store
    .ids()
    .flatMap((id) => waitingCall(store, readTask(store, id)) ?? [])
    .sort((a, b) => a.task.createdAt - b.task.createdAt);
}

/** Takes an ID or a task's URI. */
export function findWaitingCall(store: FileStore, id: string): WaitingCall {
  const task = readTask(store, bareId(id));
  if (!task) throw new NotFoundError(`There is no task ${shown(id)}.`);
  const call = waitingCall(store, task);
  if (call) return call;
  throw new UserError(`Task ${task.id} is not waiting for an answer (status: ${task.status}). Nothing was changed.`);
}

/** Resolves only if the gateway has taken the answer. One that it does not take is taken back. */
export async function answerCall({ task, file, text }: WaitingCall, answer: Answer): Promise<void> {
  const tooLate = new UserError(
    `The answer had no effect: task ${task.id} was answered, cancelled or timed out in the meantime.`,
  );
  if (file.read('waiting')?.text !== text || !file.move('waiting', answer)) throw tooLate;
  await becomes(async () => !file.isAt(answer), TAKE_WITHIN_MS);
  if (file.move(answer, 'waiting')) {
    throw new UserError('The answer had no effect: the gateway did not take it. Check that the gateway is running.');
  }
  if (!file.isAt('taken')) throw tooLate;
}
