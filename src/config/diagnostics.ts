import { isAbsolute, relative } from 'node:path';
import { UserError } from '../support/errors.ts';
import { escapeControls } from '../support/quoting.ts';
import type { Diagnostic, Place } from './types.ts';

const MAX_SHOWN = 160;
const LEAD_IN = 40;

const spell = (character: string) => (character === '\t' ? '\\t' : `\\u{${character.codePointAt(0)?.toString(16)}}`);

const spelledOut = (text: string) => escapeControls(text, { blanksToo: true, spell });

function shortPath(file: string): string {
  // A service runs in /, and whoever reads its log does not.
  if (process.cwd() === '/') return file;
  const near = isAbsolute(file) ? relative(process.cwd(), file) : file;
  return near.startsWith('..') ? file : near;
}

/** `file:line:column`, as editors and terminals link it. */
export function formatPlace({ file, line, column }: Place): string {
  return `${spelledOut(shortPath(file))}:${line}:${column}`;
}

function excerpt({ line, column, length, sourceLine }: Place): string {
  const start = column - 1;
  const from = start + length > MAX_SHOWN ? Math.max(0, start - LEAD_IN) : 0;
  const to = from + MAX_SHOWN;
  const before = (from > 0 ? '…' : '') + spelledOut(sourceLine.slice(from, start));
  const rest = spelledOut(sourceLine.slice(start, to)) + (sourceLine.length > to ? '…' : '');
  const marked = spelledOut(sourceLine.slice(start, Math.min(start + length, to)));
  const carets = '^'.repeat(Math.max(1, [...marked].length));
  const gutter = ' '.repeat(String(line).length);
  return `  ${line} | ${before}${rest}\n  ${gutter} | ${' '.repeat([...before].length)}${carets}`;
}

function headline({ severity, message, place }: Diagnostic): string {
  const text = `${severity}: ${message.split('\n').map(spelledOut).join('\n  ')}`;
  return place ? `${formatPlace(place)} ${text}` : text;
}

/** For the config's owner: the place, the message and the marked source line, with no final newline. */
export function formatDiagnostic(diagnostic: Diagnostic): string {
  return diagnostic.place ? `${headline(diagnostic)}\n${excerpt(diagnostic.place)}` : headline(diagnostic);
}

/** For logs and for callers: the place and the message, with no line or value of the file, which may hold a secret. */
export function formatForLog(diagnostic: Diagnostic): string {
  const { message, quotation } = diagnostic;
  return headline({ ...diagnostic, message: quotation ? message.replace(quotation, '[not shown]') : message });
}

/** A config that must not be served. The message is safe to log. */
export class ConfigError extends UserError {
  readonly #diagnostics: readonly Diagnostic[];

  constructor(diagnostics: readonly Diagnostic[]) {
    super(diagnostics.map(formatForLog).join('\n'));
    this.#diagnostics = diagnostics;
  }

  /** A getter, so that a logger which lists the error's fields does not find the source lines. */
  get diagnostics(): readonly Diagnostic[] {
    return this.#diagnostics;
  }
}

export function errorAt(place: Place | undefined, message: string): Diagnostic {
  return { severity: 'error', message, ...(place && { place }) };
}

export function warningAt(place: Place, message: string): Diagnostic {
  return { severity: 'warning', message, place };
}

/** Diagnostics in reading order, each once: an anchor used many times repeats its faults. */
export function inOrder(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const files = [...new Set(diagnostics.map(({ place }) => place?.file))];
  const distinct = new Map(diagnostics.map((diagnostic) => [formatDiagnostic(diagnostic), diagnostic]));
  return [...distinct.values()].sort(
    ({ place: a }, { place: b }) =>
      files.indexOf(a?.file) - files.indexOf(b?.file) || (a && b ? a.line - b.line || a.column - b.column : 0),
  );
}
