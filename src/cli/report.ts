import { inspect } from 'node:util';
import { CommanderError } from 'commander';
import { ConfigError, formatDiagnostic } from '../config/diagnostics.ts';
import { UserError } from '../support/errors.ts';
import { EXIT, exitCodeOf } from './exit.ts';

/** Prints a failure, and returns the exit code for it. */
export function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT.usage;
  if (error instanceof UserError) {
    // Anything but a terminal may be a log: the journal, or the file in which an MCP client keeps a server's stderr.
    const showsLines = error instanceof ConfigError && process.stderr.isTTY;
    process.stderr.write(`${showsLines ? error.diagnostics.map(formatDiagnostic).join('\n') : error.message}\n`);
    return exitCodeOf(error);
  }
  process.stderr.write(`This is a bug in sysgate:\n${inspect(error)}\n`);
  return EXIT.bug;
}
