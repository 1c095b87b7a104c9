import { exposureDiagnostics } from '../../app/exposure.ts';
import { checkConfig } from '../../app/wiring.ts';
import { formatDiagnostic } from '../../config/diagnostics.ts';
import { counted } from '../../support/units.ts';
import { EXIT, UsageError } from '../exit.ts';
import type { Flags } from '../flags.ts';
import { print, printJson } from '../output.ts';

export async function check(flags: Flags, file: string): Promise<void> {
  if (file && flags.config !== undefined) throw new UsageError('Name the file once: with --config or without.');
  const { config, catalog, diagnostics } = await checkConfig({ ...flags, config: file || flags.config });
  if (config && catalog) diagnostics.push(...exposureDiagnostics(config, catalog, diagnostics));
  const errors = diagnostics.filter(({ severity }) => severity === 'error').length;
  const faults = flags.strict ? diagnostics.length : errors;
  const valid = faults === 0 && config !== undefined;
  if (!valid) process.exitCode = EXIT.failed;
  if (flags.json) return printJson({ valid, file: config?.file, diagnostics });

  for (const diagnostic of diagnostics) process.stderr.write(`${formatDiagnostic(diagnostic)}\n`);
  const warnings = counted(diagnostics.length - errors, 'warning');
  const why = errors === 0 && faults > 0 ? ' With --strict, a warning fails the check.' : '';
  if (!valid) return void process.stderr.write(`${counted(errors, 'error')}, ${warnings}.${why}\n`);
  const { tools, resources, prompts } = config;
  const entries = [
    counted(tools.length, 'tool'),
    counted(resources.length, 'resource'),
    counted(prompts.length, 'prompt'),
  ];
  print(`${config.file} is valid: ${entries.join(', ')}, ${warnings}.`);
}
