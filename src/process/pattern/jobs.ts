import { compilePattern } from '../../support/pattern.ts';
import { findLines } from './find-lines.ts';
import { replace } from './replace.ts';

/** For each group of texts, whether the pattern is found in any of them. */
function test({ pattern, groups }: { pattern: string; groups: readonly (readonly string[])[] }): boolean[] {
  const compiled = compilePattern(pattern);
  return groups.map((texts) => texts.some((text) => compiled.test(text)));
}

/** What the worker process can do. Call these through `runPattern`. */
export const jobs = { test, replace, findLines };
