import { UserError } from '../../support/errors.ts';

export const UNIT_TYPES = [
  'service',
  'socket',
  'timer',
  'target',
  'mount',
  'automount',
  'swap',
  'path',
  'slice',
  'scope',
  'device',
] as const;

export type UnitType = (typeof UNIT_TYPES)[number];

export const MAX_NAME_LENGTH = 255;

export const hasUnitType = (name: string): boolean => UNIT_TYPES.some((type) => name.endsWith(`.${type}`));

export const withUnitType = (name: string): string => (hasUnitType(name) ? name : `${name}.service`);

export const isUnitName = (name: string): boolean =>
  name.length <= MAX_NAME_LENGTH && hasUnitType(name) && /^[\w:.\\-][\w:.\\@-]*\.[a-z]+$/.test(name);

export const isTemplate = (name: string): boolean => /^[^@]+@\.[a-z]+$/.test(name);

/** The full name of one unit. systemctl would also take a glob or a path, and act on whatever those stand for. */
export function unitName(text: string): string {
  const name = withUnitType(text);
  if (isUnitName(name)) return name;
  throw new UserError('must name one unit, such as nginx or backup.timer, with no wildcard, path or space');
}
