import { isDeepStrictEqual } from 'node:util';
import type { Config } from './types.ts';

/** The settings that are read once, at the start, each with its key in the file. */
export const FIXED = {
  listen: 'listenAddr',
  transport: 'transport',
  tmpDir: 'tmpDir',
  stateDir: 'stateDir',
  maxAsyncTasks: 'maxAsyncTasks',
  promoteAfterSeconds: 'promoteAfterSeconds',
  promoteWithProgress: 'promoteWithProgress',
  ignoreArguments: 'ignoreArguments',
  audit: 'audit',
  store: 'store',
  http: 'http',
  limits: 'limits',
} as const satisfies Partial<Record<keyof Config, string>>;

const FIXED_KEYS = Object.keys(FIXED) as (keyof typeof FIXED)[];

function differingKeys(before: object, after: object): string[] {
  const [old, next] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  return [...new Set([...old.keys(), ...next.keys()])].filter((key) => !isDeepStrictEqual(old.get(key), next.get(key)));
}

/** `next` with the running value of each setting that needs a restart, and the names of those that differed. */
export function keepFixedSettings(running: Config, next: Config): { config: Config; needRestart: string[] } {
  const needRestart = FIXED_KEYS.flatMap((key) => {
    if (key === 'http' || key === 'limits') return differingKeys(running[key], next[key]).map((own) => `${key}.${own}`);
    return isDeepStrictEqual(running[key], next[key]) ? [] : [FIXED[key]];
  });
  const kept = Object.fromEntries(FIXED_KEYS.map((key) => [key, running[key]]));
  return { config: Object.freeze({ ...next, ...kept }), needRestart };
}
