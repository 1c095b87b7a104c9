/** Counts the requests that await an answer, so that a stop can wait for them. */
export class CallsUnderWay {
  readonly #calls = new Set<object>();
  #onNone: (() => void) | undefined;

  /** Returns the function that marks the call as over. */
  begin(): () => void {
    const call = {};
    this.#calls.add(call);
    return () => {
      this.#calls.delete(call);
      if (this.#calls.size === 0) this.#onNone?.();
    };
  }

  /** Resolves when none is left, or after `milliseconds`. */
  async finished(milliseconds: number): Promise<void> {
    if (this.#calls.size === 0) return;
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      this.#onNone = resolve;
      timer = setTimeout(resolve, milliseconds);
    });
    clearTimeout(timer);
  }
}
