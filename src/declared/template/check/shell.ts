import type { SyntaxNode } from 'unbash';
import type { Placeholder } from '../expand.ts';
import { anyOutput, blur, doubted } from './changes.ts';
import { Files } from './files.ts';
import { Findings } from './findings.ts';
import { joinVariables, State, UNSET, type Variable } from './state.ts';
import { EMPTY, exactly, type Word } from './word.ts';

/** How values enter a script. */
export interface Sources {
  /** The variables that carry them, by name. */
  readonly variables: ReadonlyMap<string, Placeholder>;
  /** The placeholder that each reference was written as, by its position in the script. */
  readonly references: ReadonlyMap<number, Placeholder>;
}

/** The two ways into the check that its parts need of each other. Each returns what would be printed. */
interface Steps {
  walk(shell: Shell, node: SyntaxNode): Word;
  invoke(shell: Shell, words: readonly Word[]): Word;
}

/** Past this many steps, counting each turn of a loop and each call of a function, the check gives up. */
const MAX_STEPS = 50_000;

/** A make-believe bash, which runs a script with holes in place of the values and notes where they go. */
export class Shell {
  readonly findings = new Findings();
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
  #hasGivenUp = false;

  constructor(
    readonly sources: Sources,
    private readonly steps: Steps,
  ) {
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
    return doubted(
      blur(
        values.map((placeholder) => exactly(placeholder)),
        'anywhere',
      ),
    );
  }

  walk(node: SyntaxNode | undefined): Word {
    if (!node) return EMPTY;
    if (++this.#steps <= MAX_STEPS) return this.steps.walk(this, node);
    return this.#giveUp();
  }

  invoke(words: readonly Word[]): Word {
    return ++this.#steps <= MAX_STEPS ? this.steps.invoke(this, words) : this.#giveUp();
  }

  /** Nothing more is followed, so any value may be run, and any word of one may be an option. */
  #giveUp(): Word {
    if (this.#hasGivenUp) return EMPTY;
    this.#hasGivenUp = true;
    const values = [...this.sources.variables.values()].map((placeholder) => exactly(placeholder));
    this.findings.guard('option', [blur(values, 'words')]);
    const safeForm = 'Move part of the script to a file of its own';
    this.findings.mayRun([this.anyValue], { place: 'a part of the script that is too long to follow', safeForm });
    return EMPTY;
  }

  set(name: string, variable: Variable): void {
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
