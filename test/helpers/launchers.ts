// Starting a launcher costs more than most tests' commands do. So in a quick run, the gateways in one test process
// borrow theirs from one pool.
import { LauncherPool } from '../../src/process/launcher-pool.ts';

const pool = new LauncherPool();

/** Closing it ends its own commands, and leaves the idle launchers to the next gateway. */
export class BorrowedLaunchers {
  #busy = new Set();

  async take(signal, seconds) {
    const taken = await pool.take(signal, seconds);
    if (taken) this.#busy.add(taken.launcher);
    return taken;
  }

  reuse(launcher) {
    this.#busy.delete(launcher);
    pool.reuse(launcher);
  }

  async retire(launcher) {
    await pool.retire(launcher);
    this.#busy.delete(launcher);
  }

  async close() {
    await Promise.all([...this.#busy].map((launcher) => this.retire(launcher)));
  }
}
