import { hasErrors } from '../../app/diagnostics.ts';
import { exposureDiagnostics } from '../../app/exposure.ts';
import { checkConfig } from '../../app/wiring.ts';
import type { Catalog } from '../../catalog/catalog.ts';
import { listingOf } from '../../catalog/tool.ts';
import { takeServiceEnvironment } from '../../install/layout.ts';
import { recordFor } from '../../install/record.ts';
import { ANY_MACHINE, planWorkers } from '../../install/workers.ts';
import { counted } from '../../support/units.ts';
import { printDiagnostics } from '../diagnostics.ts';
import { EXIT, UsageError } from '../exit.ts';
import type { Flags } from '../flags.ts';
import { print, printJson } from '../output.ts';
import { asTheServiceHasIt, serviceStartErrors } from '../service-config.ts';

/** A rule of thumb, since each model has a tokenizer of its own. */
const BYTES_PER_TOKEN = 4;

/** The list that a caller with every right gets, built-in tools included. It is in each of the model's turns. */
function toolListSize({ tools }: Catalog) {
  const listed = tools.filter(({ hidden }) => !hidden).map(listingOf);
  const bytes = Buffer.byteLength(JSON.stringify(listed));
  return { tools: listed.length, bytes, tokens: Math.round(bytes / BYTES_PER_TOKEN) };
}

async function examine(flags: Flags) {
  const { asService = false } = flags;
  if (asService) takeServiceEnvironment();
  const checked = await checkConfig(
    { ...asTheServiceHasIt(flags), mayBeInclude: true },
    { isToBeInstalled: asService },
  );
  const { config, catalog, diagnostics } = checked;
  if (!config || !catalog) return checked;
  if (asService) await planWorkers(config, ANY_MACHINE, diagnostics);
  const tried = hasErrors(diagnostics) ? undefined : await serviceStartErrors(config);
  const isInstalled = !config.isInclude && (asService || recordFor(config.file) !== undefined);
  const found = tried ?? exposureDiagnostics(config, catalog, diagnostics, isInstalled);
  // The warnings are about tokens, which only the server has.
  diagnostics.push(...found.filter(({ severity }) => severity === 'error' || !asService));
  return checked;
}

export async function check(flags: Flags, file: string): Promise<void> {
  if (file && flags.config !== undefined) throw new UsageError('Name the file once: with --config or without.');
  const { config, catalog, diagnostics } = await examine({ ...flags, config: file || flags.config });
  const errors = diagnostics.filter(({ severity }) => severity === 'error').length;
  const warningCount = diagnostics.filter(({ severity }) => severity === 'warning').length;
  const faults = flags.strict ? errors + warningCount : errors;
  const valid = faults === 0 && config !== undefined;
  if (!valid) process.exitCode = EXIT.failed;
  const toolList = catalog && !config?.isInclude ? toolListSize(catalog) : undefined;
  if (flags.json) return printJson({ valid, file: config?.file, diagnostics, toolList });

  printDiagnostics(diagnostics);
  const warnings = counted(warningCount, 'warning');
  const why = errors === 0 && faults > 0 ? ' With --strict, a warning fails the check.' : '';
  if (!valid) return void process.stderr.write(`${counted(errors, 'error')}, ${warnings}.${why}\n`);
  const { tools, resources, prompts } = config;
  const entries = [
    counted(tools.length, 'tool'),
    counted(resources.length, 'resource'),
    counted(prompts.length, 'prompt'),
  ];
  print(`${config.file} is valid${config.isInclude ? ' as an include' : ''}: ${entries.join(', ')}, ${warnings}.`);
  if (!toolList) return;
  print(
    `The tool list has ${counted(toolList.tools, 'tool')} in ${toolList.bytes} bytes, about ${toolList.tokens} tokens.`,
  );
}
