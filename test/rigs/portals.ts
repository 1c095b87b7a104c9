import { existsSync, readdirSync } from 'node:fs';
import { hasProgram } from '../helpers/suites.ts';
import { startWayland } from './wayland.ts';
import { x11Needs } from './x11.ts';

const programs = (names) => Object.fromEntries(names.split(' ').map((name) => [name, hasProgram(name)]));
/** Debian keeps these in a folder named for the architecture. */
const hasLibraryFile = (path) => readdirSync('/usr/lib').some((folder) => existsSync(`/usr/lib/${folder}/${path}`));

const commonNeeds = {
  ...programs('pipewire wireplumber wl-copy dbus-daemon setpriv /usr/libexec/xdg-desktop-portal'),
  'at-spi2-core': x11Needs['at-spi2-core'],
  'python3-pyatspi': x11Needs['python3-pyatspi'],
};

export const gnomeNeeds = { ...commonNeeds, ...programs('gnome-shell /usr/libexec/xdg-desktop-portal-gnome') };

export const kdeNeeds = {
  ...commonNeeds,
  ...programs('kwin_wayland'),
  'xdg-desktop-portal-kde': hasLibraryFile('libexec/xdg-desktop-portal-kde'),
  'kwin-style-breeze': hasLibraryFile('qt5/plugins/org.kde.kdecoration2/breezedecoration.so'),
  'qml-module-org-kde-kirigami2': hasLibraryFile('qt5/qml/org/kde/kirigami.2'),
  'qml-module-qtquick-layouts': hasLibraryFile('qt5/qml/QtQuick/Layouts'),
};

/** A private headless GNOME, and its user at the consent dialogs. */
export async function startGnome() {
  const gnome = await startWayland('portal-session.sh', 'GNOME');
  const user = (...args) => gnome.run(['/usr/bin/python3', gnome.own('portal-user.py'), ...args]);
  const atRemoteDialog = (...args) => user('xdg-desktop-portal-gnome', ...args);
  return {
    ...gnome,
    remoteDialog: {
      shown: () => atRemoteDialog('push button', 'Share'),
      allowInteraction: () => atRemoteDialog('check box', 'Allow remote interaction', 'press'),
      press: (button) => atRemoteDialog('push button', button, 'press'),
    },
    pressInShell: (button) => user('gnome-shell', 'push button', button, 'press'),
  };
}

/** A private headless KWin. Its portal asks no consent of a program outside a sandbox. */
export const startKde = () => startWayland('portal-session.sh', 'KDE');
