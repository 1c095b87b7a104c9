import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { split } from 'shlex';
import { messageOf, UserError } from '../../support/errors.ts';
import { expandHome } from '../../support/paths.ts';

/** ssh's flags that say where and how to log in. The rest would undo what sysgate fixes, such as "no forwarding". */
const WITH_VALUE = [...'oJlpiFbBcm'];
const SWITCHES = [...'46'];
/** Compression, quietness and a terminal, which make no difference to where a command runs. */
const DROPPED = [...'CqvtT'];
const WITH_FILE = [...'iF'];
/** Ansible's default, and of no use to a gateway, which keeps its own connections. */
const SHARING = /^\s*Control(Master|Persist|Path)\b/i;
/** sysgate always checks a host's key. With these, no key could ever be known, nor accepted as the fault advises. */
const NO_KEY_CHECK = /^\s*(StrictHostKeyChecking\b|UserKnownHostsFile[\s="]+\/dev\/null[\s"]*$)/i;

const FLAGS = Object.fromEntries([
  ...WITH_VALUE.map((flag) => [flag, { type: 'string', short: flag }]),
  ...[...SWITCHES, ...DROPPED].map((flag) => [flag, { type: 'boolean', short: flag }]),
]);

/** An inventory's arguments for ssh, as sysgate passes them on. Throws a UserError for any that it cannot. */
export function sshArguments(text: string, folder: string): string[] {
  return tokensOf(text).flatMap((token) => {
    if (token.kind !== 'option' || DROPPED.includes(token.name)) return [];
    const { name, value } = token;
    if (value === undefined) return `-${name}`;
    if (name === 'o' && (SHARING.test(value) || NO_KEY_CHECK.test(value))) return [];
    return [`-${name}`, WITH_FILE.includes(name) ? resolve(folder, expandHome(value)) : value];
  });
}

function tokensOf(text: string) {
  try {
    return parseArgs({ args: split(text), options: FLAGS, tokens: true }).tokens;
  } catch (error) {
    throw new UserError(messageOf(error));
  }
}
