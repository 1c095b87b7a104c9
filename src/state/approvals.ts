import { type ApprovalRequest, isRequest } from '../catalog/approval-request.ts';
import { digestOf } from '../support/digest.ts';
import { UserError } from '../support/errors.ts';

/** The channels whose answer comes later, from outside the call. */
export type WaitingChannel = 'web' | 'cli';

/** A request that waits for a person. All of it is fixed when it is put, whatever is reloaded meanwhile. */
export interface WaitingApproval {
  /** Of the call, and of its pending task. */
  readonly id: string;
  readonly request: ApprovalRequest;
  /** The channels that may answer. */
  readonly via: readonly WaitingChannel[];
  /** The caller may not be the one who answers. */
  readonly secondPerson: boolean;
  /** In milliseconds since 1970. */
  readonly createdAt: number;
  /** For showing the time left. The gateway that waits has the deadline. */
  readonly expiresAt: number;
}

export interface ApprovalAnswer {
  readonly verdict: 'approved' | 'denied';
  readonly approver?: string;
  readonly channel?: string;
  readonly reason?: string;
}

export interface ApprovalStore {
  /** The clock of its requests' times, where that is not this machine's. */
  now?(): number;
  /** Who else can answer here: nobody, whoever can write to the state folder, or whoever can use the database. */
  readonly sharedThrough: 'nothing' | 'folder' | 'database';
  /** Puts a request, which can be answered once this resolves. Its task must be pending, and this gateway's. */
  open(waiting: WaitingApproval): Promise<void>;
  /** Resolves with the answer to an open request, or with nothing when `signal` aborts. Either closes the request. */
  wait(id: string, signal: AbortSignal): Promise<ApprovalAnswer | undefined>;
  /** The requests that can be answered now, oldest first. */
  list(): Promise<WaitingApproval[]>;
  /**
   * Answers the request that the person was shown, and resolves if and only if `wait` gives this answer. Of two
   * answers one counts, and the other rejects with a UserError.
   */
  answer(shown: WaitingApproval, answer: ApprovalAnswer): Promise<void>;
}

/** An answer counts only for the very request that was put. */
export const isSameRequest = (a: WaitingApproval, b: WaitingApproval | undefined): boolean =>
  b !== undefined && digestOf(a) === digestOf(b);

export function isWaitingApproval(data: unknown): data is WaitingApproval {
  const { id, request, via, secondPerson, createdAt, expiresAt } = Object(data);
  const hasTerms = Array.isArray(via) && typeof secondPerson === 'boolean';
  return typeof id === 'string' && isRequest(request) && hasTerms && [createdAt, expiresAt].every(Number.isFinite);
}

export const notTaken = (): UserError =>
  new UserError('The answer had no effect: the gateway did not take it. Check that the gateway is running.');

export const answeredAlready = (id: string): UserError =>
  new UserError(`The answer had no effect: task ${id} was answered, cancelled or timed out in the meantime.`);
