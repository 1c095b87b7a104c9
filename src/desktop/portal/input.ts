import { setTimeout as sleep } from 'node:timers/promises';
import { whileGuarded } from '../../linux/dialogs/guard.ts';
import { installCommand } from '../../linux/packages.ts';
import { UserError } from '../../support/errors.ts';
import type { InputTurn } from '../screen.ts';
import { type Session, sendInTurn, Unsupported } from '../wayland/programs.ts';
import { keysymOfKey } from '../x11/keysyms.ts';
import type { KeptBus } from './bus.ts';
import { DEVICES, REMOTE_DESKTOP, RemoteSession } from './remote-session.ts';
import { versionOf } from './request.ts';
import type { PortalTraits } from './shell.ts';

/** For the consent dialog to hand the focus back, and for windows to notice the new devices. */
const NOTICE_MS = 500;
/** The portal answers before the compositor has had the event. */
const LANDING_MS = 15;

/** Holds keys down while `work` runs, and releases them however it ends. */
export async function holding(remote: RemoteSession, keysyms: readonly number[], work?: () => Promise<void>) {
  const [keysym, ...rest] = keysyms;
  if (keysym === undefined) return work?.();
  try {
    await remote.notify('KeyboardKeysym', 'iu', keysym, 1);
    await holding(remote, rest, work);
  } finally {
    await remote.notify('KeyboardKeysym', 'iu', keysym, 0);
  }
}

/** The gateway's one remote session: started by the first input, and again when the desktop has ended it. */
export class PortalInput {
  #remote: RemoteSession | undefined;

  constructor(
    private readonly session: Session,
    private readonly bus: KeptBus,
    readonly traits: PortalTraits,
  ) {}

  get isAllowed(): boolean {
    return this.#remote?.isOpen ?? false;
  }

  /** The portal's version. Refuses where there is none. */
  async requirePortal(): Promise<number> {
    const version = await versionOf(await this.bus.get(), REMOTE_DESKTOP);
    if (version) return version;
    throw new Unsupported(
      `The pointer and keys cannot be used: ${this.traits.name}'s RemoteDesktop portal does not answer.`,
      installCommand(this.traits.portalPackage),
    );
  }

  /** May wait for the user's consent. Callers hold the display's lock, so no two start a session at once. */
  async open(device: keyof typeof DEVICES, signal: AbortSignal): Promise<RemoteSession> {
    if (!this.#remote?.isOpen) this.#remote = await this.#start(signal);
    if (this.#remote.devices & DEVICES[device]) return this.#remote;
    await this.#remote.close();
    throw new UserError(
      `The user shared the screen but not the ${device}. Ask them to allow remote interaction too, then retry.`,
    );
  }

  /** Sends events unless input must stop. No dialog of the gateway's opens until they have landed. */
  send(turn: InputTurn, events: () => Promise<void>): Promise<void> {
    return sendInTurn(this.session, turn, async () => {
      await events();
      await sleep(LANDING_MS);
    });
  }

  async #start(signal: AbortSignal): Promise<RemoteSession> {
    await this.requirePortal();
    const { env } = this.session;
    const bus = await this.bus.get();
    // Guarded, or another caller could press the consent dialog's button through accessibility.
    const remote = await whileGuarded(env, () => RemoteSession.start(bus, env, this.traits.streamPerMonitor, signal));
    // GNOME makes each of the session's devices on its first event, which no window gets.
    if (remote.devices & DEVICES.keyboard) await holding(remote, [keysymOfKey('Shift_L')]);
    if (remote.devices & DEVICES.pointer) await remote.notify('PointerMotion', 'dd', 0, 0);
    await sleep(NOTICE_MS);
    return remote;
  }
}
