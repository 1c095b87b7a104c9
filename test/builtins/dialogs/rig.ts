import { vi } from 'vitest';
import { configFile } from '../../helpers/files.ts';
import { openGateway } from '../../helpers/gateway.ts';

export const AWKWARD = 'a && b <x> &amp; snake_case C:\\new %s Spaß 漢字';

const SESSION_NAMES = ['DISPLAY', 'WAYLAND_DISPLAY', 'XAUTHORITY', 'DBUS_SESSION_BUS_ADDRESS', 'XDG_CURRENT_DESKTOP'];

/** Hides the desktop of whoever runs the tests. `runtime` stands in for their systemd manager's folder. */
export const withoutDesktop = (runtime) => ({
  ...Object.fromEntries(SESSION_NAMES.map((name) => [name, ''])),
  DESKTOP_SESSION: '',
  XDG_RUNTIME_DIR: runtime,
});

/** A gateway in this process whose desktop is `env`. Undo it with `vi.unstubAllEnvs`. */
export async function gatewayOn(env, dialogs = {}, spec = {}) {
  for (const [name, value] of Object.entries({ ...withoutDesktop(''), ...env })) vi.stubEnv(name, value);
  const gateway = await openGateway(configFile({ builtins: { dialogs }, ...spec }));
  async function json(name, args, context) {
    const { text, isError } = await gateway.call(name, args, context);
    if (isError) throw new Error(text);
    return JSON.parse(text);
  }
  return { ...gateway, json };
}

/** The text of a window's widgets, without the marks that have no width. */
export const shownIn = async (window) =>
  (await window.widgets()).map(({ name }) => name.replace(/[\u200B\u2060]/g, '').replaceAll('\u2028', '\n'));
