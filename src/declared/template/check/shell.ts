import type { SyntaxNode } from 'unbash';
import type { Placeholder } from '../expand.ts';
import { anyOutput, blur, doubted, opaque } from './changes.ts';
import { Files } from './files.ts';
import { Findings } from './findings.ts';
import type { WorkingFolder } from './paths.ts';
import { joinVariables, State, UNSET, type Variable } from './state.ts';
import { EMPTY, exactly, type Hole, MAX_PARTS, TooInvolved, type Word } from './word.ts';

/** How values enter a script. */
export interface Sources {
  /** The variables that carry them, by name. */
  readonly variables: ReadonlyMap<string, Placeholder>;
  /** The placeholder that each reference was written as, by its position in the script. */
  readonly references: ReadonlyMap<number, Placeholder>;
  /** The command is a list of arguments, so even `echo` is a process of its own. */
  readonly isList: boolean;
}

/** The two ways into the check that its parts need of each other. Each returns what would be printed. */
interface Steps {
  walk(shell: Shell, node: SyntaxNode): Word;
  invoke(shell: Shell, words: readonly Word[]): Word;
}

/** Past this many steps, counting each turn of a loop and each call of a function, the check gives up. */
const MAX_STEPS = 50_000;
/** {{#each}} repeats its text for each item of an array. */
const STEPS_AN_ITEM = 50;
const PARTS_A_STEP = 20;

const sizeOf = (words: readonly Word[]) => words.reduce((size, { parts }) => size + parts.length, 0);

/** A make-believe bash, which runs a script with holes in place of the values and notes where they go. */
export class Shell {
  readonly findings: Findings;
  readonly files = new Files();
  /** Each body that a function has been given, as it is not known which branch defined it. */
  functions = new Map<string, Set<SyntaxNode>>();
  /** The functions that are running, innermost last, each with the variables that its `local`s hide. */
  readonly frames: { readonly name: string; readonly hidden: Map<string, Variable> }[] = [];
  aliases = new Set<string>();
  /** The files that `source` has read, which may define functions. */
  sourced = new Set<string>();
  readonly called = new Set<SyntaxNode>();
  traps = new Map<string, Word>();
  /** The nested scripts that are being walked. */
  readonly scripts = new Set<string>();
  /** The holes in the text of those scripts, each of which is parsed with a numbered mark in its place. */
  readonly pasted: Hole[] = [];
  workingFolder: WorkingFolder = 'private';
  /** All that each variable has held, for a trap, which may run at any time. */
  readonly everHeld = new Map<string, Variable>();
  /** The `>( )` scripts of the current command, which read what it writes. */
  readers: SyntaxNode[] = [];
  /** The states that left the innermost loop or function early. */
  left: Record<'loop' | 'function', State[]> = { loop: [], function: [] };
  /** How many loops are open. */
  loops = 0;
  state: State;
  input = EMPTY;
  /** The options that the script has turned on anywhere, by their long names. */
  readonly options = new Set<string>();
  readonly #initial = new Map<string, Variable>();
  #steps = 0;

  constructor(
    readonly sources: Sources,
    private readonly steps: Steps,
    isReadOnly: boolean,
  ) {
    this.findings = new Findings(isReadOnly);
    for (const [name, placeholder] of sources.variables) {
      this.#initial.set(name, { lists: [[exactly(placeholder)]], flags: '' });
    }
    this.state = new State((name) => this.initial(name));
  }

  /** What a variable holds before the script sets it. */
  initial(name: string): Variable {
    return this.#initial.get(name) ?? UNSET;
  }

  /** Text that may hold any value, as the environment does. */
  get anyValue(): Word {
    const values = [...this.sources.variables.values()].filter(({ item }) => item === undefined);
    const words = values.map((placeholder) => exactly(placeholder));
    return opaque(doubted(blur(words, 'anywhere')));
  }

  walk(node: SyntaxNode | undefined): Word {
    if (!node) return EMPTY;
    this.#spend(1);
    return this.steps.walk(this, node);
  }

  invoke(words: readonly Word[]): Word {
    this.#spend(1 + sizeOf(words) / PARTS_A_STEP);
    return this.steps.invoke(this, words);
  }

  #spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps > MAX_STEPS + STEPS_AN_ITEM * this.sources.variables.size) throw new TooInvolved();
  }

  set(name: string, variable: Variable): void {
    const size = sizeOf(variable.lists.flat());
    if (size > MAX_PARTS) throw new TooInvolved();
    this.#spend(size / PARTS_A_STEP);
    this.state.variables.set(name, variable);
    if (name !== '_') this.everHeld.set(name, joinVariables(this.everHeld.get(name) ?? variable, variable));
  }

  /** Runs `body` with other input. */
  reading(input: Word, body: () => Word): Word {
    const before = this.input;
    this.input = input;
    const output = body();
    this.input = before;
    return output;
  }

  /** Runs `body` for each of several things that may happen at this point, each from the same state. */
  anyOf<Way>(ways: readonly Way[], body: (way: Way) => Word): Word {
    const start = this.state;
    const ends: State[] = [];
    const outputs = ways.map((way) => {
      this.state = ways.length > 1 ? start.copy() : start;
      const output = body(way);
      ends.push(this.state);
      return output;
    });
    this.state = ends.reduce((state, other) => state.join(other));
    return anyOutput(outputs);
  }

  /** Runs `body` as a child process, which leaves the variables here as they are. */
  subshell(body: () => Word): Word {
    const { state, left } = this;
    this.state = state.copy();
    this.left = { loop: [], function: [] };
    const output = this.reading(this.input, body);
    this.state = state;
    this.left = left;
    return output;
  }

  /** Runs `body`, a loop or a function, and takes up the states that leave it early. */
  enclosing(kind: 'loop' | 'function', body: () => Word): Word {
    const outer = this.left[kind];
    this.left[kind] = [];
    const output = body();
    this.state = this.left[kind].reduce((state, other) => state.join(other), this.state);
    this.left[kind] = outer;
    return output;
  }
}
