import type { Variant } from '@jellybrick/dbus-next';
import type { SessionBus, Target } from '../portal/bus.ts';
import type { Monitor } from '../screen.ts';

const DISPLAY_CONFIG: Target = {
  destination: 'org.gnome.Mutter.DisplayConfig',
  path: '/org/gnome/Mutter/DisplayConfig',
  interface: 'org.gnome.Mutter.DisplayConfig',
};
/** The layout mode in which the desktop counts a scaled monitor's real pixels, and not its logical ones. */
const PHYSICAL = 2;

type Properties = Record<string, Variant>;
type Identity = [connector: string];
type Mode = [id: string, width: number, height: number, rate: number, scale: number, scales: number[], Properties];
type Placed = [x: number, y: number, scale: number, transform: number, isPrimary: boolean, Identity[]];
type State = [serial: number, [Identity, Mode[]][], Placed[], Properties];

export interface GnomeMonitor extends Monitor {
  /** Desktop pixels for each of an application's. */
  readonly scale: number;
}

export async function listMonitors(bus: SessionBus): Promise<GnomeMonitor[]> {
  const [, devices, placed, properties] = await bus.call<State>(DISPLAY_CONFIG, 'GetCurrentState');
  const isPhysical = properties['layout-mode']?.value === PHYSICAL;
  return placed.map(([x, y, scale, transform, , identities]) => {
    const name = identities[0]?.[0] ?? '';
    const modes = devices.find(([[connector]]) => connector === name)?.[1];
    const [, across = 0, down = 0] = modes?.find((mode) => mode[6]['is-current']?.value) ?? [];
    const isTurned = transform % 2 === 1;
    const onDesktop = (length: number) => (isPhysical ? length : Math.round(length / scale));
    const [width, height] = [onDesktop(isTurned ? down : across), onDesktop(isTurned ? across : down)];
    return { name, x, y, width, height, scale: isPhysical ? scale : 1 };
  });
}
