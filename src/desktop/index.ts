import type { Runner } from '../process/command.ts';
import { createActions } from './actions/index.ts';
import { KeptConnection } from './connection.ts';
import type { Actions, Connect } from './types.ts';
import { createView } from './view/index.ts';

const MAX_CALLERS = 32;

export interface DesktopSession {
  readonly connect: Connect;
  readonly view: ReturnType<typeof createView>;
  readonly actions: Actions;
}

/** The one driver behind the desktop tools and scripts. It connects on first use, and gives each caller its own refs. */
export class Desktop {
  readonly #connection: KeptConnection;
  /** Least recently used first. */
  readonly #sessions = new Map<string, DesktopSession>();

  constructor(private readonly runner: Runner) {
    this.#connection = new KeptConnection(runner);
  }

  readonly connect: Connect = (signal) => this.#connection.get(signal);

  session(caller: string): DesktopSession {
    const session = this.#sessions.get(caller) ?? this.#newSession();
    this.#sessions.delete(caller);
    this.#sessions.set(caller, session);
    for (const [oldest, { view }] of [...this.#sessions].slice(0, -MAX_CALLERS)) {
      this.#sessions.delete(oldest);
      // Nobody could remove its borders later.
      view.targets.clear(new AbortController().signal).catch(() => {});
    }
    return session;
  }

  close(): Promise<void> {
    return this.#connection.close();
  }

  #newSession(): DesktopSession {
    const view = createView(this.connect);
    return { connect: this.connect, view, actions: createActions(this.connect, view, this.runner) };
  }
}
