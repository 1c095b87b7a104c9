// A service that was set up by hand runs commands in its own unit, with the rights that its drop-ins give to all of
// them. This reads those rights, for `check` to judge tools by.
import { existsSync } from 'node:fs';
import type { ProfileConfig } from '../config/types.ts';
import { UserError } from '../support/errors.ts';
import { manualSection } from './manual.ts';
import { UNIT_FILE, unitText, valuesOf } from './service-unit.ts';
import { HEADER } from './units/text.ts';

export interface ServiceByHand extends Pick<ProfileConfig, 'network' | 'write'> {
  readonly allowsSudo: boolean;
}

const wordsOf = (text: string, setting: string): string[] =>
  valuesOf(text, setting)
    .flatMap((value) => value.match(/"[^"]*"|\S+/g) ?? [])
    .map((word) => word.replaceAll('"', ''));

/** Describes a service that was set up by hand. Gives nothing if there is none, or if `sysgate install` made it. */
export function serviceByHand(): ServiceByHand | undefined {
  if (!existsSync(UNIT_FILE)) return undefined;
  const text = unitText();
  if (text.startsWith(HEADER)) return undefined;
  const families = wordsOf(text, 'RestrictAddressFamilies');
  const isDenied = wordsOf(text, 'IPAddressDeny').length > 0 && wordsOf(text, 'IPAddressAllow').length === 0;
  return {
    network: !isDenied && (families.length === 0 || families.includes('AF_INET')),
    write: wordsOf(text, 'ReadWritePaths').map((path) => path.replace(/^[-+]+/, '')),
    allowsSudo: !/^(yes|true|on|1)$/.test(wordsOf(text, 'NoNewPrivileges').at(-1) ?? 'no'),
  };
}

export function requireNoServiceByHand(): void {
  if (!serviceByHand()) return;
  const steps = manualSection('service-by-hand.md', 'Moving to an install').replace(/^```\w*\n/gm, '');
  throw new UserError(`The service here was set up by hand, and goes on working. Nothing was changed.\n\n${steps}`);
}
