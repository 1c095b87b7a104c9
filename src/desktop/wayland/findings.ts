import type { Runner } from '../../process/command.ts';
import { UserError } from '../../support/errors.ts';
import type { ScreenFinding } from '../screen.ts';
import { requireClipboard } from './clipboard.ts';
import { chooseKeyboard } from './keyboard.ts';
import { NO_MODIFIED_CLICK, requirePointer } from './pointer.ts';
import { type Session, Unsupported } from './programs.ts';
import { requireScreenshots } from './screenshot.ts';
import { listMonitors } from './windows.ts';
import { YDOTOOL_LIMITS } from './ydotool.ts';

export const NO_OUTLINE = 'A targeted window gets no coloured border on Wayland.';

/** Through the checks that the actions make, so that the two cannot disagree. */
export async function finding(message: string, check: () => unknown): Promise<ScreenFinding> {
  try {
    await check();
    return { status: 'ok', message };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    if (!(error instanceof Unsupported)) return { status: 'missing', message: error.message };
    return { status: error.fix ? 'missing' : 'optional', message: error.reason, fix: error.fix };
  }
}

export const neverPossible = (message: string): ScreenFinding => ({ status: 'optional', message });

/** What does not work, a sentence each. */
export function limitationsAmong(findings: readonly ScreenFinding[]): string[] {
  const lacking = findings.filter(({ status }) => status !== 'ok');
  return [...new Set(lacking.map(({ message, fix }) => new Unsupported(message, fix).message))];
}

/** What works on this compositor, and what does not. */
export async function waylandFindings(
  env: Session['env'],
  runner: Runner,
  signal: AbortSignal,
): Promise<ScreenFinding[]> {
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
  return [...checked, ...[NO_MODIFIED_CLICK, NO_OUTLINE].map(neverPossible)];
}
