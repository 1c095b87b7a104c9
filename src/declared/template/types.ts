import type { Arguments } from '../../catalog/parameter.ts';
import type { Diagnostic } from '../../config/types.ts';

export interface TemplateProblem {
  readonly severity: Diagnostic['severity'];
  /** The cause and the safe form. */
  readonly message: string;
  /** The part of the template to point at, as written. */
  readonly excerpt?: string;
  /** How many copies of the excerpt come before the one that is meant. */
  readonly skip?: number;
  /** Which item, when the command is a list. */
  readonly index?: number;
  /** Where the excerpt is, when a command's problem lies in another key of its tool, such as `stdin`. */
  readonly path?: readonly string[];
}

/** Where a tag stands in a config. */
export interface Spot extends Pick<TemplateProblem, 'skip' | 'index' | 'path'> {
  readonly written: string;
}

export function problemAt(spot: Spot, severity: TemplateProblem['severity'], message: string): TemplateProblem {
  const { written, skip, index, path } = spot;
  return { severity, message, excerpt: written, skip, index, path };
}

export interface Compiled<Output> {
  readonly problems: readonly TemplateProblem[];
  /** Takes checked arguments, and throws a UserError for a value that it must refuse. Unusable after an error. */
  render(args: Arguments): Output;
}

/** A program to start. Values travel in `env` or as whole items of `argv`, never inside a script. */
export interface Invocation {
  readonly argv: readonly string[];
  readonly pipedTo?: readonly (readonly string[])[];
  readonly env: Readonly<Record<string, string>>;
  /** For a person to read: the script in `argv`, without what was added to make it stop at a failure. */
  readonly script?: string;
}
