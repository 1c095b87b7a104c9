// The shape of a masking rule. Two engines run the same rules: lines.ts here, and config/mask.awk in a tool's script.
//
// So a pattern may use only what JavaScript and POSIX read alike: no \s, \w, \d or \b, no look-around, and no lazy
// repeat. Write "{" as [{], and put "\]" first in a class. A count such as {0,40} may follow only a class; awk reads
// it as "at least". Bound each repeat in `before` that could start again inside its own match, so that time stays linear.

export const MASK = '[secret]';

export interface Rule {
  /** What stands just before a secret. It ignores case, as do `value`, `after` and `unless`. */
  readonly before: string;
  /** The secret. Quotes around it, and a comma or semicolon at its end, stay readable. */
  readonly value: string;
  /** How many characters at the end of `value` only mark where it ends. */
  readonly endMark?: number;
  readonly after?: string;
  /** Cancels a match. It is tried on `before` with the `CONTEXT_LENGTH` characters ahead of it. */
  readonly unless?: string;
  /** For a rule that ordinary text fits too. The value must match each of these, with case. */
  readonly needs?: readonly string[];
  /** And not this, with case. */
  readonly spares?: string;
  readonly matchesCase?: boolean;
}

export interface RuleGroup {
  /** The rules are tried only on a line that holds one of these, in any case. With none, they are tried on all. */
  readonly cues: readonly string[];
  /** And only on a line that matches this, in any case. It saves trying a rule at each word of every line. */
  readonly when?: string;
  readonly rules: readonly Rule[];
}

/** A secret on the lines after the one that announces it. */
export interface Block {
  readonly cues: readonly string[];
  readonly opens: string;
  readonly unless?: string;
  /** The last line of the block. */
  readonly closes?: string;
  /** It ends before a line that is no deeper than its first. */
  readonly isIndented?: boolean;
  readonly maxLines?: number;
  /** Applied to each line. A block without one is public, and its lines of base64 stay readable. */
  readonly rule?: Rule;
}

export const CONTEXT_LENGTH = 32;

export const anyOf = (words: string): string => `(${words.trim().split(/\s+/).join('|')})`;

export const group = (cues: string, ...rules: Rule[]): RuleGroup => ({ cues: cues.split(' '), rules });
