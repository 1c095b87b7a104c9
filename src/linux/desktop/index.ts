import type { Runner } from '../../process/command.ts';
import { UserError } from '../../support/errors.ts';
import { graphicalEnvironment, hasDisplay, NO_DISPLAY } from '../graphical-environment.ts';
import { createActions } from './actions/index.ts';
import type { Actions, Connect, Connection } from './types.ts';
import { createView } from './view/index.ts';

const MAX_CALLERS = 32;

export interface DesktopSession {
  readonly connect: Connect;
  readonly view: ReturnType<typeof createView>;
  readonly actions: Actions;
}

async function open(runner: Runner, signal: AbortSignal): Promise<Connection> {
  const env = await graphicalEnvironment(runner, signal);
  if (!hasDisplay(env)) throw new UserError(NO_DISPLAY);
  // Under Wayland, DISPLAY reaches only the windows of Xwayland.
  const screen = env.WAYLAND_DISPLAY
    ? (await import('../wayland/index.ts')).waylandScreen(env, runner)
    : (await import('../x11/index.ts')).x11Screen(env, runner);
  return { env, screen, accessibility: (await import('../atspi/index.ts')).openAccessibility(env) };
}

/** The one driver behind the desktop tools and scripts. It connects on first use, and gives each caller its own refs. */
export class Desktop {
  #connection: Promise<Connection> | undefined;
  /** Least recently used first. */
  readonly #sessions = new Map<string, DesktopSession>();

  constructor(private readonly runner: Runner) {}

  readonly connect: Connect = (signal) => {
    this.#connection ??= open(this.runner, signal).catch((error) => {
      this.#connection = undefined;
      throw error;
    });
    return this.#connection;
  };

  session(caller: string): DesktopSession {
    const session = this.#sessions.get(caller) ?? this.#newSession();
    this.#sessions.delete(caller);
    this.#sessions.set(caller, session);
    for (const oldest of [...this.#sessions.keys()].slice(0, -MAX_CALLERS)) this.#sessions.delete(oldest);
    return session;
  }

  async close(): Promise<void> {
    const connection = await this.#connection?.catch(() => undefined);
    this.#connection = undefined;
    await Promise.all([connection?.screen.close(), connection?.accessibility.close()]);
  }

  #newSession(): DesktopSession {
    const view = createView(this.connect);
    return { connect: this.connect, view, actions: createActions(this.connect, view, this.runner) };
  }
}

const desktops = new WeakMap<Runner, Desktop>();

/** One for each gateway, so that refs and connections outlast a reload. */
export function desktopFor(runner: Runner): Desktop {
  const desktop = desktops.get(runner) ?? new Desktop(runner);
  desktops.set(runner, desktop);
  return desktop;
}
