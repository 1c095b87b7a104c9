/** How many bodies of the largest size one caller may have in memory. */
const BODIES_PER_CALLER = 16;

interface Account {
  bytes: number;
  /** Oldest first. Each tries again, and says whether it fitted. */
  readonly waiting: Set<() => boolean>;
}

/** Bounds the memory that each caller's large requests take. Past that, the rest of a body stays unread in the kernel. */
export class BodyBudget {
  readonly #accounts = new Map<string, Account>();

  constructor(private readonly maxBodyBytes: number) {}

  /** Calls `goOn` once `bytes` fit in the caller's budget. Returns the function that gives them back, or stops waiting. */
  reserve(caller: string, bytes: number, goOn: () => void): () => void {
    const account = this.#accounts.get(caller) ?? { bytes: 0, waiting: new Set() };
    this.#accounts.set(caller, account);
    const tryToFit = () => {
      if (account.bytes + bytes > BODIES_PER_CALLER * this.maxBodyBytes) return false;
      account.waiting.delete(tryToFit);
      account.bytes += bytes;
      goOn();
      return true;
    };
    if (!tryToFit()) account.waiting.add(tryToFit);
    return () => {
      if (!account.waiting.delete(tryToFit)) account.bytes -= bytes;
      for (const next of account.waiting) if (!next()) break;
      if (account.bytes === 0) this.#accounts.delete(caller);
    };
  }
}
