import { fstatSync } from 'node:fs';
import { formatDiagnostic, formatForLog } from '../config/diagnostics.ts';
import type { Diagnostic } from '../config/types.ts';

/** As systemd.exec(5) says to find out. The variable alone is inherited by a desktop's terminals too. */
function isStderrTheJournal(): boolean {
  const { dev, ino } = fstatSync(process.stderr.fd);
  return process.env.JOURNAL_STREAM === `${dev}:${ino}`;
}

/** Prints each with its line of the file, except to the journal, where the units send what `check` says. */
export function printDiagnostics(diagnostics: readonly Diagnostic[]): void {
  const format = isStderrTheJournal() ? formatForLog : formatDiagnostic;
  for (const diagnostic of diagnostics) process.stderr.write(`${format(diagnostic)}\n`);
}
