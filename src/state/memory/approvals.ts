import { unlessAborted } from '../../support/waiting.ts';
import {
  type ApprovalAnswer,
  type ApprovalStore,
  answeredAlready,
  isSameRequest,
  type WaitingApproval,
} from '../approvals.ts';

interface Open {
  readonly waiting: WaitingApproval;
  answer?: ApprovalAnswer;
  onAnswer?: () => void;
}

export class MemoryApprovalStore implements ApprovalStore {
  readonly sharedThrough = 'nothing';
  readonly #open = new Map<string, Open>();

  async open(waiting: WaitingApproval): Promise<void> {
    this.#open.set(waiting.id, { waiting });
  }

  async wait(id: string, signal: AbortSignal): Promise<ApprovalAnswer | undefined> {
    const open = this.#open.get(id);
    if (open && !open.answer) {
      const answered = new Promise<void>((resolve) => {
        open.onAnswer = resolve;
      });
      await unlessAborted(answered, signal).catch(() => {});
    }
    this.#open.delete(id);
    return open?.answer;
  }

  async list(): Promise<WaitingApproval[]> {
    return [...this.#open.values()].filter(({ answer }) => !answer).map(({ waiting }) => waiting);
  }

  async answer(shown: WaitingApproval, answer: ApprovalAnswer): Promise<void> {
    const open = this.#open.get(shown.id);
    if (!open || open.answer || !isSameRequest(shown, open.waiting)) throw answeredAlready(shown.id);
    open.answer = answer;
    open.onAnswer?.();
  }
}
