import type { Screen, ScreenFinding } from '../screen.ts';
import { requireClipboard } from '../wayland/clipboard.ts';
import { finding, limitationsAmong, NO_OUTLINE, neverPossible } from '../wayland/findings.ts';
import { waylandScreen } from '../wayland/index.ts';
import { boundsOf } from '../wayland/monitors.ts';
import { type Session, Unsupported } from '../wayland/programs.ts';
import { KeptBus } from './bus.ts';
import { PortalInput } from './input.ts';
import { portalKeyboard, TEXT_LIMIT } from './keyboard.ts';
import { portalPointer } from './pointer.ts';
import { PortalCamera } from './screenshot.ts';
import type { PortalTraits, Shell } from './shell.ts';

const FIRST_WITH_RESTORE_TOKENS = 2;
const FORGETS_CONSENT =
  'The pointer and keys work, but this portal cannot remember consent: the user may be asked again each time that ' +
  'sysgate starts.';

/** A desktop whose input and screenshots go through the standard portals, and whose windows through its own shell. */
export function portalScreen(
  session: Session,
  traits: PortalTraits,
  shellOn: (bus: KeptBus, input: PortalInput) => Shell,
): Screen {
  const bus = new KeptBus(session.env.DBUS_SESSION_BUS_ADDRESS);
  const input = new PortalInput(session, bus, traits);
  const camera = new PortalCamera(session.env, bus, traits);
  const shell = shellOn(bus, input);
  const { means, limits, layout: _, ...windowsAndMonitors } = shell;

  /** Asks the user nothing. */
  async function findings(signal: AbortSignal): Promise<ScreenFinding[]> {
    const checked = await Promise.all([
      finding(`${traits.name}'s windows are listed through ${means}.`, () => shell.windows(signal)),
      finding('The pointer and keys work through the RemoteDesktop portal.', async () => {
        if ((await input.requirePortal()) < FIRST_WITH_RESTORE_TOKENS) throw new Unsupported(FORGETS_CONSENT);
      }),
      finding('Screenshots are taken through the Screenshot portal.', () => camera.requirePortal()),
      finding('The clipboard works through wl-clipboard.', () => requireClipboard(session)),
    ]);
    return [...checked, ...[...limits, TEXT_LIMIT, NO_OUTLINE].map(neverPossible)];
  }

  return {
    // For the clipboard, which is the same on every compositor.
    ...waylandScreen(session.env, session.runner),
    ...windowsAndMonitors,
    ...portalPointer(input, shell),
    ...portalKeyboard(session, input, shell),
    knowsStacking: true,
    hasConsent: () => input.isAllowed,
    findings,
    limitations: async (signal) => limitationsAmong(await findings(signal)),
    capture: async (area, maxSide, signal) =>
      camera.capture(boundsOf(await shell.monitors(signal)), area, maxSide, signal),
    async close() {
      await camera.close();
      // The portal ends the remote session with the connection.
      await bus.close();
    },
  };
}
