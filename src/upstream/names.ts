// What a server's tools, prompts and resources are called here. A name depends on nothing else that is served.
import type { ServerConfig } from '../config/types.ts';
import { digestOf } from '../support/digest.ts';

/** The most that model APIs take. */
const MAX_NAME_LENGTH = 64;
const MARK_LENGTH = 8;

/** A name that has to be changed ends in a mark of the original, so that two never become one. */
export function servedName({ prefix }: ServerConfig, name: string): string {
  const whole = prefix + name;
  if (whole.length <= MAX_NAME_LENGTH && /^[\w-]+$/.test(whole)) return whole;
  const start = whole.replace(/[^\w-]/g, '_').slice(0, MAX_NAME_LENGTH - MARK_LENGTH - 1);
  return `${start}_${digestOf(name).slice(0, MARK_LENGTH)}`;
}

/** Goes before each of its URIs, so that no server can stand in for another's resource, or come under its role. */
export const uriPrefixOf = ({ prefix }: ServerConfig): string => `mcp://${prefix.slice(0, -'__'.length)}/`;
