// Runs the rules on lines. config/mask.awk does the same, step for step, where a tool's script searches or cuts text.
import { literalPattern } from '../support/quoting.ts';
import { BLOCKS } from './blocks.ts';
import { type Block, CONTEXT_LENGTH, MASK, type Rule } from './rule.ts';
import { RULES } from './rules.ts';
import { HARMLESS, LINE_LABELS, MASKED, STARTS_WITH_TIME } from './words.ts';

const harmless = new RegExp(HARMLESS);
const masked = new RegExp(MASKED);
const labels = LINE_LABELS.map((pattern) => new RegExp(pattern));
const startsWithTime = new RegExp(STARTS_WITH_TIME);
/** No path or reference is longer, and judging only so much keeps the time linear. */
const JUDGED_LENGTH = 512;

const ESCAPE = '\x1b';
const COLOURS = new RegExp(`${ESCAPE}\\[[0-9;]*[mK]`, 'g');

const optional = (pattern: string | undefined, flags: string) => (pattern ? new RegExp(pattern, flags) : undefined);
const cuePattern = (cues: readonly string[]) => new RegExp(cues.map(literalPattern).join('|'), 'i');

function compileRule({ before, value, after, unless, needs = [], spares, matchesCase, endMark = 0 }: Rule) {
  const flags = matchesCase ? 's' : 'si';
  return {
    before: new RegExp(before, `${flags}g`),
    value: new RegExp(value, `${flags}y`),
    endMark,
    after: optional(after, `${flags}y`),
    unless: optional(unless, flags),
    needs: needs.map((pattern) => new RegExp(pattern)),
    spares: optional(spares, ''),
  };
}

type CompiledRule = ReturnType<typeof compileRule>;

const compileBlock = ({ cues, opens, unless, closes, isIndented, maxLines = Infinity, rule }: Block) => ({
  cues: cuePattern(cues),
  opens: new RegExp(opens, 'i'),
  unless: optional(unless, 'i'),
  closes: optional(closes, 'i'),
  isIndented,
  maxLines,
  rule: rule && compileRule(rule),
});

const compile = () => ({
  groups: RULES.map(({ cues, when, rules }) => ({
    cues: cuePattern(cues),
    when: optional(when, 'i'),
    rules: rules.map(compileRule),
  })),
  blocks: BLOCKS.map(compileBlock),
});

/** Filled at the first use, so that a start does not pay for it. */
let compiled: ReturnType<typeof compile> | undefined;

function matchAt(pattern: RegExp, line: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(line);
}

/** How much of a value's start and end is punctuation that stays readable. */
function marginsOf(value: string): [start: number, end: number] {
  const [opening, quote] = /^\$?(["'])/.exec(value) ?? [];
  if (!opening || !quote) return [0, /[,;]$/.test(value) ? 1 : 0];
  return [opening.length, value.length > opening.length && value.endsWith(quote) ? 1 : 0];
}

function isSecret(text: string, { needs, spares }: CompiledRule): boolean {
  const judged = text.slice(0, JUDGED_LENGTH);
  return judged !== '' && needs.every((need) => need.test(judged)) && !spares?.test(judged) && !harmless.test(judged);
}

function applyRule(line: string, rule: CompiledRule): string {
  let result = '';
  let copiedTo = 0;
  let from = 0;
  for (let found = matchAt(rule.before, line, 0); found; found = matchAt(rule.before, line, from)) {
    const start = found.index + found[0].length;
    from = Math.max(start, found.index + 1);
    if (masked.test(line.slice(start, start + MASK.length + 2))) continue;
    if (rule.unless?.test(line.slice(Math.max(0, found.index - CONTEXT_LENGTH), start))) continue;
    const [matched = ''] = matchAt(rule.value, line, start) ?? [];
    const value = matched.slice(0, matched.length - rule.endMark);
    if (!value) continue;
    from = start + value.length;
    if (rule.after && !matchAt(rule.after, line, from)) continue;
    const [opening, closing] = marginsOf(value);
    if (!isSecret(value.slice(opening, value.length - closing), rule)) continue;
    result += line.slice(copiedTo, start + opening) + MASK;
    copiedTo = from - closing;
  }
  return result + line.slice(copiedTo);
}

/** A list's dash counts, so that its items lie inside the key above them. */
const depthOf = (line: string) => /^[ \t]*(- )?/.exec(line)?.[0].length ?? 0;

function labelOf(line: string): string {
  if (startsWithTime.test(line)) return '';
  return labels.find((label) => label.test(line))?.exec(line)?.[0] ?? '';
}

/** The block that the next line may lie in. */
export interface OpenBlock {
  readonly index: number;
  readonly depth: number;
  readonly lines: number;
}

/** Masks the lines of one text, given in order. Each line stays one line, so line numbers hold. */
export class LineMasker {
  readonly #rules: ReturnType<typeof compile>;

  constructor(public open?: OpenBlock) {
    compiled ??= compile();
    this.#rules = compiled;
  }

  /** `line` has no line feed. */
  mask(line: string): string {
    // A log may colour a name and its value apart. The colours stay on a line that has no secret.
    const plain = line.includes(ESCAPE) ? line.replace(COLOURS, '') : line;
    const result = this.#maskPlain(plain);
    return result === plain ? line : result;
  }

  #maskPlain(given: string): string {
    const ending = given.endsWith('\r') ? '\r' : '';
    const original = ending ? given.slice(0, -1) : given;
    const label = labelOf(original);
    const line = label + this.#maskAsInFile(original.slice(label.length));
    if (!label) return line + ending;
    // What looks like a label may be part of the line, or name its secret, so the whole is read too.
    if (!this.open) this.#openBlock(original);
    return this.#applyRules(line, original) + ending;
  }

  #maskAsInFile(line: string): string {
    if (line.trim() === '') return line;
    const block = this.#enter(line);
    if (block && !block.rule && /^[ \t]*[A-Za-z0-9+/=]+$/.test(line)) return line;
    if (!this.open) this.#openBlock(line);
    return this.#applyRules(block?.rule ? applyRule(line, block.rule) : line, line);
  }

  #applyRules(partlyMasked: string, original: string): string {
    let line = partlyMasked;
    for (const { cues, when, rules } of this.#rules.groups) {
      if (cues.test(original) && (!when || when.test(original))) line = rules.reduce(applyRule, line);
    }
    return line;
  }

  /** Gives the block that holds this line, and notes whether it goes on. */
  #enter(line: string) {
    const { open } = this;
    const block = open && this.#rules.blocks[open.index];
    this.open = undefined;
    if (!block || (block.isIndented && depthOf(line) <= open.depth)) return undefined;
    const lines = open.lines + 1;
    if (lines < block.maxLines && !block.closes?.test(line)) this.open = { ...open, lines };
    return block;
  }

  #openBlock(line: string): void {
    // What opens a block stands at the end of its line.
    const end = line.slice(-JUDGED_LENGTH);
    const index = this.#rules.blocks.findIndex(
      ({ cues, opens, unless }) => cues.test(end) && opens.test(end) && !unless?.test(end),
    );
    if (index >= 0) this.open = { index, depth: depthOf(line), lines: 0 };
  }
}
