import type { CallContext } from '../../catalog/context.ts';
import type { Parameter } from '../../catalog/parameter.ts';
import type { Manager } from '../../linux/systemd/manager.ts';
import { isTemplate, MAX_NAME_LENGTH, unitName } from '../../linux/systemd/names.ts';
import { lookUpUnit } from '../../linux/systemd/unit.ts';

export type ManagerFor = (scope: Manager['scope'], context: CallContext) => Manager;

/** Refuses a unit outside the limit. The limit goes by a unit's real name, which only systemd knows. */
export const unitCheck =
  (managerFor: ManagerFor) =>
  async (unit: { name: string; scope: Manager['scope'] }, context: CallContext): Promise<undefined> => {
    const manager = managerFor(unit.scope, context);
    if (manager.limit && !isTemplate(unit.name)) await lookUpUnit(manager, unit.name);
  };

export const name = {
  type: 'string',
  description: 'The unit, such as nginx or backup.timer.',
  check: (value) => unitName(String(value)),
} as const satisfies Parameter;

export const scope = {
  type: 'string',
  description: 'As systemctl --system or --user.',
  enum: ['system', 'user'],
  default: 'system',
} as const satisfies Parameter;

export const optionalText = (description: string) =>
  ({ type: 'string', description, required: false, maxLength: MAX_NAME_LENGTH }) as const satisfies Parameter;
