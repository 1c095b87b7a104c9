import { createHash } from 'node:crypto';
import type { Caller } from '../catalog/context.ts';
import type { Arguments } from '../catalog/parameter.ts';
import type { Call } from './call.ts';

interface Waiting {
  readonly call: Call;
  readonly caller: Caller;
  /** Resolves, and never rejects, when the call has its verdict. */
  readonly answered: Promise<unknown>;
}

/** What makes two requests for approval the same one. */
export const requestKey = (caller: Caller, tool: string, revision: number, args: Arguments): string =>
  createHash('sha256')
    .update(JSON.stringify([caller.name, tool, revision, args]))
    .digest('base64');

/** The calls of this gateway that need a person's answer. */
export class WaitingCalls {
  readonly #waiting = new Map<Call, Waiting>();
  readonly #byKey = new Map<string, Waiting>();

  /** Holds `call` here until `verdict` settles. */
  add(key: string, call: Call, caller: Caller, verdict: Promise<unknown>): void {
    const forget = () => {
      this.#waiting.delete(call);
      if (this.#byKey.get(key) === waiting) this.#byKey.delete(key);
    };
    const waiting: Waiting = { call, caller, answered: verdict.then(forget, forget) };
    this.#waiting.set(call, waiting);
    this.#byKey.set(key, waiting);
  }

  /** A call that already waits with this very request. */
  find(key: string): Waiting | undefined {
    return this.#byKey.get(key);
  }

  withdraw(isWithdrawn: (caller: Caller) => boolean): void {
    for (const { call, caller } of this.#waiting.values()) if (isWithdrawn(caller)) call.stop();
  }
}
