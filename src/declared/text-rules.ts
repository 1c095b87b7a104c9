import { isIP } from 'node:net';
import type { ScalarType } from '../config/types.ts';
import { isUnitName, withUnitType } from '../linux/systemd/names.ts';
import { dayOf } from './dates.ts';

export interface TextRule {
  readonly words: string;
  holds(text: string): boolean;
}

const MAX_HOST_NAME_LENGTH = 253;
const HOST_LABEL = /^(?!-)[\w-]{1,63}(?<!-)$/;

/** Node also takes a zone such as "%eth0", which may hold any text. */
const isAddress = (text: string) => isIP(text) !== 0 && !text.includes('%');

function isHostName(text: string): boolean {
  const name = text.replace(/\.$/, '');
  // Programs read a name that ends in a number, such as "127.1", as an address in shorthand.
  if (name.length > MAX_HOST_NAME_LENGTH || /(^|\.)(\d+|0x[\da-f]*)$/i.test(name)) return false;
  return name.split('.').every((label) => HOST_LABEL.test(label));
}

export const TEXT_RULES: Partial<Record<ScalarType, TextRule>> = {
  word: { words: 'ASCII letters and digits only', holds: (text) => /^[A-Za-z0-9]+$/.test(text) },
  ip: { words: 'an IPv4 or IPv6 address', holds: isAddress },
  host: { words: 'a host name or an IP address', holds: (text) => isAddress(text) || isHostName(text) },
  unit: { words: "one systemd unit's name", holds: (text) => isUnitName(withUnitType(text)) },
  date: { words: 'a date as YYYY-MM-DD', holds: (text) => dayOf(text) === text },
  filename: {
    words: 'a file name with no folder',
    holds: (text) => /^[^/\p{Cc}]+$/u.test(text) && text !== '.' && text !== '..',
  },
  path: {
    words: 'a path with no control characters or unescaped spaces',
    holds: (text) => text !== '' && !/\p{Cc}|(?<!\\) /u.test(text),
  },
};
