// The variables that turn accessibility on in an application as it starts, and the advice for one that has none.
import { readFileSync } from 'node:fs';
import type { NativeWindow } from './screen.ts';
import type { Connection } from './types.ts';

/** Qt, Firefox, and Chromium with Electron each look for one of these. They last as long as the process. */
const SWITCHES = {
  QT_LINUX_ACCESSIBILITY_ALWAYS_ON: '1',
  GNOME_ACCESSIBILITY: '1',
  ACCESSIBILITY_ENABLED: '1',
};
/** GTK 2 has accessibility only as these modules. Later versions pass over them. */
const GTK2_MODULES = 'gail:atk-bridge';

export function withAccessibility({
  NO_AT_BRIDGE: _bridgeOff,
  GTK_A11Y: _backend,
  ...env
}: Connection['env']): Connection['env'] {
  return { ...env, ...SWITCHES, GTK_MODULES: [env.GTK_MODULES, GTK2_MODULES].filter(Boolean).join(':') };
}

function processFile(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'latin1');
  } catch {
    return '';
  }
}

/** What to do about a window that cannot be read. Starting it again is of no use if it was started in the right way. */
export function accessibilityAdvice(window: NativeWindow | undefined): string {
  if (!window?.pid)
    return 'If desktop_launch did not start it, quit the application completely, and start it with desktop_launch.';
  const variables = processFile(window.pid, 'environ').split('\0');
  const wasTurnedOn = Object.entries(SWITCHES).every(([name, value]) => variables.includes(`${name}=${value}`));
  if (!wasTurnedOn)
    return 'To turn accessibility on, quit the application completely, then start it with desktop_launch.';
  const libraries = processFile(window.pid, 'maps');
  const isGtk2 = libraries.includes('/libgtk-x11-2.0');
  const hasModules = libraries.includes('/libgail.so') && libraries.includes('/libatk-bridge');
  return isGtk2 && !hasModules
    ? 'GTK 2 needs its modules gail and atk-bridge. On Debian, install libgail-common and libatk-adaptor, then start it again.'
    : 'It was started with accessibility on, so starting it again will not help: use screenshots, keys and coordinates.';
}
