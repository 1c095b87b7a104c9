import { formatDiagnostic } from '../../config/diagnostics.ts';
import { EXIT, UsageError } from '../exit.ts';
import { exposureDiagnostics } from '../exposure.ts';
import type { Flags } from '../flags.ts';
import { print, printJson } from '../output.ts';
import { checkConfig } from '../wiring.ts';

const count = (amount: number, noun: string) => `${amount} ${noun}${amount === 1 ? '' : 's'}`;

export async function check(flags: Flags, file: string): Promise<void> {
  if (file && flags.config !== undefined) throw new UsageError('Name the file once: with --config or without.');
  const { config, catalog, diagnostics } = await checkConfig({ ...flags, config: file || flags.config });
  if (config && catalog) diagnostics.push(...exposureDiagnostics(config, catalog, diagnostics));
  const errors = diagnostics.filter(({ severity }) => severity === 'error').length;
  const valid = errors === 0 && config !== undefined;
  if (!valid) process.exitCode = EXIT.failed;
  if (flags.json) return printJson({ valid, file: config?.file, diagnostics });

  for (const diagnostic of diagnostics) process.stderr.write(`${formatDiagnostic(diagnostic)}\n`);
  const warnings = count(diagnostics.length - errors, 'warning');
  if (!valid) return void process.stderr.write(`${count(errors, 'error')}, ${warnings}.\n`);
  const { tools, resources, prompts } = config;
  const entries = [count(tools.length, 'tool'), count(resources.length, 'resource'), count(prompts.length, 'prompt')];
  print(`${config.file} is valid: ${entries.join(', ')}, ${warnings}.`);
}
