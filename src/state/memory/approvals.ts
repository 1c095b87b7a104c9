import { unlessAborted } from '../../support/waiting.ts';
import type { ApprovalAnswer, ApprovalQuestion, ApprovalStore, TaskStore, WaitingApproval } from '../stores.ts';
import { oldestFirst } from '../task.ts';
import { answeredAlready } from '../wording.ts';

interface Open {
  readonly question: WaitingApproval;
  readonly answered: Promise<ApprovalAnswer>;
  /** Gone once it has been used. */
  give?: (answer: ApprovalAnswer) => void;
}

export class MemoryApprovalStore implements ApprovalStore {
  readonly #open = new Map<string, Open>();

  constructor(private readonly tasks: TaskStore) {}

  async open(question: ApprovalQuestion): Promise<void> {
    const task = await this.tasks.get(question.id);
    if (!task) return;
    const { tool, caller, createdAt } = task;
    let give: Open['give'];
    const answered = new Promise<ApprovalAnswer>((resolve) => {
      give = resolve;
    });
    this.#open.set(question.id, { question: { ...question, tool, caller, createdAt }, answered, give });
  }

  async wait(id: string, signal: AbortSignal): Promise<ApprovalAnswer | undefined> {
    const open = this.#open.get(id);
    const answer = open && (await unlessAborted(open.answered, signal).catch(() => undefined));
    this.#open.delete(id);
    return answer;
  }

  async list(): Promise<WaitingApproval[]> {
    return [...this.#open.values()].flatMap(({ question, give }) => (give ? [question] : [])).sort(oldestFirst);
  }

  async answer({ id, text }: Pick<ApprovalQuestion, 'id' | 'text'>, answer: ApprovalAnswer): Promise<void> {
    const open = this.#open.get(id);
    if (!open?.give || open.question.text !== text) throw answeredAlready(id);
    open.give(answer);
    open.give = undefined;
  }
}
