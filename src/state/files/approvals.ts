import { becomes } from '../../support/waiting.ts';
import { watchUntil } from '../changes.ts';
import type { ApprovalAnswer, ApprovalQuestion, ApprovalStore, WaitingApproval } from '../stores.ts';
import { oldestFirst } from '../task.ts';
import { answeredAlready, notTaken } from '../wording.ts';
import { RequestFile } from './request-file.ts';
import type { FileTaskStore } from './tasks.ts';

const TAKE_WITHIN_MS = 5000;

/** Each question is a file in its task's folder, so whoever can write there can answer it. */
export class FileApprovalStore implements ApprovalStore {
  readonly #open = new Map<string, { file: RequestFile; text: string }>();

  constructor(private readonly tasks: FileTaskStore) {}

  async open({ id, ...request }: ApprovalQuestion): Promise<void> {
    this.#open.set(id, { file: RequestFile.create(this.tasks.folders.ofTask(id), request), text: request.text });
  }

  async wait(id: string, signal: AbortSignal): Promise<ApprovalAnswer | undefined> {
    const opened = this.#open.get(id);
    if (!opened) return undefined;
    const { file, text } = opened;
    const takeAnswer = async (): Promise<{ answer?: ApprovalAnswer } | undefined> => {
      const verdict = (['denied', 'approved'] as const).find((stage) => file.isAt(stage));
      if (!verdict) return undefined;
      // A yes to other words than ours is no yes.
      if (file.read(verdict)?.text !== text) return file.isAt(verdict) ? {} : undefined;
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
    const waiting = pending.flatMap(({ id, tool, caller, createdAt }) => {
      const request = RequestFile.waitingIn(this.tasks.folders.ofTask(id))?.read('waiting');
      return request ? [{ id, tool, caller, createdAt, ...request }] : [];
    });
    return waiting.sort(oldestFirst);
  }

  /** An answer that the gateway does not take is taken back. */
  async answer({ id, text }: Pick<ApprovalQuestion, 'id' | 'text'>, answer: ApprovalAnswer): Promise<void> {
    const isPending = (await this.tasks.get(id))?.status === 'pending';
    const file = isPending ? RequestFile.waitingIn(this.tasks.folders.ofTask(id)) : undefined;
    if (!file || file.read('waiting')?.text !== text || !file.answer(answer)) throw answeredAlready(id);
    await becomes(async () => !file.isAt(answer.verdict), TAKE_WITHIN_MS);
    if (file.move(answer.verdict, 'waiting')) throw notTaken();
    if (!file.isAt('taken')) throw answeredAlready(id);
  }
}
