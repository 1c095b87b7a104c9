import type { Runner } from '../../process/command.ts';
import { runAndCollect, succeeded } from '../../process/run-and-collect.ts';
import { UserError } from '../../support/errors.ts';
import { graphicalEnvironment, hasDisplay, NO_DISPLAY } from '../graphical-environment.ts';
import { installCommand } from '../packages.ts';
import { isInstalled } from './backends.ts';
import { checkedTarget } from './open-target.ts';

/** On some desktops xdg-open lasts as long as the application. One that has not failed by now counts as started. */
const STARTING_SECONDS = 2;

/** The application gets a session of its own and none of the call's pipes, so that it outlives the call. */
const DETACHED = 'exec setsid --fork --wait xdg-open "$1" </dev/null >/dev/null 2>&1';

/** Throws if the target may not be opened, or cannot be. */
export async function prepareOpening(runner: Runner, target: string, signal: AbortSignal) {
  const session = await graphicalEnvironment(runner, signal);
  const checked = await checkedTarget(target, session.HOME ?? '/');
  if (!hasDisplay(session)) throw new UserError(NO_DISPLAY);
  if (!isInstalled('xdg-open', session)) {
    throw new UserError(`xdg-open is not installed. Fix: ${installCommand('xdg-utils')}`);
  }
  return { session, checked };
}

/** Opens a file, folder or URL in its default application, and gives what was opened. */
export async function openOnDesktop(runner: Runner, target: string, signal: AbortSignal): Promise<string> {
  const { session, checked } = await prepareOpening(runner, target, signal);
  // The user's applications may be in their own folders, and should speak their language.
  const { PATH, LANG } = process.env;
  const env = { ...session, ...(PATH && { PATH: `${session.PATH}:${PATH}` }), ...(LANG && { LANG }) };
  const argv = ['sh', '-c', DETACHED, 'sh', checked];
  const { outcome } = await runAndCollect(runner, { argv, env, timeoutSeconds: STARTING_SECONDS }, signal);
  signal.throwIfAborted();
  if (outcome.kind === 'timedOut' || succeeded({ outcome })) return checked;
  const ending = outcome.kind === 'exited' ? `exited with ${outcome.code}` : 'was killed';
  throw new UserError(
    `No application opened ${checked} (xdg-open ${ending}). Set one with: xdg-mime default APP.desktop TYPE`,
  );
}
