#!/usr/bin/env node
import { Command } from 'commander';
import { UserError } from '../support/errors.ts';

const program = new Command('sysgate')
  .option('--config <file>')
  .option('--listen-addr <address>')
  .option('--transport <type>')
  .option('--tmpdir <folder>')
  .option('--max-async-tasks <count>')
  .option('--verbose')
  .action(async (flags) => (await import('./serve.ts')).serve(flags));

try {
  await program.parseAsync(process.argv.map((word) => word.replace(/^-(?=[a-z]{2})/, '--')));
} catch (error) {
  if (!(error instanceof UserError)) throw error;
  process.stderr.write(`${error.message}\n`);
  process.exitCode = 1;
}
