import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { UserError } from '../../support/errors.ts';
import { attempt, checkOutcome, requireProgram, type Session, Unsupported } from './programs.ts';

export const isSway = ({ env }: Session): boolean => Boolean(env.SWAYSOCK);

export function requireSway(session: Session, what: string): void {
  if (!isSway(session)) {
    throw new Unsupported(
      `${what} on this desktop: Wayland leaves that to each compositor, and apart from GNOME and KDE only sway is ` +
        'supported (XDG_CURRENT_DESKTOP names neither, and SWAYSOCK is not set). Act on elements by ref, or with keys.',
    );
  }
  requireProgram(session, 'swaymsg', 'Controlling windows and the pointer', 'sway');
}

function isLive(path: string): boolean {
  const pid = /\/sway-ipc\.\d+\.(\d+)\.sock$/.exec(path)?.[1];
  return pid !== undefined && existsSync(path) && existsSync(`/proc/${pid}`);
}

/** The socket's name holds sway's PID, so a restart changes it. */
function currentSocket(given: string): string {
  const folder = dirname(given);
  if (isLive(given) || !/\/sway-ipc\./.test(given) || !existsSync(folder)) return given;
  const [only, another] = readdirSync(folder)
    .map((name) => join(folder, name))
    .filter(isLive);
  return only && !another ? only : given;
}

async function swaymsg<T>(session: Session, args: readonly string[], signal: AbortSignal): Promise<T> {
  const argv = ['swaymsg', '--raw', '--socket', currentSocket(session.env.SWAYSOCK ?? ''), ...args];
  const { outcome, stdout, stderr } = await attempt(session, argv, signal);
  try {
    return JSON.parse(stdout);
  } catch {
    checkOutcome('sway did not answer', outcome, stderr);
    throw new UserError("sway's answer could not be read. Try again.");
  }
}

export const query = <T>(session: Session, type: 'get_tree' | 'get_outputs' | 'get_seats', signal: AbortSignal) =>
  swaymsg<T>(session, ['--type', type], signal);

/** Commands are made of fixed words and numbers only, since sway's language can start programs. */
export async function command(session: Session, commands: readonly string[], signal: AbortSignal): Promise<void> {
  const replies = await swaymsg<{ success: boolean; error?: string }[]>(session, ['--', commands.join('; ')], signal);
  const refusal = replies.find(({ success }) => !success);
  if (refusal) throw new UserError(`sway refused: ${refusal.error}`);
}

const CAPABILITIES = { pointer: 1, keyboard: 2 };

/** Applications listen only to the kinds of device that the seat has. */
export async function hasDevice(session: Session, kind: keyof typeof CAPABILITIES, signal: AbortSignal) {
  const seats = await query<{ capabilities: number }[]>(session, 'get_seats', signal);
  return seats.some(({ capabilities }) => capabilities & CAPABILITIES[kind]);
}
