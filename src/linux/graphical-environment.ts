import { statSync } from 'node:fs';
import type { Runner } from '../process/command.ts';
import { cleanEnvironment } from '../process/environment.ts';
import { runAndCollect } from '../process/run-and-collect.ts';
import { ownAccount } from '../support/account.ts';

type Environment = Record<string, string>;

const SESSION_NAME =
  /^(HOME|USER|LOGNAME|DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|DBUS_SESSION_BUS_ADDRESS|AT_SPI_BUS_ADDRESS|DESKTOP_SESSION|SWAYSOCK|YDOTOOL_SOCKET|BROWSER|XMODIFIERS|GSETTINGS_BACKEND|GIO_USE_VFS|(XDG|GTK|GDK|GSK|QT|KDE|XCURSOR)_\w+)$/;

const DISPLAY_NAMES = ['DISPLAY', 'WAYLAND_DISPLAY'];

export const hasDisplay = (env: Readonly<Environment>): boolean => DISPLAY_NAMES.some((name) => env[name]);

export const NO_DISPLAY =
  "There is no desktop: neither DISPLAY nor WAYLAND_DISPLAY is set for the server or in the user's systemd manager. " +
  "Pass them in the MCP host's settings, or run `systemctl --user import-environment DISPLAY WAYLAND_DISPLAY XAUTHORITY` " +
  'in the desktop session.';

function sessionVariables(all: NodeJS.ProcessEnv): Environment {
  const env: Environment = {};
  for (const [name, value] of Object.entries(all)) if (value && SESSION_NAME.test(name)) env[name] = value;
  return env;
}

function isOwn(path: string): boolean {
  try {
    return statSync(path).uid === process.getuid?.();
  } catch {
    return false;
  }
}

function account(): Environment {
  const own = ownAccount();
  return own ? { HOME: own.homedir, USER: own.username } : {};
}

const ESCAPES: Environment = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

/** systemctl writes a value that holds special characters as `$'…'`. */
function unquote(value: string): string {
  const quoted = /^\$'(.*)'$/.exec(value)?.[1];
  if (quoted === undefined) return value;
  return quoted.replace(/\\(?:([0-7]{3})|(.))/g, (_, octal: string | undefined, letter: string) =>
    octal ? String.fromCharCode(Number.parseInt(octal, 8)) : (ESCAPES[letter] ?? letter),
  );
}

async function managerVariables(runner: Runner, runtime: string, signal: AbortSignal): Promise<Environment> {
  if (!isOwn(`${runtime}/systemd/private`)) return {};
  const argv = ['systemctl', '--user', 'show-environment'];
  const env = { ...cleanEnvironment(), XDG_RUNTIME_DIR: runtime };
  const { stdout } = await runAndCollect(runner, { argv, env, timeoutSeconds: 5 }, signal);
  const lines = [...stdout.matchAll(/^(\w+)=(.*)$/gm)];
  return sessionVariables(Object.fromEntries(lines.map(([, name, value = '']) => [name, unquote(value)])));
}

/**
 * The clean environment plus the desktop session's variables. MCP hosts often pass only HOME, PATH and USER, so the rest
 * comes from the user's systemd manager. A display is never guessed: check the result with `hasDisplay`.
 */
export async function graphicalEnvironment(runner: Runner, signal: AbortSignal): Promise<Environment> {
  const given = sessionVariables(process.env);
  const runtime = given.XDG_RUNTIME_DIR ?? `/run/user/${process.getuid?.()}`;
  const managed = await managerVariables(runner, runtime, signal);
  // The manager's cookie and toolkit settings are wrong for any display but its own.
  const isSameSession = DISPLAY_NAMES.every((name) => !given[name] || given[name] === managed[name]);
  return {
    ...cleanEnvironment(),
    ...account(),
    ...(isOwn(runtime) && { XDG_RUNTIME_DIR: runtime }),
    ...(isOwn(`${runtime}/bus`) && { DBUS_SESSION_BUS_ADDRESS: `unix:path=${runtime}/bus` }),
    ...(isSameSession && managed),
    ...given,
  };
}
