import type { DialogsOptions } from '../../config/types.ts';
import { dialogOrder, isInstalled } from '../../linux/dialogs/backends.ts';
import { daemonReadsMarkup, installNotifySend } from '../../linux/dialogs/notifications.ts';
import type { BackendChoice, Environment } from '../../linux/dialogs/types.ts';
import { graphicalEnvironment } from '../../linux/graphical-environment.ts';
import { installCommand } from '../../linux/packages.ts';
import type { Runner } from '../../process/command.ts';
import { messageOf } from '../../support/errors.ts';
import type { Finding, ToolsetContext } from '../toolset.ts';

function display({ WAYLAND_DISPLAY, DISPLAY }: Environment): Finding {
  const name = WAYLAND_DISPLAY ?? DISPLAY;
  if (name) return { status: 'ok', message: `The display is ${name}.` };
  return {
    status: 'missing',
    message: "No display is set here or in the user's systemd manager. ask_user can only ask through the MCP client.",
    fix: 'systemctl --user import-environment DISPLAY WAYLAND_DISPLAY XAUTHORITY  # in the desktop session',
  };
}

function backend(choice: BackendChoice, env: Environment): Finding {
  const wanted = dialogOrder(choice, env);
  const installed = wanted.filter((name) => isInstalled(name, env));
  if (installed.length > 0) return { status: 'ok', message: `Dialogs use ${installed.join(', then ')}.` };
  const fix = installCommand(choice === 'auto' ? 'zenity' : choice);
  return { status: 'missing', message: `Dialogs need ${wanted.join(' or ')}.`, fix };
}

async function daemon(runner: Runner, env: Environment, signal: AbortSignal): Promise<Finding> {
  try {
    await daemonReadsMarkup(runner, env, signal);
    return { status: 'ok', message: 'Notifications can be sent.' };
  } catch (error) {
    const fix = env.DBUS_SESSION_BUS_ADDRESS
      ? installCommand('dunst')
      : installCommand('dbus-user-session', { dnf: 'dbus', pacman: 'dbus', zypper: 'dbus-1' });
    return { status: 'missing', message: messageOf(error), fix };
  }
}

export async function diagnose(
  { runner, options }: ToolsetContext<DialogsOptions>,
  signal: AbortSignal,
): Promise<Finding[]> {
  const env = await graphicalEnvironment(runner, signal);
  return [
    display(env),
    backend(options.backend, env),
    await daemon(runner, env, signal),
    isInstalled('notify-send', env)
      ? { status: 'ok', message: 'notify-send is installed.' }
      : {
          status: 'optional',
          message: 'Without notify-send, notifications have no urgency.',
          fix: installNotifySend(),
        },
    isInstalled('xdg-open', env)
      ? { status: 'ok', message: 'xdg-open is installed.' }
      : { status: 'missing', message: 'xdg_open needs xdg-open.', fix: installCommand('xdg-utils') },
  ];
}
