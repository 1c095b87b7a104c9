// A start runs much code once. Left alone, Node 20 spends a fifth of the start's processor time on optimizing that code,
// so for that long it is told to wait until a function is far hotter. Later versions lack the flag.

const FOR_A_START = '--interrupt-budget=1000000';
const USUAL = '--interrupt-budget=67584';
/** The timer cannot fire during the start's long stretch of work, so this need only reach into it. */
const START_MS = 100;

export class StartFlags {
  #isStarting = process.versions.node.startsWith('20.');

  constructor(private readonly setFlags: (flags: string) => void) {
    if (!this.#isStarting) return;
    // V8 has sized its heap by now, and a size from NODE_OPTIONS would only void the caches.
    setFlags('--max-old-space-size=0');
    setFlags(FOR_A_START);
    setTimeout(() => {
      this.#isStarting = false;
      setFlags(USUAL);
    }, START_MS).unref();
  }

  /** V8 takes a code cache, ours or one of Node's own, only under the flags that it was written with. */
  aside<Result>(work: () => Result): Result {
    if (!this.#isStarting) return work();
    this.setFlags(USUAL);
    try {
      return work();
    } finally {
      this.setFlags(FOR_A_START);
    }
  }
}
