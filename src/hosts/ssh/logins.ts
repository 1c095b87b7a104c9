// When a login is tried, and tried again. From OpenSSH 9.8 on, each failed login adds 5 s to a penalty on the machine
// that it came from, which then shuts out that machine's good logins too. So failed ones are kept few and far apart.
import { setTimeout as sleep } from 'node:timers/promises';
import { Limiter } from '../../support/limiter.ts';
import { Connection } from './connection.ts';
import type { Target } from './target.ts';
import { DROPPED, REFUSED, TURNED_AWAY, Unreachable } from './unreachable.ts';

/** sshd starts to drop logins when ten are under way. */
const MAX_LOGINS_TO_A_HOST = 4;
const ATTEMPTS = 3;
/** Long enough for the penalty of one failed login to run out. */
const PAUSE_MS = 6000;
/** sshd's longest penalty. */
const MAX_PENALTY_MS = 600_000;

const unbounded = (size: number) => new Limiter(size, Number.POSITIVE_INFINITY, '');

interface Entry {
  /** Logins take turns until one has worked. */
  readonly firstLogin: Limiter;
  readonly logins: Limiter;
  hasWorked: boolean;
  /** It is the answer to each login that was asked for before `until`. */
  fault?: { readonly error: Unreachable; readonly until: number };
}

export class Logins {
  readonly #underWay: Limiter;
  readonly #entries = new Map<string, Entry>();
  /** Shared by a host's entries, which differ only in the user that sudo changes to. */
  readonly #toHost = new Map<string, Limiter>();
  #refusedAt = Number.NEGATIVE_INFINITY;

  constructor(maxConnecting: number) {
    this.#underWay = unbounded(maxConnecting);
  }

  /** For a new config, in which a name may lead elsewhere. */
  forget(): void {
    this.#entries.clear();
  }

  /** Throws an Unreachable if it cannot. */
  async open(target: Target, signal: AbortSignal): Promise<Connection> {
    const entry = this.#entryOf(target);
    const logIn = () => entry.logins.run(signal, () => this.#withRetries(target, entry, signal));
    const first = entry.hasWorked ? undefined : await this.#alone(entry, signal, logIn);
    return first ?? logIn();
  }

  /** Gives nothing if another login has worked meanwhile. Those that waited for one that failed share its fault. */
  #alone(entry: Entry, signal: AbortSignal, logIn: () => Promise<Connection>): Promise<Connection | undefined> {
    const askedAt = performance.now();
    return entry.firstLogin.run(signal, async () => {
      if (entry.fault && askedAt < entry.fault.until) throw entry.fault.error;
      return entry.hasWorked ? undefined : logIn();
    });
  }

  #entryOf({ host, runAs }: Target): Entry {
    const name = `${host.name} ${runAs}`;
    const logins = this.#toHost.get(host.name) ?? unbounded(MAX_LOGINS_TO_A_HOST);
    this.#toHost.set(host.name, logins);
    const entry = this.#entries.get(name) ?? {
      firstLogin: unbounded(1),
      logins,
      hasWorked: false,
    };
    this.#entries.set(name, entry);
    return entry;
  }

  /** No request has been sent, so trying again cannot run anything twice. */
  async #withRetries(target: Target, entry: Entry, signal: AbortSignal): Promise<Connection> {
    for (let attempt = 1; ; attempt++) {
      try {
        const connection = await this.#underWay.run(signal, () => Connection.open(target, signal));
        entry.hasWorked = true;
        return connection;
      } catch (error) {
        if (!(error instanceof Unreachable)) throw error;
        if (attempt === ATTEMPTS || !this.#mayPass(error)) {
          this.#noteFault(entry, error);
          throw error;
        }
        await sleep(attempt * (200 + Math.random() * 400), undefined, { signal });
      }
    }
  }

  /** sshd says the same for a penalty as for too many logins at once. Only refused logins tell them apart. */
  #mayPass({ state }: Unreachable): boolean {
    const mayBePenalty = performance.now() - this.#refusedAt < MAX_PENALTY_MS;
    return state === DROPPED || (state === TURNED_AWAY && !mayBePenalty);
  }

  #noteFault(entry: Entry, error: Unreachable): void {
    const now = performance.now();
    const isRefusal = error.state === REFUSED || error.state === TURNED_AWAY;
    if (error.state === REFUSED) this.#refusedAt = now;
    entry.hasWorked = false;
    entry.fault = { error, until: isRefusal ? now + PAUSE_MS : now };
  }
}
