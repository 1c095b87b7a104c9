const MINUTE_MS = 60_000;

/** Allows each key a minute's worth at once, and then an even rate. 0 allows everything. */
export class RateLimit {
  /** When each key's allowance is whole again, least recently used first. */
  readonly #wholeAt = new Map<string, number>();

  constructor(readonly perMinute: number) {}

  /** Takes one turn and gives 0, or gives the seconds until there is one. */
  take(key: string, now = performance.now()): number {
    if (this.perMinute === 0) return 0;
    for (const [other, wholeAt] of this.#wholeAt) {
      if (wholeAt > now) break;
      this.#wholeAt.delete(other);
    }
    const owed = Math.max(0, (this.#wholeAt.get(key) ?? now) - now) + MINUTE_MS / this.perMinute;
    // The margin absorbs rounding, so that exactly a minute's worth fits.
    if (owed > MINUTE_MS + 0.001) return Math.ceil((owed - MINUTE_MS) / 1000);
    this.#wholeAt.delete(key);
    this.#wholeAt.set(key, now + owed);
    return 0;
  }
}
