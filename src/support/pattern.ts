import { RE2JS } from 're2js';
import { messageOf, UserError } from './errors.ts';

/** Compiles a pattern from a config or a model. RE2 matches in linear time. */
export function compilePattern(pattern: string, flags = 0): RE2JS {
  try {
    return RE2JS.compile(pattern, flags);
  } catch (error) {
    throw new UserError(
      `Not a valid regular expression (${messageOf(error)}). The syntax is RE2's: no lookaround and no backreferences.`,
    );
  }
}
