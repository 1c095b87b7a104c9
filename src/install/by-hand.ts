// A service that was set up by hand runs commands in its own unit, with the rights that its drop-ins give to all of
// them. This reads those rights, for `check` to judge tools by.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import type { ProfileConfig } from '../config/types.ts';
import { GATEWAY_DROP_IN, GATEWAY_UNIT, SERVICE_CONFIG, UNIT_FOLDER } from './layout.ts';
import { HEADER } from './units/text.ts';

const UNIT_FILE = `${UNIT_FOLDER}/${GATEWAY_UNIT}`;

export interface ServiceByHand extends Pick<ProfileConfig, 'groups' | 'capabilities' | 'network' | 'write'> {
  readonly allowsSudo: boolean;
  readonly configFile: string;
}

function unitText(): string {
  const folder = `${UNIT_FILE}.d`;
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.conf')) : [];
  const dropIns = names.sort().map((name) => `${folder}/${name}`);
  return [UNIT_FILE, ...dropIns.filter((file) => file !== GATEWAY_DROP_IN)]
    .map((file) => readFileSync(file, 'utf8'))
    .join('\n');
}

/** The words of a setting that may be repeated. An empty value clears those before it. */
function wordsOf(text: string, setting: string): string[] {
  let words: string[] = [];
  for (const [, value = ''] of text.matchAll(new RegExp(`^[ \\t]*${setting}[ \\t]*=(.*)$`, 'gm'))) {
    const added = (value.match(/"[^"]*"|\S+/g) ?? []).map((word) => word.replaceAll('"', ''));
    words = added.length === 0 ? [] : [...words, ...added];
  }
  return words;
}

/** Describes a service that was set up by hand. Gives nothing if there is none, or if `sysgate install` made it. */
export function serviceByHand(): ServiceByHand | undefined {
  if (!existsSync(UNIT_FILE)) return undefined;
  const text = unitText();
  if (text.startsWith(HEADER)) return undefined;
  const families = wordsOf(text, 'RestrictAddressFamilies');
  const isDenied = wordsOf(text, 'IPAddressDeny').length > 0 && wordsOf(text, 'IPAddressAllow').length === 0;
  const namedConfig = wordsOf(text, 'Environment').findLast((word) => word.startsWith('SYSGATE_CONFIG='));
  return {
    groups: wordsOf(text, 'SupplementaryGroups'),
    capabilities: wordsOf(text, 'AmbientCapabilities'),
    network: !isDenied && (families.length === 0 || families.includes('AF_INET')),
    write: wordsOf(text, 'ReadWritePaths').map((path) => path.replace(/^[-+]+/, '')),
    allowsSudo: !/^(yes|true|on|1)$/.test(wordsOf(text, 'NoNewPrivileges').at(-1) ?? 'no'),
    configFile: namedConfig?.replace('SYSGATE_CONFIG=', '') ?? SERVICE_CONFIG,
  };
}
