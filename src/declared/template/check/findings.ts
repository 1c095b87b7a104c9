import type { ParameterConfig } from '../../../config/types.ts';
import { problemAt, type TemplateProblem } from '../types.ts';
import { doubted } from './changes.ts';
import { type Guard, type PlainGuard, safeFormOf, type WordGuard } from './guards.ts';
import { type PathRules, pathGuardsOf, type WorkingFolder } from './paths.ts';
import { plainAt, positionsIn, type Sink } from './sink.ts';
import { isFreeText, needsCheck } from './trust.ts';
import { allTraces, holesIn, type Trace, traceKey, tracesIn, type Word, wordKey } from './word.ts';

/**
 * How sure it is that the words being walked are a command.
 * - `sure`: free text that is run there is an error.
 * - `likely`: it is an error only where even a plain word would be run.
 * - `possible`: nothing is an error.
 */
export type Certainty = 'sure' | 'likely' | 'possible';

/** A value in a place where text is parsed. */
interface Reach extends PlainGuard {
  /** No guard can help: a plain word would be run too. */
  readonly runsPlainWord: boolean;
}

function codeProblem(reach: Reach): TemplateProblem {
  const { placeholder } = reach.trace;
  const { parameter, written } = placeholder;
  const harm = reach.runsPlainWord ? 'where even a plain word would be run' : 'so a caller could run any code';
  const isLimitEnough = !reach.runsPlainWord || !reach.sink.safeForm.includes('type: word');
  const fix = isLimitEnough ? safeFormOf(reach) : 'List the choices in "enum"';
  const allow = `If running code is the purpose, set "allowCode: true" on "${parameter.name}".`;
  const narrow = reach.runsPlainWord ? '' : ' With a "validator" it loads, and only plain values pass.';
  return problemAt(placeholder, 'error', `${written} is in ${reach.sink.place}, ${harm}. ${fix}. ${allow}${narrow}`);
}

function guardNote(reach: Reach): TemplateProblem {
  const { placeholder } = reach.trace;
  const message =
    `${placeholder.written} may reach ${reach.sink.place}, so a call passes only with ${reach.plain.words}. ` +
    `${safeFormOf(reach)}. If any text is safe there, set "allowCode: true" on "${placeholder.parameter.name}".`;
  return problemAt(placeholder, 'note', message);
}

function secretProblem({ placeholder }: Trace, program: string): TemplateProblem {
  const { parameter, written } = placeholder;
  const message =
    `${written} is a secret among the arguments of ${program}, which every account on the machine can read. Give it ` +
    `in "stdin" or "env", or through a pipe, as in curl -H @<(echo "Authorization: Bearer {{${parameter.name}}}"). ` +
    `If the program takes it in no other way, set "allowInArguments: true" on "${parameter.name}".`;
  return problemAt(placeholder, 'error', message);
}

const startsWithValue = ({ leads, form }: Trace) =>
  leads && form !== 'opaque' && form !== 'mixed' && form !== 'laterLines';

/** Collects what a walk through a command finds: problems to report at load, and guards to apply at each call. */
export class Findings {
  readonly #reached = new Map<string, Reach>();
  readonly #secretProblems = new Map<ParameterConfig, TemplateProblem>();
  readonly #guards = new Map<string, Guard>();
  readonly #vetted = new Set<ParameterConfig>();
  readonly #searches: Word[] = [];
  readonly #deleted = new Set<ParameterConfig>();
  #certainty: Certainty = 'sure';
  #scriptFile: string | undefined;

  constructor(private readonly isReadOnly: boolean) {}

  #here(place: string): string {
    return this.#scriptFile ? `${place} (in ${this.#scriptFile})` : place;
  }

  /** The words are run as code, or parsed. */
  runs(words: readonly Word[], given: Sink): void {
    const sink = { ...given, place: this.#here(given.place) };
    const isDoubted = this.#certainty !== 'sure' || this.#scriptFile !== undefined;
    for (const word of words) {
      const holes = holesIn(isDoubted ? doubted(word) : word);
      for (const [at, position] of (holes.length > 0 ? positionsIn(word.text, sink) : []).entries()) {
        const isAtStart = !position.isQuoted && sink.start?.test(position.before) === true;
        for (const trace of holes[at]?.traces ?? []) {
          const { parameter } = trace.placeholder;
          const plain = needsCheck(parameter) && plainAt(sink, trace, position);
          if (!plain) continue;
          // A path with `under` can only choose among the files that the author keeps there.
          const isRun = isAtStart && startsWithValue(trace) && !parameter.under;
          const runsPlainWord = (isRun || trace.form === 'decoded') && this.#certainty !== 'possible';
          const key = [traceKey(trace), plain.words, runsPlainWord].join();
          if (!this.#reached.has(key))
            this.#reached.set(key, { against: 'parsing', trace, sink, plain, runsPlainWord });
        }
      }
    }
  }

  mayRun(words: readonly Word[], sink: Sink): void {
    this.runs(words.map(doubted), sink);
  }

  /** Runs `look` at words that may or may not be a command. What is only possible cannot make a part of it likely. */
  assuming<Result>(certainty: Certainty | undefined, look: () => Result): Result {
    const before = this.#certainty;
    if (certainty && (before !== 'possible' || certainty === 'sure')) this.#certainty = certainty;
    const result = look();
    this.#certainty = before;
    return result;
  }

  /** Runs `look` at a script file that the command names. What it finds is doubted, and names the file. */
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
  guard(against: WordGuard['against'], words: readonly Word[]): void {
    for (const word of words) {
      if (tracesIn(word).length > 0) this.#guards.set(`${against} ${wordKey(word)}`, { against, word });
    }
  }

  /** A program would take these arguments for options, were they to start with a dash. */
  exposes(words: readonly Word[]): void {
    this.guard('option', words);
  }

  /** The words may be paths, or hold some. With a `workingFolder`, a relative one may not lead out of that either. */
  usesPaths(words: readonly Word[], workingFolder?: WorkingFolder, isReadOnly = this.isReadOnly): void {
    const rules: PathRules = { workingFolder, isReadOnly };
    for (const guard of words.flatMap((word) => pathGuardsOf(word, rules))) {
      const { name, place } = guard;
      const key = [place, isReadOnly, wordKey(name), ...holesIn(name).map(({ isUnquoted }) => isUnquoted)];
      this.#guards.set(key.join(), guard);
    }
  }

  /** The words are patterns by which files are found. They are guarded only if what they find is then deleted. */
  searchesBy(words: readonly Word[]): void {
    this.#searches.push(...words);
  }

  deletes(words: readonly Word[]): void {
    for (const { placeholder } of allTraces(words)) this.#deleted.add(placeholder.parameter);
  }

  /** The words are arguments of a process, which any account can list. */
  shows(words: readonly Word[], program: string): void {
    for (const trace of allTraces(words)) {
      const { parameter } = trace.placeholder;
      const isShown = trace.form !== 'opaque' && trace.form !== 'piped';
      if (!isShown || !parameter.secret || parameter.allowInArguments || this.#secretProblems.has(parameter)) continue;
      this.#secretProblems.set(parameter, secretProblem(trace, this.#here(program)));
    }
  }

  get guards(): Guard[] {
    const selections = this.#searches
      .filter((word) => tracesIn(word).some(({ placeholder }) => this.#deleted.has(placeholder.parameter)))
      .map((word): Guard => ({ against: 'everything', word }));
    return [...this.#guards.values(), ...this.#reached.values(), ...selections];
  }

  #isError({ trace: { route, placeholder }, runsPlainWord }: Reach): boolean {
    const { parameter } = placeholder;
    const isFollowed = route === 'carried' ? !this.#vetted.has(parameter) : route !== 'doubted';
    const isNarrowed = parameter.validator !== undefined || (parameter.items ?? parameter.type) === 'unit';
    return runsPlainWord || (isFollowed && isFreeText(parameter) && !isNarrowed);
  }

  /** The gravest problem of each parameter. */
  get problems(): TemplateProblem[] {
    const reached = [...this.#reached.values()];
    const problems = new Map<ParameterConfig, TemplateProblem>();
    for (const reach of [...reached.filter((one) => this.#isError(one)), ...reached]) {
      const { parameter } = reach.trace.placeholder;
      if (problems.has(parameter)) continue;
      if (this.#isError(reach)) problems.set(parameter, codeProblem(reach));
      else if (isFreeText(parameter) && !reach.plain.isWide) problems.set(parameter, guardNote(reach));
    }
    return [...problems.values(), ...this.#secretProblems.values()];
  }
}
