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

export function logWarnings(diagnostics: readonly Diagnostic[], log: Log): void {
  for (const { message, place } of diagnostics)
    log.warn(place ? { at: `${place.file}:${place.line}:${place.column}` } : {}, message);
}

export const oneLineEach = (diagnostics: readonly Diagnostic[]): string[] => diagnostics.map(formatForLog);
