import type { CallContext } from '../../catalog/context.ts';
import type { Parameter } from '../../catalog/parameter.ts';
import type { Manager } from '../../linux/systemd/manager.ts';
import { MAX_NAME_LENGTH, unitName } from '../../linux/systemd/names.ts';

export type ManagerFor = (scope: Manager['scope'], context: CallContext) => Manager;

export const name = {
  type: 'string',
  description: 'The unit, such as nginx or backup.timer.',
  check: (value) => unitName(String(value)),
} as const satisfies Parameter;

export const scope = {
  type: 'string',
  description: "The machine's units, or this user's own.",
  enum: ['system', 'user'],
  default: 'system',
} as const satisfies Parameter;

export const optionalText = (description: string) =>
  ({ type: 'string', description, required: false, maxLength: MAX_NAME_LENGTH }) as const satisfies Parameter;
