// Patterns that choose what a program destroys. An empty one, or a lone wildcard, would choose everything.

import { retraced } from '../changes.ts';
import type { Shell } from '../shell.ts';
import { concat, fixed, type Word } from '../word.ts';
import { holesWhere } from './documents.ts';
import { getopt, names } from './getopt.ts';

/** In `app{{x}}.log`, the fixed text is a whole name already. */
const openEnded = (pattern: Word) =>
  holesWhere(pattern, (before, after) => /(^|\*\.?)$/.test(before) || /^(\*|$)/.test(after));

const namesToFind = (args: readonly Word[]) =>
  args.filter((_, at) => /^-i?(name|path)$/.test(args[at - 1]?.text ?? ''));

function patternsOf(program: string, args: readonly Word[]): readonly Word[] {
  if (program === 'find') {
    const deletes = args.some(({ text }) => /^(-delete|rm|shred)$/.test(text));
    return deletes ? namesToFind(args) : [];
  }
  if (program === 'git') {
    const [verb, ...rest] = getopt(args, names('c C git-dir work-tree')).operands;
    if (/^(checkout|restore)$/.test(verb?.text ?? '') && !rest.some(({ text }) => text === '--staged')) {
      // These discard edits for "." or "*", and none for an empty or absent name.
      return rest.map((word) => retraced(word, () => ({ isFilled: true })));
    }
    const discards =
      /^(clean|rm)$/.test(verb?.text ?? '') && !rest.some(({ text }) => /^(-[a-z]*n|--dry-run)/.test(text));
    return discards ? getopt(rest, names('e exclude'), true).operands : [];
  }
  return program === 'pkill' ? args.slice(-1) : [];
}

export function guardSelections({ findings, workingFolder }: Shell, program: string, args: readonly Word[]): void {
  findings.guard('everything', patternsOf(program, args).flatMap(openEnded));
  if (program === 'find') {
    findings.searchesBy(namesToFind(args).flatMap(openEnded));
    const ages = args.filter((_, at) => /^-[acm](time|min)$/.test(args[at - 1]?.text ?? ''));
    findings.guard(
      'secondSign',
      ages.filter(({ text }) => text.startsWith('+')),
    );
  }
  if (program === 'rsync' && args.some(({ text }) => text.startsWith('--del'))) {
    // To rsync an empty name is the working folder, of which it would make the other side a copy.
    const { operands } = getopt(args, names('e f exclude include filter'), true);
    const folders = operands.slice(-2).map((operand) => concat([operand, fixed('/')]));
    findings.usesPaths(folders, workingFolder === 'private' ? workingFolder : undefined);
  }
  if (/^(rm|shred|unlink)$/.test(program)) findings.deletes(args);
}

export function guardSqlPatterns({ findings }: Shell, sql: readonly Word[]): void {
  const isPatternOfChange = (before: string) => /\b(delete|update)\b[^;]*\b(i?like|glob)\s+'[^']*$/i.test(before);
  findings.guard(
    'everything',
    sql.flatMap((text) => holesWhere(text, isPatternOfChange)),
  );
}
