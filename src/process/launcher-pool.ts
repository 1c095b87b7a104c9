import { UserError } from '../support/errors.ts';
import { timerMs } from '../support/units.ts';
import { Launcher, type Slot } from './launcher.ts';

const IDLE_MS = 30_000;

function slotInTime(launcher: Launcher, signal: AbortSignal, seconds: number): Promise<Slot | undefined | 'late'> {
  return new Promise((resolve) => {
    const settle = (result: Slot | undefined | 'late') => {
      clearTimeout(timer);
      signal.removeEventListener('abort', giveUp);
      resolve(result);
    };
    const giveUp = () => settle('late');
    const timer = setTimeout(giveUp, timerMs(seconds));
    signal.addEventListener('abort', giveUp);
    if (signal.aborted) giveUp();
    void launcher.slot().then(settle);
  });
}

/** Keeps launchers between calls, and lets them go when calls stop. */
export class LauncherPool {
  readonly #all = new Set<Launcher>();
  readonly #idle = new Map<Launcher, NodeJS.Timeout>();

  /** Gives nothing if `signal` aborts, or `seconds` pass, before a launcher is ready. */
  async take(signal: AbortSignal, seconds: number): Promise<{ launcher: Launcher; slot: Slot } | undefined> {
    for (;;) {
      const idle = this.#takeIdle();
      const launcher = idle ?? (await Launcher.start());
      this.#all.add(launcher);
      const slot = launcher.readySlot ?? (await slotInTime(launcher, signal, seconds));
      if (slot === 'late') {
        launcher.kill();
        void this.retire(launcher);
        return undefined;
      }
      if (slot && launcher.isSound(slot)) return { launcher, slot };
      void this.retire(launcher);
      if (!idle) {
        throw new UserError(
          'Cannot start a command. sysgate needs bash 4.4 or later, a mounted /proc, and free processes and descriptors.',
        );
      }
    }
  }

  reuse(launcher: Launcher): void {
    launcher.rearm();
    launcher.setIdle(true);
    this.#idle.set(launcher, setTimeout(() => void this.retire(launcher), IDLE_MS).unref());
  }

  async retire(launcher: Launcher): Promise<void> {
    this.#leaveIdle(launcher);
    await launcher.dispose();
    this.#all.delete(launcher);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#all].map((launcher) => this.retire(launcher)));
  }

  #takeIdle(): Launcher | undefined {
    // The newest, so that the spare ones from a burst time out.
    const launcher = [...this.#idle.keys()].pop();
    if (launcher) this.#leaveIdle(launcher);
    return launcher;
  }

  #leaveIdle(launcher: Launcher): void {
    clearTimeout(this.#idle.get(launcher));
    if (this.#idle.delete(launcher)) launcher.setIdle(false);
  }
}
