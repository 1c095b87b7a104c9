import { UserError } from '../../support/errors.ts';
import { attempt, checkOutcome, requireProgram, run, type Session } from './programs.ts';

const NO_TEXT = /No selection|Nothing is copied|No suitable type|not available as/;

/**
 * wl-copy leaves a process that serves the text until something else is copied, and its own session lets that outlive the
 * call. Under a shell setsid leads no group, so it need not fork, and wl-copy's exit code comes back.
 */
const COPY = 'setsid wl-copy --type "text/plain;charset=utf-8"; exit';

export function requireClipboard(session: Session): void {
  for (const program of ['wl-copy', 'wl-paste']) requireProgram(session, program, 'The clipboard', 'wl-clipboard');
}

export async function readClipboard(session: Session, signal: AbortSignal): Promise<string> {
  requireClipboard(session);
  const argv = ['wl-paste', '--no-newline', '--type', 'text'];
  const { outcome, stdout, stderr, isCut } = await attempt(session, argv, signal);
  if (NO_TEXT.test(stderr)) return '';
  checkOutcome('wl-paste', outcome, stderr);
  if (isCut) throw new UserError('The clipboard holds more than 4 MiB of text. Copy less.');
  return stdout;
}

export async function writeClipboard(session: Session, text: string, signal: AbortSignal): Promise<void> {
  requireClipboard(session);
  await run(session, ['sh', '-c', COPY], signal, text);
}
