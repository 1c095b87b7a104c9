import type { Runner } from '../../process/command.ts';
import { UserError } from '../../support/errors.ts';
import { requireClipboard } from './clipboard.ts';
import { chooseKeyboard } from './keyboard.ts';
import { NO_MODIFIED_CLICK, requirePointer } from './pointer.ts';
import { type Session, Unsupported } from './programs.ts';
import { requireScreenshots } from './screenshot.ts';
import { listMonitors } from './windows.ts';
import { YDOTOOL_LIMITS } from './ydotool.ts';

export const NO_OUTLINE = 'A targeted window gets no coloured border on Wayland.';

export interface WaylandFinding {
  readonly status: 'ok' | 'optional' | 'missing';
  readonly message: string;
  readonly fix?: string;
}

/** Through the checks that the actions make, so that the two cannot disagree. */
async function finding(message: string, check: () => unknown): Promise<WaylandFinding> {
  try {
    await check();
    return { status: 'ok', message };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    if (!(error instanceof Unsupported)) return { status: 'missing', message: error.message };
    return { status: error.fix ? 'missing' : 'optional', message: error.reason, fix: error.fix };
  }
}

/** What works on this compositor, and what does not. */
export async function waylandFindings(
  env: Session['env'],
  runner: Runner,
  signal: AbortSignal,
): Promise<WaylandFinding[]> {
  const session = { env, runner };
  const checked = await Promise.all([
    finding('Windows are listed and arranged through swaymsg.', () => listMonitors(session, signal)),
    finding('The pointer works through swaymsg.', () => requirePointer(session, signal)),
    finding('Keys are sent through wtype.', async () => {
      if ((await chooseKeyboard(session, signal)).program === 'ydotool') throw new Unsupported(YDOTOOL_LIMITS);
    }),
    finding('Screenshots are taken through grim.', () => requireScreenshots(session, signal)),
    finding('The clipboard works through wl-clipboard.', () => requireClipboard(session)),
  ]);
  const always = [NO_MODIFIED_CLICK, NO_OUTLINE].map((message) => ({ status: 'optional', message }) as const);
  return [...checked, ...always];
}
