import { parameterTags } from '../support/parameter-tags.ts';
import type { Fail } from './parameters.ts';
import type { ParameterConfig } from './types.ts';
import type { WrittenTool } from './written.ts';

/** Refuses what cannot work in a tool's `saves`, `verify` and `undo`. */
export function checkChange(written: WrittenTool, parameters: readonly ParameterConfig[], fail: Fail): void {
  const { name, readOnly, saves = [], verify, verifySeconds } = written;
  const secrets = parameters.filter(({ secret }) => secret);
  for (const key of ['saves', 'verify', 'undo'] as const) {
    if (!written[key]) continue;
    if (readOnly) fail([key], `tool "${name}" is "readOnly", so it has no change for "${key}"; remove one`);
    const [secret] = parameterTags(String(written[key]), secrets);
    if (!secret) continue;
    const reason = 'it is needed again at an undo, and a secret argument is not stored';
    fail([key], `"${key}" of tool "${name}" cannot use "${secret.name}": ${reason}; use "secrets" instead`);
  }
  for (const [index, path] of saves.entries()) {
    // An item that broke the schema is undefined.
    if (!path || /^(\/|\{\{)/.test(path)) continue;
    const isInOwnHome = path.startsWith('~/') && !written.hosts;
    if (!isInOwnHome) fail(['saves', index], 'write the path of a file to save from "/"');
  }
  if (verifySeconds && !verify) fail(['verifySeconds'], `tool "${name}" has "verifySeconds" but no "verify"; add one`);
}
