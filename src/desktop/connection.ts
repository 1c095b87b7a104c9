import { graphicalEnvironment, hasDisplay, NO_DISPLAY } from '../linux/graphical-environment.ts';
import type { Runner } from '../process/command.ts';
import { UserError } from '../support/errors.ts';
import type { Connection } from './types.ts';

type Environment = Connection['env'];

const RECHECK_MS = 5000;
/** A new login may change these, and then reconnecting with the old values never works. */
const LOGIN_NAMES = ['DISPLAY', 'WAYLAND_DISPLAY', 'XAUTHORITY'];

/** A value that is only missing may come from a systemd manager that did not answer. */
const hasMoved = (before: Environment, now: Environment): boolean =>
  hasDisplay(now) && LOGIN_NAMES.some((name) => now[name] && now[name] !== before[name]);

async function screenOf(env: Environment, runner: Runner, accessibility: Connection['accessibility']) {
  // Under Wayland, DISPLAY reaches only the windows of Xwayland.
  if (!env.WAYLAND_DISPLAY) return (await import('./x11/index.ts')).x11Screen(env);
  const desktops = env.SWAYSOCK ? [] : (env.XDG_CURRENT_DESKTOP ?? '').split(':');
  if (desktops.includes('GNOME')) return (await import('./gnome/index.ts')).gnomeScreen({ env, runner }, accessibility);
  if (desktops.includes('KDE')) return (await import('./kde/index.ts')).kdeScreen({ env, runner });
  return (await import('./wayland/index.ts')).waylandScreen(env, runner);
}

async function open(env: Environment, runner: Runner): Promise<Connection> {
  if (!hasDisplay(env)) throw new UserError(NO_DISPLAY);
  const accessibility = (await import('./atspi/index.ts')).openAccessibility(env);
  return { env, accessibility, screen: await screenOf(env, runner, accessibility) };
}

const close = (connection?: Connection) => Promise.all([connection?.screen.close(), connection?.accessibility.close()]);

/** The connection to the user's desktop: opened on first use, and anew when they have logged in to another. */
export class KeptConnection {
  #current: Promise<Connection> | undefined;
  #checkedAt = 0;

  constructor(private readonly runner: Runner) {}

  get(signal: AbortSignal): Promise<Connection> {
    if (this.#current && performance.now() < this.#checkedAt + RECHECK_MS) return this.#current;
    this.#checkedAt = performance.now();
    this.#current = this.#renewed(this.#current, signal).catch((error) => {
      this.#current = undefined;
      throw error;
    });
    return this.#current;
  }

  async close(): Promise<void> {
    const connection = await this.#current?.catch(() => undefined);
    this.#current = undefined;
    await close(connection);
  }

  async #renewed(kept: Promise<Connection> | undefined, signal: AbortSignal): Promise<Connection> {
    const old = await kept;
    if (!old) return open(await graphicalEnvironment(this.runner, signal), this.runner);
    const env = await graphicalEnvironment(this.runner, signal).catch(() => old.env);
    if (!hasMoved(old.env, env)) return old;
    await close(old);
    return open(env, this.runner);
  }
}
