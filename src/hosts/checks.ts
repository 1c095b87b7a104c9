import type { CheckedHost, HostState } from '../catalog/host-state.ts';
import type { HostConfig } from '../config/types.ts';
import { inTime } from '../support/waiting.ts';
import { REFUSED, TURNED_AWAY } from './ssh/unreachable.ts';

const QUICK_ANSWER_MS = 1000;
const CURRENT_MS = 60_000;

/** A host counts refused logins against this machine, so those are repeated only when a person asks. */
function isDue({ state, checkedAt = 0 }: CheckedHost): boolean {
  return Date.now() - checkedAt > CURRENT_MS && state !== REFUSED && state !== TURNED_AWAY;
}

/** Checks of hosts for people who watch them. Each host answers in its own time, and all who ask share one login. */
export class HostChecks {
  readonly #answers = new Map<HostConfig, CheckedHost>();
  readonly #underWay = new Map<HostConfig, Promise<unknown>>();

  constructor(private readonly check: (host: HostConfig) => Promise<HostState>) {}

  /** Forgets earlier answers, checks each host, and gives the answers that come quickly. */
  async afresh(hosts: readonly HostConfig[]): Promise<CheckedHost[]> {
    for (const host of hosts) this.#answers.delete(host);
    await inTime(QUICK_ANSWER_MS, Promise.all(hosts.map((host) => this.#begin(host))));
    return this.latest(hosts);
  }

  /** The answers so far. An old one is checked again, for a later asker. */
  latest(hosts: readonly HostConfig[]): CheckedHost[] {
    return hosts.map((host) => {
      const answer = this.#answers.get(host) ?? { name: host.name, groups: host.groups, state: 'checking' };
      if (isDue(answer)) void this.#begin(host);
      return answer;
    });
  }

  #begin(host: HostConfig): Promise<unknown> {
    const checking =
      this.#underWay.get(host) ??
      this.check(host)
        .then((state) => this.#answers.set(host, { ...state, checkedAt: Date.now() }))
        // The gateway is stopping.
        .catch(() => {})
        .finally(() => this.#underWay.delete(host));
    this.#underWay.set(host, checking);
    return checking;
  }
}
