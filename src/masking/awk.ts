// The masker as an awk program, for a script that searches or cuts text on the machine that has it. The rules are
// written out as code, since gawk would compile a pattern that is held in a variable anew for each line.
// It has few spaces, since it must fit in one argument of 128 KiB together with a script's own program.
import { readFileSync } from 'node:fs';
import { packagedPath } from '../support/package.ts';
import { BLOCKS } from './blocks.ts';
import { type Block, CONTEXT_LENGTH, type Rule, type RuleGroup } from './rule.ts';
import { RULES } from './rules.ts';
import { HARMLESS, LINE_LABELS, MASKED, STARTS_WITH_TIME } from './words.ts';

/** A class with the count that may follow it, an escaped character, or a slash. */
const PIECES = /(\[(?:\\.|[^\]\\])+\])(?:\{(\d+),\d*\})?|\\.|\//g;

/** In the form that mawk, gawk and busybox all read: they differ on counts and on escapes in a class. */
function literal(pattern: string, matchesCase = true): string {
  const source = matchesCase ? pattern : pattern.toLowerCase();
  const posix = source.replace(PIECES, (piece, written?: string, least?: string) => {
    if (!written) return piece === '/' ? '\\/' : piece;
    const set = written.replace(/^(\[\^?)\\\]/, '$1]').replaceAll('/', '\\/');
    return least === undefined ? set : `${set.repeat(Number(least))}${set}*`;
  });
  return `/${posix.replaceAll('\\t', '\t')}/`;
}

const hasCue = (cues: readonly string[]) => cues.map((cue) => `index(_cued,${JSON.stringify(cue)})`).join('||') || '1';

/** Many rules share their long patterns. Each pattern is written once, as a function that matches it. */
const sharedPatterns = new Map<string, string>();

function matches(text: string, pattern: string): string {
  const name = sharedPatterns.get(pattern) ?? `_match${sharedPatterns.size}`;
  sharedPatterns.set(pattern, name);
  return `${name}(${text})`;
}

function ruleCode({
  before,
  value,
  endMark = 0,
  after,
  unless,
  needs = [],
  spares,
  matchesCase = false,
}: Rule): string {
  const pattern = (source: string) => literal(source, matchesCase);
  const hasValue = matches('_rest', pattern(`^(${value})`));
  const conditions = [
    '_passBefore()',
    // `unless` is the slower test, so it comes second. It overwrites RLENGTH, so the value is matched again.
    unless && `${hasValue} && !${matches('_context', pattern(unless))}`,
    hasValue,
    `_passValue(${endMark})`,
    after && `_rest ~ ${pattern(`^(${after})`)}`,
    ...needs.map((need) => matches('_judged', literal(need))),
    spares && `!${matches('_judged', literal(spares))}`,
  ];
  const repeat = before.startsWith('^') ? 'if' : 'while';
  // With nothing after it, "^" would match ahead of the filler, and the search would never move on.
  const later = before.replace(/\|\^\)$/, ')');
  const [first, next] = [before, later].map((source) => `match(_ahead,${pattern(source)})`);
  const find = later === before ? first : `(_from == 1 ? ${first} : ${next})`;
  const search = `_startRule(${Number(matchesCase)});${repeat}(_isLeft()&&${find})`;
  return `${search}if(${conditions.filter(Boolean).join('&&')})_hideValue()`;
}

function groupCode({ cues, when, rules }: RuleGroup): string {
  const conditions = [`(${hasCue(cues)})`, when && `_cued ~ ${literal(when, false)}`];
  return `if (${conditions.filter(Boolean).join('&&')}) {\n${rules.map(ruleCode).join('\n')}\n}`;
}

function openingCode({ cues, opens, unless, isIndented = false, maxLines = 0, rule }: Block, index: number): string {
  const conditions = [`(${hasCue(cues)})`, `end ~ ${literal(opens)}`, unless && `!${matches('end', literal(unless))}`];
  const terms = [index + 1, Number(isIndented), maxLines, Number(!rule)];
  return `if (${conditions.filter(Boolean).join('&&')}) return _openBlock(source, ${terms.join(', ')})`;
}

const inBlock = (index: number, code: string) => `if (block == ${index + 1}) { ${code} }`;
const awkFunction = (head: string, lines: readonly string[]) => `function ${head}{${lines.join('\n')}}\n`;

function build(): string {
  const engine = readFileSync(packagedPath('config/mask.awk'), 'utf8');
  return [
    engine.replace(/^ *(#.*\n|\n)?/gm, ''),
    awkFunction('_contextLength()', [`return ${CONTEXT_LENGTH}`]),
    awkFunction('_isHarmless(text)', [`return text ~ ${literal(HARMLESS)}`]),
    awkFunction('_isMasked(text)', [`return text ~ ${literal(MASKED)}`]),
    awkFunction('_labelLength(text)', [
      `if (text ~ ${literal(STARTS_WITH_TIME)}) return 0`,
      ...LINE_LABELS.map((label) => `if (match(text,${literal(label)})) return RLENGTH`),
      'return 0',
    ]),
    awkFunction('_applyRules()', RULES.map(groupCode)),
    awkFunction('_findBlock(source, end)', BLOCKS.map(openingCode)),
    awkFunction(
      '_closes(block)',
      BLOCKS.flatMap(({ closes }, index) => (closes ? inBlock(index, `return _cued ~ ${literal(closes)}`) : [])),
    ),
    awkFunction(
      '_applyBlock(block)',
      BLOCKS.flatMap(({ rule }, index) => (rule ? inBlock(index, ruleCode(rule)) : [])),
    ),
    ...[...sharedPatterns].map(([pattern, name]) => awkFunction(`${name}(text)`, [`return match(text,${pattern})`])),
  ].join('');
}

let program: string | undefined;

/** Functions alone, for a script to put before its own awk program. config/mask.awk names them. */
export function awkMasker(): string {
  program ??= build();
  return program;
}
