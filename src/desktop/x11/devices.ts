import type { Extensions } from 'x11';
import { UserError } from '../../support/errors.ts';
import { becomes } from '../../support/waiting.ts';
import type { InputTurn, Point } from '../screen.ts';
import type { Connection } from './connection.ts';
import { Journal } from './journal.ts';
import { caughtUp } from './ping.ts';

const PRESS = { key: 2, button: 4 };
const RELEASE = { key: 3, button: 5 };
const MOTION = 6;
const CORE_KEYBOARD = 0x100;
const CAPS_LOCK = 2;
const RELEASE_MS = 10_000;

export const NO_INPUT = 'This X display lacks the XTEST or XKEYBOARD extension, so keys and clicks cannot be sent.';

const NOT_RESPONDING =
  'The focused application is not responding, so it may lose typed characters. Check its text once it responds.';

const CLICK_HELD_BACK =
  'A click has not reached the application yet: the window manager is busy, or a mouse button is held down. ' +
  'Nothing more is sent until it arrives. Do not repeat the click. Wait, then look again.';

type Control = keyof typeof PRESS;

/** The keyboard and pointer for one action. Every change is in the journal before it is made. */
export class Devices {
  private constructor(
    readonly x: Connection,
    readonly turn: InputTurn,
    private readonly xtest: Extensions['xtest'],
    private readonly xkb: Extensions['xkb'],
    private readonly journal: Journal,
  ) {}

  /** Undoes what an earlier action left behind, runs `work`, and undoes that too, however it ends. */
  static async use(x: Connection, turn: InputTurn, work: (devices: Devices) => Promise<void>): Promise<void> {
    const [xtest, xkb, journal] = await Promise.all([x.extension('xtest'), x.extension('xkb'), Journal.open(x)]);
    if (!xtest || !xkb) throw new UserError(NO_INPUT);
    const devices = new Devices(x, turn, xtest, xkb, journal);
    if (journal.entries.length > 0) await devices.#undo();
    try {
      await work(devices);
    } catch (error) {
      // The first error says more. What cannot be undone now stays in the journal.
      await devices.#undo().catch(() => {});
      throw error;
    }
    await devices.#undo();
  }

  static async recover(x: Connection, signal: AbortSignal): Promise<void> {
    if ((await Journal.open(x)).entries.length > 0) await Devices.use(x, { signal, check() {} }, async () => {});
  }

  move({ x, y }: Point): void {
    this.#check();
    this.xtest.FakeInput(MOTION, 0, 0, this.x.root, Math.round(x), Math.round(y));
  }

  press(control: Control, code: number): void {
    this.#check();
    this.journal.add(control, code);
    this.#send(PRESS[control], code);
  }

  release(control: Control, code: number): void {
    this.#send(RELEASE[control], code);
  }

  /** Presses and releases with the keys of `held` down. The round trip lets a cancellation in between taps. */
  async tap(control: Control, code: number, held: readonly number[] = [], count = 1): Promise<void> {
    for (const key of held) this.press('key', key);
    this.press(control, code);
    // With no check or round trip between them: a stall there would turn a double click into two single ones.
    for (let done = 1; done < count; done++) {
      this.release(control, code);
      this.#send(PRESS[control], code);
    }
    this.release(control, code);
    for (const key of held.toReversed()) this.release('key', key);
    await this.x.sync();
  }

  /** The keysyms of each keycode. */
  async keymap(): Promise<Map<number, number[]>> {
    const { min_keycode: first, max_keycode: last } = this.x.display;
    // The server shows the layout of the keyboard used last. Releasing a key that is up makes that XTEST's own.
    this.release('key', first);
    const rows = await this.x.ask('GetKeyboardMapping', first, last - first + 1);
    return new Map(rows.map((keysyms, index) => [first + index, keysyms]));
  }

  /** Turns Caps Lock off and chooses the first layout, so that keys give what the keymap says. */
  async suspendLocks(): Promise<void> {
    const { lockedMods, lockedGroup } = await this.x.reply<{ lockedMods: number; lockedGroup: number }>((callback) =>
      this.xkb.GetState(CORE_KEYBOARD, callback),
    );
    if (!(lockedMods & CAPS_LOCK) && lockedGroup === 0) return;
    this.#check();
    this.journal.add('locks', lockedMods, lockedGroup);
    this.#lock(0, 0);
  }

  borrow(keycode: number, keysym: number, shifted = keysym): void {
    this.#check();
    this.journal.add('mapping', keycode, keysym);
    // Given once, a capital would become a pair with its small letter first.
    this.x.client.ChangeKeyboardMapping(keycode, 2, [keysym, shifted]);
  }

  /** Waits until the application has read what was typed, after which borrowed keycodes may change. */
  async settle(): Promise<void> {
    if (await caughtUp(this.x, this.turn.signal)) return;
    this.turn.signal.throwIfAborted();
    throw new UserError(NOT_RESPONDING);
  }

  async #giveBack(): Promise<void> {
    const borrowed = this.journal.of('mapping');
    const keymap = await this.keymap();
    for (const { code, value } of borrowed) {
      // A layout that was loaded since may have its own use for the keycode.
      if (keymap.get(code)?.[0] === value) this.x.client.ChangeKeyboardMapping(code, 2, [0, 0]);
    }
    this.journal.drop('mapping');
  }

  /**
   * A busy window manager holds a click back, and keys sent meanwhile would overtake it into the wrong field. So a
   * button stays in the journal until its release has arrived, which makes the next action wait for it too.
   */
  async #awaitRelease(): Promise<void> {
    const mask = this.journal.of('button').reduce((bits, { code }) => (code <= 5 ? bits | (0x80 << code) : bits), 0);
    const isReleased = async () => !((await this.x.ask('QueryPointer', this.x.root)).keyMask & mask);
    if (mask && !(await becomes(isReleased, RELEASE_MS))) throw new UserError(CLICK_HELD_BACK);
    this.journal.drop('button');
  }

  async #undo(): Promise<void> {
    for (const control of ['button', 'key'] as const) {
      for (const { code } of this.journal.of(control).reverse()) this.release(control, code);
    }
    this.journal.drop('key');
    for (const { code, value } of this.journal.of('locks')) this.#lock(code, value);
    this.journal.drop('locks');
    await this.#awaitRelease();
    if (this.journal.of('mapping').length > 0) await this.settle().finally(() => this.#giveBack());
    await this.x.sync();
  }

  #check(): void {
    this.turn.signal.throwIfAborted();
    this.turn.check();
  }

  #send(type: number, code: number): void {
    this.xtest.FakeInput(type, code, 0, 0, 0, 0);
  }

  #lock(modifiers: number, group: number): void {
    this.xkb.LatchLockState(CORE_KEYBOARD, CAPS_LOCK, modifiers & CAPS_LOCK, true, group, 0, 0, false, 0);
  }
}
