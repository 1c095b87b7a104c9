import picomatch from 'picomatch';
import { hasUnitType, isUnitName, withUnitType } from './names.ts';

/** The units that may be touched. */
export interface UnitLimit {
  readonly entries: readonly string[];
  /** The entries that are not globs, as full names. */
  readonly named: readonly string[];
  /** `id` is the unit's real name, and `names` has its aliases too. */
  allows(id: string, names: readonly string[]): boolean;
}

/** A glob counts only against the real name: `dbus*` must not reach logind through its alias dbus-org.freedesktop.login1. */
export function unitLimit(entries: readonly string[]): UnitLimit {
  const named = entries.map(withUnitType).filter(isUnitName);
  const globs = entries
    .filter((entry) => entry !== '' && !isUnitName(withUnitType(entry)))
    .flatMap((glob) => (hasUnitType(glob) ? glob : [glob, `${glob}.service`]));
  // A backslash is an ordinary character in a unit's name, and an escape to picomatch.
  const plain = (text: string) => text.replaceAll('\\', '%');
  const matches = picomatch(globs.map(plain), { dot: true, nonegate: true, noextglob: true, posix: true });
  return { entries, named, allows: (id, names) => matches(plain(id)) || names.some((name) => named.includes(name)) };
}
