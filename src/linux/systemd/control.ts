import { setTimeout } from 'node:timers/promises';
import { maskText } from '../../masking/index.ts';
import { succeeded } from '../../process/run-and-collect.ts';
import { UserError } from '../../support/errors.ts';
import { packagedPath } from '../../support/package.ts';
import { failure, type Manager, systemctl, userName } from './manager.ts';
import { findUnit, lookUpUnit, type Unit } from './unit.ts';

export const ACTIONS = ['start', 'stop', 'restart', 'reload', 'enable', 'disable'] as const;

type Action = (typeof ACTIONS)[number];

const JOB_TIMEOUT_SECONDS = 600;
/** systemd calls most services started once they are forked, which is before a bad setting ends them. */
const SETTLE_MS = 500;

interface ControlResult {
  /** As it is after the action. */
  readonly unit: Unit;
  readonly hasFailed: boolean;
  /** What systemctl had to say. */
  readonly remarks: string;
}

export const polkitRulePath = (): string => packagedPath('systemd/50-sysgate.rules');

const changesFiles = (action: Action) => action === 'enable' || action === 'disable';

export const startsUnit = (action: Action): boolean => action !== 'stop' && !changesFiles(action);

function refusal({ remote }: Manager, action: Action, { id }: Unit): UserError {
  if (remote) {
    return new UserError(
      `The user ${remote.user} has no permission to ${action} ${id} on the host. Give the toolset a profile with "user: root".`,
    );
  }
  const fix = changesFiles(action)
    ? `polkit cannot grant that for single units. An administrator can run: sudo systemctl ${action} ${id}`
    : `An administrator can allow it by naming the user and the unit in a copy of ${polkitRulePath()} in /etc/polkit-1/rules.d/.`;
  return new UserError(`The user ${userName()} has no permission to ${action} ${id}. ${fix}`);
}

const isDown = ({ properties: { ActiveState, SubState } }: Unit) =>
  ActiveState === 'failed' || SubState?.startsWith('auto-restart') === true;

/** Leaves out systemctl's advice to run other commands. */
const remarksIn = (stderr: string) =>
  maskText(stderr)
    .replace(/^See .* for details\.$/gm, '')
    .trim();

export async function controlUnit(manager: Manager, action: Action, name: string): Promise<ControlResult> {
  const before = await findUnit(manager, name);
  const result = await systemctl(manager, [action, '--', before.id], JOB_TIMEOUT_SECONDS);
  if (result.outcome.kind === 'timedOut') {
    throw new UserError(
      `systemd is still trying to ${action} ${before.id} after ${JOB_TIMEOUT_SECONDS} s. Check its status later.`,
    );
  }
  if (result.outcome.kind !== 'exited') throw failure('systemctl', result);
  if (!succeeded(result) && /Access denied|interactive authentication|Permission denied/i.test(result.stderr)) {
    throw refusal(manager, action, before);
  }
  const shouldRun = startsUnit(action);
  if (shouldRun) await setTimeout(SETTLE_MS, undefined, { signal: manager.signal });
  // Disabling removes aliases, so the limit may no longer know the unit that it has just admitted.
  const unit = await lookUpUnit({ ...manager, limit: undefined }, before.id);
  return { unit, hasFailed: !succeeded(result) || (shouldRun && isDown(unit)), remarks: remarksIn(result.stderr) };
}
