import { becomes } from '../../support/waiting.ts';
import {
  type ApprovalAnswer,
  type ApprovalStore,
  answeredAlready,
  isSameRequest,
  notTaken,
  type WaitingApproval,
} from '../approvals.ts';
import { oldestFirst } from '../task.ts';
import { watchUntil } from '../watching.ts';
import { RequestFile } from './request-file.ts';
import type { FileTaskStore } from './tasks.ts';

const TAKE_WITHIN_MS = 5000;

/** Each request is a file in its task's folder, so whoever can write there can answer it. */
export class FileApprovalStore implements ApprovalStore {
  readonly sharedThrough = 'folder';
  readonly #open = new Map<string, { file: RequestFile; waiting: WaitingApproval }>();

  constructor(private readonly tasks: FileTaskStore) {}

  async open(waiting: WaitingApproval): Promise<void> {
    this.#open.set(waiting.id, { file: RequestFile.create(this.tasks.folders.ofTask(waiting.id), waiting), waiting });
  }

  async wait(id: string, signal: AbortSignal): Promise<ApprovalAnswer | undefined> {
    const opened = this.#open.get(id);
    if (!opened) return undefined;
    const { file, waiting } = opened;
    const takeAnswer = async (): Promise<{ answer?: ApprovalAnswer } | undefined> => {
      const verdict = (['denied', 'approved'] as const).find((stage) => file.isAt(stage));
      if (!verdict) return undefined;
      // A yes to another request than ours is no yes.
      if (!isSameRequest(waiting, file.read(verdict))) return file.isAt(verdict) ? {} : undefined;
      const answer = { verdict, ...file.note() };
      return file.move(verdict, 'taken') ? { answer } : undefined;
    };
    try {
      return (await watchUntil(this.tasks, id, signal, takeAnswer))?.answer;
    } finally {
      this.#open.delete(id);
      file.withdraw();
    }
  }

  async list(): Promise<WaitingApproval[]> {
    const pending = (await this.tasks.list()).filter(({ status }) => status === 'pending');
    const waiting = pending.flatMap(({ id }) => {
      const request = RequestFile.waitingIn(this.tasks.folders.ofTask(id))?.read('waiting');
      return request?.id === id ? [request] : [];
    });
    return waiting.sort(oldestFirst);
  }

  /** An answer that the gateway does not take is taken back. */
  async answer(shown: WaitingApproval, answer: ApprovalAnswer): Promise<void> {
    const { id } = shown;
    const isPending = (await this.tasks.get(id))?.status === 'pending';
    const file = isPending ? RequestFile.waitingIn(this.tasks.folders.ofTask(id)) : undefined;
    if (!file || !isSameRequest(shown, file.read('waiting')) || !file.answer(answer)) throw answeredAlready(id);
    await becomes(async () => !file.isAt(answer.verdict), TAKE_WITHIN_MS);
    if (file.move(answer.verdict, 'waiting')) throw notTaken();
    if (!file.isAt('taken')) throw answeredAlready(id);
  }
}
