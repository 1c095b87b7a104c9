import type { Desktop } from '../../desktop/index.ts';
import type { Connection } from '../../desktop/types.ts';
import { quote } from '../../desktop/view/format.ts';
import { installCommand } from '../../linux/packages.ts';
import { messageOf } from '../../support/errors.ts';
import type { Finding } from '../toolset.ts';

async function x11Findings({ env, screen }: Connection, signal: AbortSignal): Promise<Finding[]> {
  const monitors = await screen.monitors(signal);
  return [
    { status: 'ok', message: `The X11 display ${env.DISPLAY} answers, with ${monitors.length} monitor(s).` },
    ...(await screen.limitations(signal)).map((message): Finding => ({ status: 'optional', message })),
  ];
}

const TURN_ON =
  'gsettings set org.gnome.desktop.interface toolkit-accessibility true  # then restart the applications, or start them with desktop_launch';

async function accessibilityFindings({ accessibility }: Connection, signal: AbortSignal): Promise<Finding[]> {
  const { length } = await accessibility.applications(signal);
  if (length > 0) return [{ status: 'ok', message: `${length} application(s) can be read through accessibility.` }];
  return [{ status: 'optional', message: 'The accessibility bus answers, but no application is on it.', fix: TURN_ON }];
}

async function unreadableFindings(desktop: Desktop, signal: AbortSignal): Promise<Finding[]> {
  const windows = await desktop.session('doctor').view.unreadableWindows(signal);
  return windows.map(({ title, app }) => ({
    status: 'optional',
    message: `The window ${quote(title)} of ${quote(app)} has no accessibility.`,
    fix: TURN_ON,
  }));
}

const missing = (fix: string) => (error: unknown) => [
  { status: 'missing', message: messageOf(error), fix } satisfies Finding,
];

const noDisplay = missing(
  'systemctl --user import-environment DISPLAY WAYLAND_DISPLAY XAUTHORITY  # in the desktop session',
);

export async function diagnoseDesktop(desktop: Desktop, signal: AbortSignal): Promise<Finding[]> {
  try {
    const connection = await desktop.connect(signal);
    const display = connection.screen.findings?.(signal) ?? x11Findings(connection, signal);
    return [
      ...(await display.catch(noDisplay)),
      ...(await accessibilityFindings(connection, signal).catch(missing(installCommand('at-spi2-core')))),
      ...(await unreadableFindings(desktop, signal).catch(() => [])),
    ];
  } catch (error) {
    return noDisplay(error);
  } finally {
    await desktop.close();
  }
}
