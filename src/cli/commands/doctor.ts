import { soundlyLoaded } from '../../app/diagnostics.ts';
import { closeServices, toolsetServices } from '../../app/services.ts';
import { openToolset } from '../../app/toolsets.ts';
import type { Finding, ToolsetServices } from '../../builtins/toolset.ts';
import { TOOLSET_NAMES } from '../../config/builtins.ts';
import { loadConfig } from '../../config/load.ts';
import type { Config, ConfigFlags, ToolsetName } from '../../config/types.ts';
import { messageOf } from '../../support/errors.ts';
import { EXIT } from '../exit.ts';
import type { Flags } from '../flags.ts';
import { print, printable, printJson } from '../output.ts';

const DEADLINE_MS = 20_000;

interface Report {
  readonly toolset: ToolsetName;
  readonly enabled: boolean;
  readonly findings: readonly Finding[];
}

function soundConfig(flags: ConfigFlags): Config {
  const { config, diagnostics } = loadConfig(flags);
  return soundlyLoaded(config, diagnostics);
}

async function examine(
  toolset: ToolsetName,
  config: Config,
  withAllOn: Config,
  services: ToolsetServices,
): Promise<Report> {
  const opened = await openToolset(toolset, withAllOn, services);
  const findings = await opened
    ?.diagnose(AbortSignal.timeout(DEADLINE_MS))
    .catch((error): Finding[] => [{ status: 'missing', message: `The check itself failed: ${messageOf(error)}` }]);
  return { toolset, enabled: (await openToolset(toolset, config, services)) !== undefined, findings: findings ?? [] };
}

function describe({ toolset, enabled, findings }: Report): string {
  const lines = findings.flatMap(({ status, message, fix }) => [
    `  ${status.padEnd(9)}${message}`,
    ...(fix ? [`           fix: ${fix}`] : []),
  ]);
  return [`${toolset} (${enabled ? 'on' : `off; turn it on with --enable ${toolset}`})`, ...lines].join('\n');
}

export async function doctor(flags: Flags): Promise<void> {
  const config = soundConfig(flags);
  const withAllOn = soundConfig({ ...flags, enable: TOOLSET_NAMES.join(',') });
  const services = toolsetServices(config.limits);
  const reports = await Promise.all(TOOLSET_NAMES.map((name) => examine(name, config, withAllOn, services))).finally(
    () => closeServices(services),
  );
  const healthy = !reports.some(
    ({ enabled, findings }) => enabled && findings.some(({ status }) => status === 'missing'),
  );
  if (!healthy) process.exitCode = EXIT.failed;
  if (flags.json) printJson({ healthy, file: config.file, toolsets: reports });
  else print(printable(reports.map(describe).join('\n\n')));
}
