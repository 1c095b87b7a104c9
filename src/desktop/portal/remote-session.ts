// Input goes through a session of the RemoteDesktop portal, which the user allows. The pointer can be put at a place
// only within a shared monitor, so the session shares the monitors too, though nothing ever reads their video.
import { Variant } from '@jellybrick/dbus-next';
import type { Session } from '../wayland/programs.ts';
import type { SessionBus } from './bus.ts';
import { isPortalEnding, newToken, type Options, portal, request } from './request.ts';
import { keepRestoreToken, readRestoreToken } from './restore-token.ts';

export const REMOTE_DESKTOP = portal('RemoteDesktop');
export const DEVICES = { keyboard: 1, pointer: 2 };
const MONITORS = 1;
const UNTIL_REVOKED = 2;

const ABOUT = {
  subject: 'remote control of the pointer and keys',
  advice: 'Act on elements by ref, or ask the user to allow it and retry.',
};

/** A shared monitor, or all of them as one. */
interface Stream {
  readonly id: number;
  readonly position?: readonly [number, number];
  readonly size?: readonly [number, number];
}

export class RemoteSession {
  devices = 0;
  streams: readonly Stream[] = [];
  #hasEnded = false;
  readonly #stopListening: () => void;

  private constructor(
    private readonly bus: SessionBus,
    private readonly path: string,
    env: Session['env'],
  ) {
    this.#stopListening = bus.listen((message) => {
      const isStopped = message.path === path && message.member === 'Closed';
      // A user who has stopped the sharing must be asked before it starts again.
      if (isStopped) void keepRestoreToken(env, undefined);
      if (isStopped || isPortalEnding(message)) this.#end();
    });
  }

  /** May wait for the user. */
  static async start(bus: SessionBus, env: Session['env'], streamPerMonitor: boolean, signal: AbortSignal) {
    const options = { session_handle_token: newToken() };
    const created = await request(bus, { ...ABOUT, target: REMOTE_DESKTOP, member: 'CreateSession', options }, signal);
    const session = new RemoteSession(bus, String(created.session_handle?.value), env);
    try {
      await session.#start(env, streamPerMonitor, signal);
      return session;
    } catch (error) {
      await session.close();
      throw error;
    }
  }

  get isOpen(): boolean {
    return this.bus.isOpen && !this.#hasEnded;
  }

  /** Await each before sending the next: the portal handles calls on several threads, in any order. */
  async notify(event: string, signature: string, ...values: unknown[]): Promise<void> {
    await this.bus.call(REMOTE_DESKTOP, `Notify${event}`, `oa{sv}${signature}`, this.path, {}, ...values);
  }

  async close(): Promise<void> {
    this.#end();
    await this.bus.call(portal('Session', this.path), 'Close').catch(() => {});
  }

  #end(): void {
    this.#hasEnded = true;
    this.#stopListening();
  }

  async #start(env: Session['env'], streamPerMonitor: boolean, signal: AbortSignal): Promise<void> {
    const about = { ...ABOUT, target: REMOTE_DESKTOP, signature: 'o', values: [this.path] };
    const token = await readRestoreToken(env);
    // A portal from before restore tokens ignores the options that it does not know.
    const devices: Options = {
      types: new Variant('u', DEVICES.keyboard | DEVICES.pointer),
      persist_mode: new Variant('u', UNTIL_REVOKED),
      ...(token && { restore_token: new Variant('s', token) }),
    };
    const sources = { types: new Variant('u', MONITORS), multiple: new Variant('b', streamPerMonitor) };
    await request(this.bus, { ...about, member: 'SelectDevices', options: devices }, signal);
    await request(
      this.bus,
      { ...about, target: portal('ScreenCast'), member: 'SelectSources', options: sources },
      signal,
    );
    const granted = await request(
      this.bus,
      { ...about, member: 'Start', signature: 'os', values: [this.path, ''] },
      signal,
    );
    this.devices = Number(granted.devices?.value ?? 0);
    this.streams = ((granted.streams?.value ?? []) as [number, Options][]).map(([id, { position, size }]) => ({
      id,
      position: position?.value as Stream['position'],
      size: size?.value as Stream['size'],
    }));
    await keepRestoreToken(env, this.devices ? granted.restore_token?.value : undefined);
  }
}
