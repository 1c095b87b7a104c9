import { findProgram } from '../../process/environment.ts';
import type { Collected } from '../../process/run-and-collect.ts';
import { cutTo } from '../../support/quoting.ts';
import type { BackendChoice, DialogBackendName, Environment, NotifyBackendName } from './types.ts';

export const DIALOG_BACKENDS = ['kdialog', 'zenity'] as const;

export const isInstalled = (name: string, env: Environment): boolean => findProgram(name, env.PATH) !== undefined;

/** The desktop's own toolkit first. A backend that the config names is the only one. */
export function dialogOrder(choice: BackendChoice, env: Environment): DialogBackendName[] {
  if (choice !== 'auto') return [choice];
  const desktop = env.XDG_CURRENT_DESKTOP ?? env.DESKTOP_SESSION;
  return !desktop || /kde|plasma|lxqt/i.test(desktop) ? ['kdialog', 'zenity'] : ['zenity', 'kdialog'];
}

/** All three reach the same daemon, but only notify-send passes on the urgency. */
export const notifyOrder = (choice: BackendChoice, env: Environment): NotifyBackendName[] => [
  'notify-send',
  ...dialogOrder(choice, env),
];

/** Leaves out stdout, which may hold a password. */
export function describeFailure(name: string, { outcome, stderr }: Collected): string {
  const ending = outcome.kind === 'exited' ? `exited with ${outcome.code}` : 'did not finish';
  const lines = stderr.split('\n').filter((line) => line.trim());
  const reason = lines.find((line) => /display|connection/i.test(line)) ?? lines.at(-1);
  return `${name} ${ending}${reason ? `: ${cutTo(reason.trim(), 300)}` : ''}`;
}
