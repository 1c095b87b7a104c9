import { randomUUID } from 'node:crypto';
import { readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { Limits } from '../../config/limits.ts';
import { ownIdentity } from '../../process/identity.ts';
import { codeOf, messageOf, UserError } from '../../support/errors.ts';
import type { Log } from '../../support/log.ts';
import { inTime } from '../../support/waiting.ts';
import { createStateFolder } from '../files/folder.ts';
import { FileStores } from '../files/index.ts';
import type { OutputLimits, Stores } from '../stores.ts';
import { isActive } from '../task.ts';
import { PostgresAllowances } from './allowances.ts';
import { PostgresApprovalStore } from './approvals.ts';
import { Database } from './database.ts';
import { DatabaseDown } from './errors.ts';
import { PostgresHistory } from './history.ts';
import { PostgresOutputStore } from './output.ts';
import type { Replica } from './presence.ts';
import { type Retention, sharedRetention } from './retention.ts';
import { PostgresSessions } from './sessions.ts';
import { PostgresTaskStore } from './tasks.ts';
import { PostgresTickets } from './tickets.ts';

const SEND_MS = 200;
const PRUNE_MS = 10 * 60 * 1000;
const LEAVE_MS = 3000;

interface PostgresOptions {
  readonly url: string;
  readonly graceSeconds: number;
  /** 0 keeps it for ever. */
  readonly historyDays: number;
  readonly stateDir: string;
  readonly limits: OutputLimits & Pick<Limits, 'callsPerMinute'>;
  readonly log?: Log;
}

/** Makes the folder, and gives its ID. A link holds that, since it is made whole or not at all. */
function prepareFolder(folder: string): string {
  try {
    createStateFolder(folder);
    symlinkSync(randomUUID(), join(folder, 'id'));
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') {
      throw new UserError(
        `A replica needs a state folder (${messageOf(error)}). Set stateDir to one that it can write.`,
      );
    }
  }
  return readlinkSync(join(folder, 'id'));
}

/** All that one replica shares with the others. */
export class PostgresStores implements Stores {
  /** What is on its way to the database. It lies apart from the file store's records, which stay as they are. */
  readonly local: FileStores;
  readonly tasks: PostgresTaskStore;
  readonly output: PostgresOutputStore;
  readonly approvals: PostgresApprovalStore;
  readonly history: PostgresHistory;
  readonly sessions: PostgresSessions;
  readonly tickets: PostgresTickets;
  readonly allowances: PostgresAllowances;
  readonly #database: Database;
  readonly #self: Replica;
  #timer: NodeJS.Timeout | undefined;
  #pruneAt = 0;
  #lastFault = '';
  #isClosed = false;

  constructor(private readonly options: PostgresOptions) {
    const folder = join(options.stateDir, 'replica');
    const self = { id: randomUUID(), folder: prepareFolder(folder), process: ownIdentity() };
    const database = new Database({ ...options, member: self });
    this.#self = self;
    this.#database = database;
    this.local = new FileStores(folder, options.limits);
    this.history = new PostgresHistory(database, join(folder, 'outbox'), self.id);
    this.output = new PostgresOutputStore(database, self, this.local, this.sharedLimits);
    const flushHistory = () => this.history.flush();
    this.tasks = new PostgresTaskStore({
      ...{ database, self, flushHistory },
      kept: this.local.tasks,
      output: this.output,
      cancelsFolder: join(folder, 'cancels'),
    });
    this.approvals = new PostgresApprovalStore(database);
    this.sessions = new PostgresSessions(database.query);
    this.tickets = new PostgresTickets(database.query);
    this.allowances = new PostgresAllowances(database.query, options.limits.callsPerMinute);
  }

  get isReady(): boolean {
    return this.#database.presence.whyDown === undefined;
  }

  async open(): Promise<void> {
    await this.#database.presence.open();
    void this.#tend();
  }

  async close(): Promise<void> {
    if (this.#isClosed) return;
    this.#isClosed = true;
    clearTimeout(this.#timer);
    // What cannot be sent now stays in the folder for the next start.
    const left = this.#send().then(() =>
      this.#database.query('delete from sysgate_replicas where id = $1', [this.#self.id]),
    );
    await inTime(LEAVE_MS, left).catch(() => {});
    await this.#database.close();
    await this.local.close();
  }

  readonly sharedLimits = (): Promise<Retention> => {
    const { limits, historyDays } = this.options;
    return sharedRetention(this.#database.query, this.#self.folder, { ...limits, historyDays });
  };

  /** The task registry prunes tasks and their output. This is for the rest. */
  async prune(): Promise<void> {
    const { historyDays } = await this.sharedLimits();
    if (historyDays > 0) await this.history.prune(historyDays);
    for (const part of [this.sessions, this.tickets, this.allowances]) await part.prune();
    for (const kept of await this.local.tasks.list()) {
      if (!isActive(kept) && !(await this.tasks.get(kept.id))) await this.local.tasks.remove(kept.id);
    }
    await this.local.output.prune();
  }

  async #send(): Promise<void> {
    await this.tasks.sendCancels();
    await this.history.flush();
    await this.output.sendChanged();
  }

  async #tend(): Promise<void> {
    await this.#attempt(() => this.#send());
    if (this.#isClosed) return;
    if (this.isReady && performance.now() >= this.#pruneAt) {
      this.#pruneAt = performance.now() + PRUNE_MS;
      void this.#attempt(() => this.prune());
    }
    this.#timer = setTimeout(() => this.#tend(), SEND_MS).unref();
  }

  /** An outage has been logged already, and any other fault is logged once. */
  async #attempt(step: () => Promise<void>): Promise<void> {
    try {
      await step();
    } catch (error) {
      const cause = messageOf(error);
      if ((error instanceof DatabaseDown && !this.isReady) || cause === this.#lastFault) return;
      this.#lastFault = cause;
      this.options.log?.warn({ cause }, 'Cannot write to the database');
    }
  }
}
