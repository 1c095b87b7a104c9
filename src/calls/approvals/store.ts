import type { Task } from '../../state/task.ts';

/** The channels whose answer comes later, from outside the call. */
export type WaitingChannel = 'web' | 'cli';

/** Who may answer a question. They are fixed when it is put, whatever is reloaded meanwhile. */
export interface ApprovalTerms {
  readonly via: readonly WaitingChannel[];
  readonly secondPerson: boolean;
}

/** A question for a person. `id` is that of the pending task. */
export interface ApprovalQuestion {
  readonly id: string;
  readonly text: string;
  /** In milliseconds since 1970, for showing the time left. The gateway that waits has the deadline. */
  readonly expiresAt: number;
  /** Absent in a question from an earlier release. Anyone may answer such a question on the command line. */
  readonly terms?: ApprovalTerms;
}

export type WaitingApproval = ApprovalQuestion & Pick<Task, 'tool' | 'caller' | 'createdAt'>;

export interface ApprovalAnswer {
  readonly verdict: 'approved' | 'denied';
  readonly approver?: string;
  readonly channel?: string;
  readonly reason?: string;
}

export interface ApprovalStore {
  /** Puts a question, which can be answered once this resolves. Its task must be pending, and this gateway's. */
  open(question: ApprovalQuestion): Promise<void>;
  /** Resolves with the answer to an open question, or with nothing when `signal` aborts. Either closes the question. */
  wait(id: string, signal: AbortSignal): Promise<ApprovalAnswer | undefined>;
  /** The questions that can be answered now, oldest first. */
  list(): Promise<WaitingApproval[]>;
  /**
   * Answers the question that the person was shown, and resolves only if the waiting gateway took the answer. Of two
   * answers one counts, and the other rejects with a UserError.
   */
  answer(shown: Pick<ApprovalQuestion, 'id' | 'text'>, answer: ApprovalAnswer): Promise<void>;
}
