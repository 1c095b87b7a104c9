import { formatDiagnostic } from '../config/diagnostics.ts';
import type { Diagnostic } from '../config/types.ts';
import { UserError } from '../support/errors.ts';
import type { Log } from '../support/log.ts';

/** Throws the errors as one UserError. */
export function requireSound(diagnostics: readonly Diagnostic[]): void {
  if (diagnostics.some(({ severity }) => severity === 'error')) {
    throw new UserError(diagnostics.map(formatDiagnostic).join('\n'));
  }
}

/** What a load gave, once its diagnostics hold no error. */
export function soundlyLoaded<T>(loaded: T | undefined, diagnostics: readonly Diagnostic[]): T {
  requireSound(diagnostics);
  if (!loaded) throw new Error('The config did not load, and no error says why.');
  return loaded;
}

export function logWarnings(diagnostics: readonly Diagnostic[], log: Log): void {
  for (const { message, place } of diagnostics)
    log.warn(place ? { at: `${place.file}:${place.line}:${place.column}` } : {}, message);
}

/** Takes the quoted lines of the file out of formatted diagnostics, since one may hold a secret. */
export const withoutExcerpts = (text: string): string => text.replace(/\n +\d* +\|.*/g, '');

export const oneLineEach = (diagnostics: readonly Diagnostic[]): string[] =>
  diagnostics.map((diagnostic) => withoutExcerpts(formatDiagnostic(diagnostic)));
