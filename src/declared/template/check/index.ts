// The check on where a command's values go. It runs the script in a make-believe shell (shell.ts), on text that has
// holes in place of the values (word.ts). bash/ gives the meaning of bash's syntax and builtins, and programs/ that of
// other programs. What is not known is doubted:
//
// - A program's output may hold whatever the program was given.
// - An unknown program may run its arguments, so the name of a shell among them starts a new command.
// - A `--` protects only the program that it is known to belong to.
// - A value that was cut, rewritten or passed through a program may now start with a dash.

import type { SyntaxNode } from 'unbash';
import type { Piece } from '../expand.ts';
import type { TemplateProblem } from '../types.ts';
import { walk } from './bash/control.ts';
import { runWhatIsLeft } from './bash/scripts.ts';
import { exportVariable } from './bash/variables.ts';
import type { Guard } from './guards.ts';
import { invoke } from './programs/invoke.ts';
import { Shell, type Sources } from './shell.ts';
import { NO_WORDS } from './state.ts';
import { concat, EMPTY, exactly, fixed } from './word.ts';

/** What a tool gives its command besides arguments, and what it says of it. */
export interface Surroundings<Template> {
  readonly stdin?: Template;
  readonly env?: Readonly<Record<string, Template>>;
  readonly isReadOnly?: boolean;
  readonly hasWorkingDir?: boolean;
}

interface Checked {
  readonly problems: readonly TemplateProblem[];
  readonly guards: readonly Guard[];
}

const textOf = (pieces: readonly Piece[]) =>
  concat(pieces.map((piece) => (typeof piece === 'string' ? fixed(piece) : exactly(piece, 'carried'))));

export function checkScript(tree: SyntaxNode, sources: Sources, given: Surroundings<readonly Piece[]>): Checked {
  const shell = new Shell(sources, { walk, invoke });
  shell.input = textOf(given.stdin ?? []);
  shell.set('@', NO_WORDS);
  for (const [name, pieces] of Object.entries(given.env ?? {})) exportVariable(shell, name, textOf(pieces));
  const run = () =>
    shell.subshell(() => {
      shell.walk(tree);
      runWhatIsLeft(shell);
      return EMPTY;
    });
  run();
  // A file outlives the call, so an early line may read what a later one wrote.
  if (shell.files.holdValues) run();
  const { problems, guards } = shell.findings;
  return { problems, guards };
}
