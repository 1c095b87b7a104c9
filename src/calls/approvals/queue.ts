// Where a person answers a waiting call. The console, the JSON API and the command line all go through here, so the
// rules on who may answer are the same for each.

import type { ApprovalRequest } from '../../catalog/approval-request.ts';
import { shown } from '../../catalog/arguments.ts';
import type { ApprovalAnswer, ApprovalStore, WaitingApproval, WaitingChannel } from '../../state/approvals.ts';
import type { ApprovalRecord } from '../../state/task.ts';
import { bareId, oldestFirst } from '../../state/task.ts';
import { timeText } from '../../support/clock-text.ts';
import { NotFoundError, UserError } from '../../support/errors.ts';
import { wordRequest } from './wording.ts';

export const MAX_REASON_LENGTH = 1000;

/** Someone who wants to answer. */
export interface Approver {
  readonly name: string;
  /** The account that they act as, as under sudo. */
  readonly actingAs?: string;
  readonly channel: WaitingChannel;
}

/** A waiting call, as the API and `--json` give it. */
export interface ShownApproval {
  readonly id: string;
  readonly tool: string;
  readonly caller: string;
  /** `details` in words. */
  readonly request: string;
  readonly details: ApprovalRequest;
  readonly expiresAt: string;
  readonly secondsLeft: number;
  /** Why the one who looks at it cannot answer it. */
  readonly obstacle?: string;
}

/** A token named after its owner must not count as someone else, so neither the method nor the case matters. */
const personIn = (name: string) => name.replace(/^(token|jwt|proxy):/, '').toLowerCase();

function obstacleFor({ via, secondPerson, request }: WaitingApproval, { name, actingAs = name, channel }: Approver) {
  if (secondPerson && [name, actingAs].some((own) => personIn(own) === personIn(request.caller))) {
    return 'This call needs a second person: whoever made it cannot answer for it.';
  }
  if (via.includes(channel)) return undefined;
  const where = channel === 'web' ? "on the server's command line" : 'in the console, or with --server';
  return `This call can be answered only ${where}, because "${channel}" is not among its approvals.via.`;
}

export const shownTo = (approver: Approver, call: WaitingApproval, now: number): ShownApproval => ({
  id: call.id,
  tool: call.request.tool,
  caller: call.request.caller,
  request: wordRequest(call.request),
  details: call.request,
  expiresAt: new Date(call.expiresAt).toJSON(),
  secondsLeft: Math.max(0, Math.ceil((call.expiresAt - now) / 1000)),
  obstacle: obstacleFor(call, approver),
});

/** The calls that wait for an answer, in any of these stores. */
export class ApprovalQueue {
  /** While `whyNotNow` gives a reason, a call can be denied but not approved, and goes on waiting. */
  constructor(
    private readonly stores: () => readonly ApprovalStore[],
    private readonly whyNotNow?: () => string | undefined,
  ) {}

  /** By the clock that the requests' times are from. */
  now(): number {
    return this.stores()[0]?.now?.() ?? Date.now();
  }

  /** Oldest first. */
  async list(): Promise<WaitingApproval[]> {
    const lists = await Promise.all(this.stores().map((store) => store.list()));
    return lists.flat().sort(oldestFirst);
  }

  /** Takes an ID or a task's URI. */
  async find(id: string): Promise<WaitingApproval | undefined> {
    return (await this.list()).find((call) => call.id === bareId(id));
  }

  /** Resolves once the gateway has taken the answer. `call` is as the person saw it. */
  async answer(call: WaitingApproval, approver: Approver, verdict: ApprovalAnswer['verdict'], typedReason = '') {
    const reason = typedReason.trim() || undefined;
    if (reason && reason.length > MAX_REASON_LENGTH) {
      throw new UserError(`The reason has ${reason.length} characters. Shorten it to ${MAX_REASON_LENGTH}.`);
    }
    const obstacle = obstacleFor(call, approver) ?? (verdict === 'approved' && this.whyNotNow?.());
    if (obstacle) throw new UserError(obstacle);
    for (const store of this.stores()) {
      if (!(await store.list()).some(({ id }) => id === call.id)) continue;
      return store.answer(call, { verdict, approver: approver.name, channel: approver.channel, reason });
    }
    throw new UserError(`Call ${call.id} no longer waits for an answer. Nothing was changed.`);
  }
}

export const notWaiting = (id: string): NotFoundError =>
  new NotFoundError(
    `No call ${shown(id)} waits for you. It may have been answered or withdrawn, or have run out of time.`,
  );

function whatBecameOf({ verdict, approver }: ApprovalRecord): string {
  if (verdict === 'timeout') return 'its time ran out';
  if (verdict === 'approved' || verdict === 'denied') return `it was ${verdict}${approver ? ` by ${approver}` : ''}`;
  return verdict === 'cancelled' ? 'it was withdrawn' : 'nobody could be asked';
}

export function noLongerWaiting(id: string, approval: ApprovalRecord): NotFoundError {
  const when = approval.time ? ` at ${timeText(new Date(approval.time))}` : '';
  return new NotFoundError(`Call ${bareId(id)} no longer waits: ${whatBecameOf(approval)}${when}.`);
}
