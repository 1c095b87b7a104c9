import { randomUUID } from 'node:crypto';
import { digestOf } from '../../support/digest.ts';
import { UserError } from '../../support/errors.ts';
import {
  type ApprovalAnswer,
  type ApprovalStore,
  answeredAlready,
  isWaitingApproval,
  notTaken,
  type WaitingApproval,
} from '../approvals.ts';
import { oldestFirst } from '../task.ts';
import { watchUntil } from '../watching.ts';
import type { Database } from './database.ts';
import { DatabaseDown } from './errors.ts';

const TAKE_WITHIN_MS = 5000;

/** After an outage the watchers are told to look again, so one look that fails is no loss. */
const unlessDown = (error: unknown): undefined => {
  if (!(error instanceof DatabaseDown)) throw error;
};

/** A question is `waiting`, then `answered` by a person, then `taken` by the gateway that put it. */
export class PostgresApprovalStore implements ApprovalStore {
  readonly sharedThrough = 'database';

  constructor(private readonly database: Database) {}

  now(): number {
    return this.database.presence.now();
  }

  async open(waiting: WaitingApproval): Promise<void> {
    await this.database.query(
      `insert into sysgate_questions (id, question, text_digest) values ($1, $2, $3)
      on conflict (id) do update set question = $2, text_digest = $3, stage = 'waiting', answer = null, answer_id = null`,
      [waiting.id, JSON.stringify(waiting), digestOf(waiting)],
    );
  }

  async wait(id: string, signal: AbortSignal): Promise<ApprovalAnswer | undefined> {
    const { query, presence } = this.database;
    const take = async (): Promise<ApprovalAnswer | undefined> => {
      const [row] = await query<{ answer: string }>(
        "update sysgate_questions set stage = 'taken' where id = $1 and stage <> 'waiting' returning answer",
        [id],
      );
      return row && JSON.parse(row.answer);
    };
    const answer = await watchUntil(presence, id, signal, () => take().catch(unlessDown));
    // If this fails, the task's end closes the question.
    if (!answer) await query('delete from sysgate_questions where id = $1', [id]).catch(unlessDown);
    return answer;
  }

  async list(): Promise<WaitingApproval[]> {
    const rows = await this.database.query<{ question: string }>(
      `select question from sysgate_questions join sysgate_tasks using (id)
      where stage = 'waiting' and is_active and owner is not null`,
    );
    const waiting = rows.map(({ question }): unknown => JSON.parse(question)).filter(isWaitingApproval);
    return waiting.sort(oldestFirst);
  }

  /** An answer that the gateway does not take is taken back. */
  async answer(shown: WaitingApproval, answer: ApprovalAnswer): Promise<void> {
    const { id } = shown;
    const { query, presence } = this.database;
    presence.requireConnection();
    const answerId = randomUUID();
    const stageOfOwn = async () => {
      const [row] = await query<{ stage: string }>('select stage from sysgate_questions where answer_id = $1', [
        answerId,
      ]);
      return row?.stage ?? 'absent';
    };
    const settled = async () => {
      const stage = await stageOfOwn().catch(unlessDown);
      return stage === 'answered' ? undefined : stage;
    };
    try {
      await query(
        `update sysgate_questions set stage = 'answered', answer = $3, answer_id = $4
        where id = $1 and text_digest = $2 and stage = 'waiting'`,
        [id, digestOf(shown), JSON.stringify(answer), answerId],
      );
      const stage = await watchUntil(presence, id, AbortSignal.timeout(TAKE_WITHIN_MS), settled);
      if (!stage && (await this.#takeBack(answerId))) throw notTaken();
      if ((stage ?? (await stageOfOwn())) !== 'taken') throw answeredAlready(id);
    } catch (error) {
      if (!(error instanceof DatabaseDown)) throw error;
      throw new UserError(
        `The database was lost while the answer was given (${error.reason}), so it may count. Look at task ${id} when it is back.`,
      );
    }
  }

  async #takeBack(answerId: string): Promise<boolean> {
    const rows = await this.database.query(
      `update sysgate_questions set stage = 'waiting', answer = null, answer_id = null
      where answer_id = $1 and stage = 'answered' returning id`,
      [answerId],
    );
    return rows.length > 0;
  }
}
