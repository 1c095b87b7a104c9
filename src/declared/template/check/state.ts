import { type Alternatives, either } from './changes.ts';
import { allTraces, traceKey, UNKNOWN } from './word.ts';

export interface Variable {
  /** A scalar is a list of one word. */
  readonly lists: Alternatives;
  /** The letters that `declare` gave it. */
  readonly flags: string;
}

/** A variable that the script has not set. It may come from the environment. */
export const UNSET: Variable = { lists: [[UNKNOWN]], flags: '' };

/** A variable with no value. One that only some ways through the script set is taken to have none on the others. */
export const NO_WORDS: Variable = { lists: [[]], flags: '' };

export function joinVariables(a: Variable, b: Variable): Variable {
  if (a === b) return a;
  // `A` makes a subscript safe, so it counts only if both have it. The other flags add risks.
  const flags = [...new Set(a.flags + b.flags)].filter(
    (flag) => flag !== 'A' || (a.flags.includes('A') && b.flags.includes('A')),
  );
  return { lists: either([...a.lists, ...b.lists]), flags: flags.join('') };
}

/** What the shell's variables may hold at one point of a script. The positional parameters are the array `@`. */
export class State {
  constructor(
    /** What a variable holds before the script sets it. */
    private readonly initial: (name: string) => Variable,
    readonly variables = new Map<string, Variable>(),
    /** After `exit`, `return`, `break` or `continue`: no run gets here. */
    public isLeft = false,
  ) {}

  get(name: string): Variable {
    return this.variables.get(name) ?? this.initial(name);
  }

  copy(): State {
    return new State(this.initial, new Map(this.variables), this.isLeft);
  }

  /** The state where two ways through the script meet. */
  join(other: State): State {
    if (this.isLeft !== other.isLeft) return (this.isLeft ? other : this).copy();
    const joined = this.copy();
    for (const name of new Set([...this.variables.keys(), ...other.variables.keys()])) {
      const [first, second] = [this.get(name), other.get(name)];
      joined.variables.set(
        name,
        joinVariables(first === UNSET ? NO_WORDS : first, second === UNSET ? NO_WORDS : second),
      );
    }
    return joined;
  }

  /** Changes whenever a value reaches a variable that it had not reached. */
  get summary(): string {
    const reached = [...this.variables].flatMap(([name, { lists }]) =>
      allTraces(lists.flat()).map((trace) => `${name} ${traceKey(trace)}`),
    );
    return [...new Set(reached)].sort().join('\n');
  }
}
