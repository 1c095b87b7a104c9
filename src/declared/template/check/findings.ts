import type { ParameterConfig } from '../../../config/types.ts';
import { problemAt, type TemplateProblem } from '../types.ts';
import { blur, doubted } from './changes.ts';
import type { Guard } from './guards.ts';
import { isFreeText, mayHoldDash, mayLead } from './trust.ts';
import { allTraces, type Trace, tracesIn, type Word, wordKey } from './word.ts';

/** A place where text is run. */
export interface Sink {
  /** Completes "{{x}} is in …". */
  readonly place: string;
  /** What to write instead. `{{}}` stands for the placeholder. */
  readonly safeForm: string;
}

export const LIMIT_IT = 'Limit it with "enum", or with "type: word" or "type: integer"';

function codeProblem({ placeholder }: Trace, { place, safeForm }: Sink, isSure: boolean): TemplateProblem {
  const { parameter, written } = placeholder;
  const allow = `set "allowCode: true" on "${parameter.name}"`;
  const fix = safeForm.replaceAll('{{}}', () => (written.startsWith('{{') ? written : `"$${written}"`));
  if (!isSure) {
    const message = `${written} may reach ${place}, and run as code there. ${fix}. If you know that to be safe, ${allow}.`;
    return problemAt(placeholder, 'warning', message);
  }
  if (parameter.validator !== undefined) {
    const message = `${written} is in ${place}, and only its validator keeps it from running as code. If that is strict enough, ${allow}.`;
    return problemAt(placeholder, 'warning', message);
  }
  const message = `${written} is in ${place}, so a caller could run any code. ${fix}. If running code is the purpose, ${allow}.`;
  return problemAt(placeholder, 'error', message);
}

function optionProblem({ placeholder }: Trace, program: string): TemplateProblem {
  const end = /^git( |$)/.test(program) ? '"--end-of-options"' : '"--"';
  const message =
    `${placeholder.written} is cut, rewritten or passed through a program on its way to ${program}, so it may then ` +
    `start with "-" and be taken for an option. Put ${end} before that argument, or test it first: ` +
    `[[ $v != -* ]] || exit 1. If options are the purpose, set "allowLeadingDash: true" on "${placeholder.parameter.name}".`;
  return problemAt(placeholder, 'warning', message);
}

const needsCheck = ({ placeholder: { parameter } }: Trace) => isFreeText(parameter) && !parameter.allowCode;

/** Collects what a walk through a command finds: problems to report at load, and guards to apply at each call. */
export class Findings {
  readonly #reached: { readonly trace: Trace; readonly sink: Sink }[] = [];
  readonly #optionProblems = new Map<ParameterConfig, TemplateProblem>();
  readonly #guards = new Map<string, Guard>();
  readonly #vetted = new Set<ParameterConfig>();
  #isGuessing = false;
  #scriptFile: string | undefined;

  /** The words are run as code. */
  runs(words: readonly Word[], sink: Sink): void {
    const file = this.#scriptFile;
    const place = file ? `${sink.place} (in ${file})` : sink.place;
    for (const trace of allTraces(this.#isGuessing || file ? words.map(doubted) : words)) {
      if (needsCheck(trace)) this.#reached.push({ trace, sink: { ...sink, place } });
    }
  }

  mayRun(words: readonly Word[], sink: Sink): void {
    this.runs(words.map(doubted), sink);
  }

  /** Runs `look` at words that may or may not be a command. While they only may be, nothing is an error. */
  guessing<Result>(isGuess: boolean, look: () => Result): Result {
    const before = this.#isGuessing;
    this.#isGuessing = isGuess;
    const result = look();
    this.#isGuessing = before;
    return result;
  }

  /** Runs `look` at a script file that the command names. Nothing there is an error, and a warning names the file. */
  within(file: string, look: () => void): void {
    const before = this.#scriptFile;
    this.#scriptFile = file;
    look();
    this.#scriptFile = before;
  }

  /** The script tests or rewrites these words, and so may have made their values safe in a way that is not understood. */
  vets(words: readonly Word[]): void {
    for (const { placeholder } of allTraces(words)) this.#vetted.add(placeholder.parameter);
  }

  /** Has each call check the values in these words. */
  guard(against: Guard['against'], words: readonly Word[]): void {
    for (const word of words) {
      if (tracesIn(word).length > 0) this.#guards.set(`${against} ${wordKey(word)}`, { against, word });
    }
  }

  /** `program` would take these arguments for options, were they to start with a dash. */
  exposes(words: readonly Word[], program: string): void {
    this.guard('option', words);
    const receiver = this.#scriptFile ? `${program} (in ${this.#scriptFile})` : program;
    // No call can be checked for a value that is cut anywhere: any dash in it may come first.
    for (const trace of words.flatMap((word) => tracesIn(blur([word])))) {
      const { parameter } = trace.placeholder;
      if (trace.cut !== 'anywhere' || !mayHoldDash(parameter) || mayLead(parameter) || parameter.allowCode) continue;
      if (!this.#optionProblems.has(parameter)) this.#optionProblems.set(parameter, optionProblem(trace, receiver));
    }
  }

  get guards(): Guard[] {
    return [...this.#guards.values()];
  }

  /** The gravest problem of each parameter. */
  get problems(): TemplateProblem[] {
    const isSure = ({ route, placeholder }: Trace) =>
      route === 'carried' ? !this.#vetted.has(placeholder.parameter) : route !== 'doubted';
    const sure = this.#reached.filter(({ trace }) => isSure(trace));
    const problems = new Map<ParameterConfig, TemplateProblem>();
    for (const { trace, sink } of [...sure, ...this.#reached]) {
      const { parameter } = trace.placeholder;
      if (!problems.has(parameter)) problems.set(parameter, codeProblem(trace, sink, isSure(trace)));
    }
    return [...new Map([...this.#optionProblems, ...problems]).values()];
  }
}
