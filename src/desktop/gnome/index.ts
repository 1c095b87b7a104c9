import { Variant } from '@jellybrick/dbus-next';
import { isGuarded } from '../../linux/dialogs/guard.ts';
import { UserError } from '../../support/errors.ts';
import { becomes } from '../../support/waiting.ts';
import type { Accessibility } from '../atspi/types.ts';
import { type KeptBus, propertiesOf } from '../portal/bus.ts';
import { portalScreen } from '../portal/index.ts';
import type { PortalInput } from '../portal/input.ts';
import { chord, pressChords } from '../portal/keys.ts';
import type { PortalTraits, Shell } from '../portal/shell.ts';
import type { Screen } from '../screen.ts';
import { type Session, Unsupported } from '../wayland/programs.ts';
import { watchWindow } from '../wayland/watch.ts';
import { gnomeLayout } from './layout.ts';
import { listMonitors } from './monitors.ts';
import { GnomeWindows } from './windows.ts';

const TRAITS: PortalTraits = {
  name: 'GNOME',
  portalPackage: 'xdg-desktop-portal-gnome',
  streamPerMonitor: true,
  wheelNotch: 1,
};
const SHELL = { destination: 'org.gnome.Shell', path: '/org/gnome/Shell', interface: 'org.gnome.Shell' };
const SWITCH_MS = 1500;
/** Room for the windows that are not listed. */
const SPARE_SWITCHES = 4;

const NO_ARRANGING = 'GNOME lets no other program move or resize a window.';
const LIMITS = [
  NO_ARRANGING,
  'GNOME lists only windows that have accessibility, and can focus only those on the current workspace.',
];

function gnomeShell(session: Session, accessibility: Accessibility, bus: KeptBus, input: PortalInput): Shell {
  const { env } = session;
  const listing = new GnomeWindows(accessibility);
  const windows = async (signal: AbortSignal) => listing.list(await listMonitors(await bus.get()), signal);

  function press(keysyms: number[], signal: AbortSignal): Promise<void> {
    function check(): void {
      if (isGuarded(env))
        throw new UserError('A dialog is waiting for the user to answer it. Retry when it has closed.');
    }
    return pressChords(input, [keysyms], { signal, check });
  }

  /** GNOME has no call for this. Alt+Shift+Escape brings up the window used longest ago, so each comes in its turn. */
  async function focusWindow(id: string, signal: AbortSignal): Promise<void> {
    const window = watchWindow(() => windows(signal), id, signal);
    const focusedId = async () => (await windows(signal)).find(({ focused, minimized }) => focused && !minimized)?.id;
    await window.now();
    await input.open('keyboard', signal);
    // The overview takes all input while it is open, as it is after logging in.
    await (await bus.get()).call(
      propertiesOf(SHELL),
      'Set',
      'ssv',
      SHELL.interface,
      'OverviewActive',
      new Variant('b', false),
    );
    let current: string | undefined;
    const movesFrom = (before: string | undefined) => async () => {
      current = await focusedId();
      return current !== undefined && current !== before;
    };
    await becomes(movesFrom(undefined), SWITCH_MS, signal);
    for (let left = (await windows(signal)).length + SPARE_SWITCHES; left > 0 && current !== id; left--) {
      await press(chord('Escape', 'alt', 'shift'), signal);
      await becomes(movesFrom(current), SWITCH_MS, signal);
    }
    if (current === id) return;
    throw new UserError(
      `Window ${id} did not take the focus. It may be on another workspace or behind its own dialog, or the screen locked.`,
    );
  }

  return {
    means: 'accessibility',
    limits: LIMITS,
    layout: (signal) => gnomeLayout(session, signal),
    windows,
    focusWindow,
    monitors: async () => (await listMonitors(await bus.get())).map(({ scale: _, ...monitor }) => monitor),
    async configureWindow() {
      throw new Unsupported(`${NO_ARRANGING} Drag its title bar, or maximise it with the key Super+Up.`);
    },
    async closeWindow(id, signal) {
      await focusWindow(id, signal);
      await press(chord('F4', 'alt'), signal);
    },
  };
}

export const gnomeScreen = (session: Session, accessibility: Accessibility): Screen =>
  portalScreen(session, TRAITS, (bus, input) => gnomeShell(session, accessibility, bus, input));
