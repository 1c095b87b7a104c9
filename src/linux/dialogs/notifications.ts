import type { Runner } from '../../process/command.ts';
import { findProgram } from '../../process/environment.ts';
import { runAndCollect, succeeded } from '../../process/run-and-collect.ts';
import { UserError } from '../../support/errors.ts';
import { installCommand } from '../packages.ts';
import { escapeBackslashes, escapeMarkup, oneLine, printable } from './text.ts';
import type { Environment, Notice, NotifyBackendName } from './types.ts';

const SERVICE = 'org.freedesktop.Notifications';
const OBJECT = '/org/freedesktop/Notifications';
const METHOD = `${SERVICE}.GetCapabilities`;

const CAPABILITY_QUERIES = [
  ['dbus-send', '--session', '--print-reply', `--dest=${SERVICE}`, OBJECT, METHOD],
  ['gdbus', 'call', '--session', '--dest', SERVICE, '--object-path', OBJECT, '--method', METHOD],
  ['busctl', '--user', 'call', SERVICE, OBJECT, SERVICE, 'GetCapabilities'],
];

/** Whether the daemon reads a body as markup. Throws if there is no daemon, which not every backend would report. */
export async function daemonReadsMarkup(runner: Runner, env: Environment, signal: AbortSignal): Promise<boolean> {
  // Without an address, D-Bus would start a new bus that nobody is watching.
  if (!env.DBUS_SESSION_BUS_ADDRESS) {
    throw new UserError(
      "There is no session bus for notifications: DBUS_SESSION_BUS_ADDRESS is not set for the server or in the user's " +
        "systemd manager. Pass it in the MCP host's settings.",
    );
  }
  const argv = CAPABILITY_QUERIES.find(([program = '']) => findProgram(program, env.PATH));
  if (!argv) return true;
  const { outcome, stdout, stderr } = await runAndCollect(runner, { argv, env, timeoutSeconds: 10 }, signal);
  if (succeeded({ outcome })) return stdout.includes('body-markup');
  throw new UserError(
    `No notification daemon answers on the session bus (${stderr.trim() || 'no reply'}). ` +
      'Log in to the desktop, or start a daemon such as dunst.',
  );
}

export const installNotifySend = (): string =>
  installCommand('libnotify-bin', { dnf: 'libnotify', pacman: 'libnotify', zypper: 'libnotify-tools' });

export function notificationArgv(backend: NotifyBackendName, notice: Notice, isMarkup: boolean): string[] {
  const title = oneLine(notice.title).trim() || 'sysgate';
  const message = printable(notice.message);
  const body = escapeBackslashes(isMarkup ? escapeMarkup(message) : message);
  switch (backend) {
    case 'notify-send': {
      const expiry = `--expire-time=${Math.round(notice.timeoutSeconds * 1000)}`;
      return [backend, '--app-name=sysgate', `--urgency=${notice.urgency}`, expiry, '--', title, body];
    }
    case 'kdialog':
      return [backend, `--title=${title}`, `--passivepopup=${body}`, String(Math.ceil(notice.timeoutSeconds))];
    case 'zenity':
      return [backend, '--notification', `--text=${escapeBackslashes(title)}\n${body}`];
  }
}
