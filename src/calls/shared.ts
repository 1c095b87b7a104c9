// What gateways that serve as one must agree on, besides their stores. A gateway that is alone keeps it in memory.
import { randomBytes, randomUUID } from 'node:crypto';
import { RateLimit } from '../support/rate-limit.ts';

const MAX_UNSPENT_TICKETS = 10_000;

/** For state that a client carries from one request to the next, and may use once. */
export interface Tickets {
  /** What that state is signed with. */
  key(): Promise<Uint8Array>;
  /** Gives a new ticket, which need not be kept for longer than `seconds`. */
  issue(seconds: number): Promise<string>;
  /** True the first time for each ticket. */
  spend(ticket: string): Promise<boolean>;
}

export interface Shared {
  readonly tickets: Tickets;
  /** `limits.callsPerMinute` for each key. Takes one turn and gives 0, or gives the seconds until there is one. */
  readonly allowances: { take(key: string): number | Promise<number> };
  /** False while what needs the stores is refused. */
  readonly isReady: boolean;
}

function ticketsInMemory(): Tickets {
  const key = randomBytes(32);
  // The unspent tickets are stored, not the spent ones. Dropping one can then refuse an answer, but never allow a
  // replay.
  const unspent = new Set<string>();
  return {
    key: async () => key,
    async issue() {
      const ticket = randomUUID();
      unspent.add(ticket);
      const [oldest = ticket] = unspent;
      if (unspent.size > MAX_UNSPENT_TICKETS) unspent.delete(oldest);
      return ticket;
    },
    spend: async (ticket) => unspent.delete(ticket),
  };
}

export const sharedWithNobody = (callsPerMinute: number): Shared => ({
  tickets: ticketsInMemory(),
  allowances: new RateLimit(callsPerMinute),
  isReady: true,
});
