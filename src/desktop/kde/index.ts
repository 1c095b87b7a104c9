import type { KeptBus } from '../portal/bus.ts';
import { portalScreen } from '../portal/index.ts';
import type { PortalTraits, Shell } from '../portal/shell.ts';
import type { Monitor, NativeWindow, Screen } from '../screen.ts';
import type { Session } from '../wayland/programs.ts';
import { watchWindow } from '../wayland/watch.ts';
import { WindowIds } from '../wayland/window-ids.ts';
import { kdeLayout } from './layout.ts';
import { askKwin, type Command } from './script.ts';

const TRAITS: PortalTraits = {
  name: 'KDE',
  portalPackage: 'xdg-desktop-portal-kde',
  // KDE 5 does not say where a monitor's stream lies.
  streamPerMonitor: false,
  // KDE treats a number of wheel notches as a distance.
  wheelNotch: 15,
};

/** KWin tells windows of one title apart as "Title <2>", which the application does not know. */
const TWIN_MARK = / <\d+>\u200e$/;

function kwinShell(session: Session, bus: KeptBus): Shell {
  const ids = new WindowIds();
  const ask = async <T>(command: Command, argument: object, signal: AbortSignal) =>
    askKwin<T>(await bus.get(), session.env, command, argument, signal);

  async function windows(signal: AbortSignal): Promise<NativeWindow[]> {
    const listed = await ask<NativeWindow[]>('windows', {}, signal);
    return listed.map((window) => ({ ...window, id: ids.of(window.id), title: window.title.replace(TWIN_MARK, '') }));
  }

  /** Gives the means to watch what comes of the command. */
  async function tell(command: Command, id: string, signal: AbortSignal, more: object = {}) {
    const window = watchWindow(() => windows(signal), id, signal);
    await window.now();
    await ask(command, { id: ids.keyOf(id), ...more }, signal);
    return window;
  }

  return {
    means: 'KWin scripts',
    limits: [],
    layout: async () => kdeLayout(session, await bus.get()),
    windows,
    monitors: (signal) => ask<Monitor[]>('monitors', {}, signal),
    focusWindow: async (id, signal) => (await tell('focus', id, signal)).focused(),
    closeWindow: async (id, signal) => void (await tell('close', id, signal)),
    async configureWindow(id, wanted, signal) {
      const area = await (await tell('restore', id, signal)).restingArea();
      // Send differences instead of absolute values, since KWin's sizes and positions include the decorations.
      const keys = ['x', 'y', 'width', 'height'] as const;
      const change = Object.fromEntries(keys.map((key) => [key, Math.round(wanted[key] ?? area[key]) - area[key]]));
      await (await tell('adjust', id, signal, { change })).restingArea();
    },
  };
}

export const kdeScreen = (session: Session): Screen => portalScreen(session, TRAITS, (bus) => kwinShell(session, bus));
