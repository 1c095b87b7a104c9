// The check on where a command's values go. It runs the script in a make-believe shell (shell.ts), on text that has
// holes in place of the values (word.ts). bash/ gives the meaning of bash's syntax and builtins, and programs/ that of
// other programs. What is not known is doubted:
//
// - A program's output may hold whatever the program was given.
// - An unknown program may run its arguments, so the name of a shell among them starts a new command.
// - A `--` protects only the program that it is known to belong to.
// - A value that was cut, rewritten or passed through a program may now start with a dash.
//
// Doubt narrows the value: the command loads, and each call passes only with plain values there (sink.ts, guards.ts).

import type { SyntaxNode } from 'unbash';
import type { Piece } from '../expand.ts';
import type { TemplateProblem } from '../types.ts';
import { walk } from './bash/control.ts';
import { runWhatIsLeft } from './bash/scripts.ts';
import { exportVariable } from './bash/variables.ts';
import { blur } from './changes.ts';
import type { Guard } from './guards.ts';
import { checkDocuments } from './programs/documents.ts';
import { invoke } from './programs/invoke.ts';
import { Shell, type Sources } from './shell.ts';
import { NO_WORDS } from './state.ts';
import { needsCheck } from './trust.ts';
import { concat, EMPTY, exactly, fixed, TooInvolved } from './word.ts';

/** What a tool gives its command besides arguments, and what it says of it. */
export interface Surroundings<Template> {
  readonly stdin?: Template;
  readonly env?: Readonly<Record<string, Template>>;
  readonly isReadOnly?: boolean;
  readonly hasWorkingDir?: boolean;
  /** The test suite has checked each shape that its command can take, so only the one that a call takes is checked. */
  readonly isFromPack?: boolean;
}

interface Checked {
  readonly problems: readonly TemplateProblem[];
  readonly guards: readonly Guard[];
}

const textOf = (pieces: readonly Piece[]) =>
  concat(pieces.map((piece) => (typeof piece === 'string' ? fixed(piece) : exactly(piece, 'carried'))));

function follow(shell: Shell, tree: SyntaxNode, given: Surroundings<readonly Piece[]>): void {
  shell.input = textOf(given.stdin ?? []);
  shell.workingFolder = given.hasWorkingDir ? 'here' : 'private';
  shell.set('@', NO_WORDS);
  for (const [name, pieces] of Object.entries(given.env ?? {})) exportVariable(shell, name, textOf(pieces));
  checkDocuments(shell, [shell.input]);
  const run = () =>
    shell.subshell(() => {
      checkDocuments(shell, [shell.walk(tree)]);
      runWhatIsLeft(shell);
      return EMPTY;
    });
  run();
  // A file outlives the call, so an early line may read what a later one wrote.
  if (shell.files.holdValues) run();
}

/** Nothing is known of a script that was not followed to its end, so any value may be run there. */
function notFollowed({ variables }: Sources): Checked {
  const placeholders = [...variables.values()];
  const open = placeholders.find(({ parameter }) => needsCheck(parameter));
  const message =
    'The command is too involved to check: it nests too deeply, builds too large a text, or takes too many steps. ' +
    `Simplify it, give "${open?.parameter.name}" an "enum", or set "allowCode: true" on it.`;
  const values = placeholders.map((placeholder) => exactly(placeholder));
  return {
    problems: open ? [{ severity: 'error', message }] : [],
    guards: [{ against: 'option', word: blur(values, 'words') }],
  };
}

export function checkScript(tree: SyntaxNode, sources: Sources, given: Surroundings<readonly Piece[]>): Checked {
  const shell = new Shell(sources, { walk, invoke }, given.isReadOnly ?? false);
  try {
    follow(shell, tree, given);
  } catch (error) {
    if (error instanceof TooInvolved) return notFollowed(sources);
    throw error;
  }
  const { problems, guards } = shell.findings;
  return { problems, guards };
}
