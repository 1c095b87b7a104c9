// `echo` and `printf`, whose output is known exactly.

import { blur, shellQuoted } from '../changes.ts';
import { checkDocuments } from '../programs/documents.ts';
import type { Shell } from '../shell.ts';
import { mayBeOption } from '../trust.ts';
import { concat, EMPTY, fixed, isFixed, NUMBER, slice, type Word } from '../word.ts';
import { writeNamed } from './variables.ts';

/** A path that is printed by itself is there for another command to read. */
const isPathAlone = ({ text }: Word) => /^\.?\/\S*\n?$/.test(text);

export function echo(shell: Shell, args: readonly Word[]): Word {
  const start = args.findIndex(({ text }) => !/^-[neE]+$/.test(text));
  const words = start < 0 ? [] : args.slice(start);
  const firstFixed = words.findIndex(({ text }) => /[^-neE\0]/.test(text));
  shell.findings.guard('echo', firstFixed < 0 ? words : words.slice(0, firstFixed));
  shell.findings.usesPaths(words.filter(isPathAlone));
  const line = concat([concat(words, ' '), fixed('\n')]);
  const readsEscapes = args.slice(0, Math.max(start, 0)).some(({ text }) => text.includes('e'));
  return readsEscapes ? blur([line], 'anywhere') : line;
}

const CONVERSION = /(%[-+ #\d.*]*(?:\([^)]*\))?[a-zA-Z%])/;

function converted(conversion: string, arg: Word): Word {
  if (conversion === '%s') return arg;
  if (/[diouxXfeEgGT]$/.test(conversion)) return NUMBER;
  if (conversion.endsWith('q')) return shellQuoted(arg);
  return blur([arg], conversion.endsWith('b') ? 'anywhere' : undefined);
}

function format(template: Word, args: readonly Word[]): Word {
  if (!isFixed(template) || template.text.includes('*')) return blur([template, ...args], 'anywhere');
  // A NUL parts records as a line end does.
  const pieces = template.text
    .replace(/\\[n0]/g, '\n')
    .replaceAll('\\t', '\t')
    .split(CONVERSION);
  const output: Word[] = [];
  const firstLoose = args.findIndex(({ spreads }) => spreads);
  const loose = blur(args.slice(firstLoose));
  const argumentAt = (at: number) => (firstLoose >= 0 && at >= firstLoose ? loose : (args[at] ?? EMPTY));
  let used = 0;
  do {
    for (const [at, piece] of pieces.entries()) {
      if (at % 2 === 0 || piece === '%%') output.push(fixed(piece.replace('%%', '%')));
      else output.push(converted(piece, argumentAt(used++)));
    }
  } while (used > 0 && used < args.length);
  return concat(output);
}

export function printf(shell: Shell, args: readonly Word[]): Word {
  const [first, second] = args;
  const isSeparate = first?.text === '-v';
  const name = isSeparate ? second : first?.text.startsWith('-v') ? slice(first, 2) : undefined;
  const rest = args.slice(name ? (isSeparate ? 2 : 1) : 0);
  const endsOptions = rest[0]?.text === '--';
  const [template = EMPTY, ...values] = rest.slice(endsOptions ? 1 : 0);
  if (!endsOptions) shell.findings.exposes([template]);
  if (!endsOptions && mayBeOption(template)) {
    const sink = { place: 'the option -v of printf', safeForm: "Give printf a format: printf '%s' {{}}" };
    shell.findings.mayRun([template], sink);
  }
  const output = format(template, values);
  checkDocuments(shell, [output]);
  shell.findings.usesPaths([output, ...values].filter(isPathAlone));
  if (!name) return output;
  writeNamed(shell, name, output);
  return EMPTY;
}
