import { expect, vi } from 'vitest';
import { hasProgram } from '../helpers/suites.ts';
import { startWayland } from './wayland.ts';
import { x11Needs } from './x11.ts';

const PROGRAMS = 'sway swaymsg wtype grim wl-copy wl-paste dbus-daemon setpriv /usr/bin/python3'.split(' ');
const POINTER = 1;
const KEYBOARD = 2;

export const swayNeeds = {
  ...Object.fromEntries(PROGRAMS.map((name) => [name, hasProgram(name)])),
  'at-spi2-core': x11Needs['at-spi2-core'],
  'python3-pyatspi': x11Needs['python3-pyatspi'],
};

/** A private headless sway. It starts with no mouse and no keyboard. */
export async function startSway() {
  const sway = await startWayland('sway-session.sh');
  const seat = async () => JSON.parse(await sway.run(['swaymsg', '--type', 'get_seats']))[0].capabilities;

  return {
    ...sway,
    /** Gives the seat an idle mouse and keyboard, as a real desktop has. */
    async plugDevices() {
      sway.spawn(['/usr/bin/python3', sway.own('sway-mouse.py')]);
      sway.spawn(['wtype', '-s', '3600000', '-k', 'Shift_L']);
      await vi.waitFor(async () => expect(await seat()).toBe(POINTER | KEYBOARD), { timeout: 30_000 });
    },
  };
}
