import type { Sink } from '../sink.ts';
import type { Word } from '../word.ts';

/** What a program runs as code. */
export interface CodeUse extends Sink {
  /** The arguments that are code. */
  readonly code: readonly Word[];
  /** The files that it reads code from. */
  readonly files?: readonly Word[];
  readonly runsInput?: boolean;
  /** The code is for a shell, and gets these arguments from `$0` on. */
  readonly positional?: readonly Word[];
  /** What in this language's code would run the data that the code is given. */
  readonly evaluator?: (code: string) => boolean;
  /** Free text there is guarded, and is no error. */
  readonly isDoubt?: boolean;
  /** Each word of the code is a command line of its own. */
  readonly areCommandLines?: boolean;
}

export type Rule = (args: readonly Word[], program: string) => CodeUse | readonly CodeUse[];
export type Rules = readonly (readonly [program: RegExp, rule: Rule])[];
