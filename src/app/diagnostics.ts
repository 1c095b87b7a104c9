import { ConfigError, formatForLog } from '../config/diagnostics.ts';
import type { Diagnostic } from '../config/types.ts';
import type { Log } from '../support/log.ts';

export const hasErrors = (diagnostics: readonly Diagnostic[]): boolean =>
  diagnostics.some(({ severity }) => severity === 'error');

/** Throws if there is an error among them. */
export function requireSound(diagnostics: readonly Diagnostic[]): void {
  if (hasErrors(diagnostics)) throw new ConfigError(diagnostics);
}

/** What a load gave, once its diagnostics hold no error. */
export function soundlyLoaded<T>(loaded: T | undefined, diagnostics: readonly Diagnostic[]): T {
  requireSound(diagnostics);
  if (!loaded) throw new Error('The config did not load, and no error says why.');
  return loaded;
}

const withoutNotes = (diagnostics: readonly Diagnostic[]) => diagnostics.filter(({ severity }) => severity !== 'note');

export function logWarnings(diagnostics: readonly Diagnostic[], log: Log): void {
  for (const { message, place } of withoutNotes(diagnostics))
    log.warn(place ? { at: `${place.file}:${place.line}:${place.column}` } : {}, message);
}

export const oneLineEach = (diagnostics: readonly Diagnostic[]): string[] =>
  withoutNotes(diagnostics).map(formatForLog);
