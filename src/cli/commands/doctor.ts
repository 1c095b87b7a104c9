import { soundlyLoaded } from '../../app/diagnostics.ts';
import { startErrors } from '../../app/exposure.ts';
import { examineWorkers, sandboxFindings } from '../../app/profiles/doctor.ts';
import { closeServices, toolsetServices } from '../../app/services.ts';
import { openToolset } from '../../app/toolsets.ts';
import type { Finding, ToolsetServices } from '../../builtins/toolset.ts';
import { TOOLSET_NAMES } from '../../config/builtins.ts';
import { loadConfig } from '../../config/load.ts';
import { reachOf } from '../../config/serving.ts';
import type { Config, ConfigFlags, ToolsetName } from '../../config/types.ts';
import { recordFor } from '../../install/record.ts';
import { messageOf } from '../../support/errors.ts';
import { EXIT } from '../exit.ts';
import { describeFindings } from '../findings.ts';
import type { Flags } from '../flags.ts';
import { print, printable, printJson } from '../output.ts';
import { asTheServiceHasIt, serviceStartErrors } from '../service-config.ts';
import { variableFindings } from '../variable-findings.ts';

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

const headingOf = ({ toolset, enabled }: Report) =>
  `${toolset} (${enabled ? 'on' : `off; turn it on with --enable ${toolset}`})`;

const lacksSomething = (findings: readonly Finding[]) => findings.some(({ status }) => status === 'missing');

/** Whether a server could use the tokens, judged by the code that judges them when it starts. */
async function startFindings(config: Config): Promise<Finding[]> {
  const hasAuth = typeof config.auth === 'object' && config.transport !== 'stdio';
  const errors =
    (await serviceStartErrors(config)) ?? (hasAuth ? startErrors(config, {}, [reachOf(config.listen)]) : undefined);
  if (errors?.length === 0) return [{ status: 'ok', message: 'The server can read its config and its tokens.' }];
  return (errors ?? []).map(({ message }) => ({ status: 'missing', message }));
}

export async function doctor(given: Flags): Promise<void> {
  const flags = asTheServiceHasIt(given);
  const config = soundConfig(flags);
  const withAllOn = soundConfig({ ...flags, enable: TOOLSET_NAMES.join(',') });
  const services = toolsetServices(config.limits);
  const [start, sandbox, hosts, servers, database, profiles, here] = await Promise.all([
    startFindings(config),
    sandboxFindings(config, services),
    config.fleet ? (await import('./hosts.ts')).hostFindings(config) : [],
    config.mcpServers?.length ? (await import('./servers.ts')).serverFindings(config) : [],
    config.store ? (await import('../../app/database.ts')).databaseFindings(config.store.postgres) : [],
    examineWorkers(config),
    Promise.all(TOOLSET_NAMES.map((name) => examine(name, config, withAllOn, services))),
  ]).finally(() => closeServices(services));
  // Under an install, toolsets that are off are left out. They would be checked with the caller's rights instead of the
  // service's, and the service cannot be given --enable.
  const shown = recordFor(config.file) ? here.filter(({ enabled }) => enabled) : here;
  // A toolset that runs in a worker is judged from there.
  const toolsets = shown.map((report) => {
    const inWorker = profiles.map((profile) => profile.toolsets[report.toolset]).find(Boolean);
    return { ...report, findings: inWorker ?? report.findings };
  });
  const inUse = [...profiles, ...toolsets.filter(({ enabled }) => enabled)].map(({ findings }) => findings);
  const variables = variableFindings(config);
  const healthy = ![start, variables, sandbox, hosts, servers, database, ...inUse].some(lacksSomething);
  if (!healthy) process.exitCode = EXIT.failed;
  if (flags.json) {
    const workers = profiles.map(({ profile, findings }) => ({ profile, findings }));
    return printJson({
      healthy,
      file: config.file,
      toolsets,
      ...(start.length > 0 && { start }),
      ...(variables.length > 0 && { variables }),
      ...(config.fleet && { hosts }),
      ...(servers.length > 0 && { servers }),
      ...(config.store && { database }),
      ...(sandbox.length + workers.length > 0 && { sandbox, workers }),
    });
  }
  const sections = [
    ...(variables.length > 0 ? [describeFindings('secrets and variables', variables)] : []),
    ...(start.length > 0 ? [describeFindings('start', start)] : []),
    ...(sandbox.length > 0 ? [describeFindings('sandbox', sandbox)] : []),
    ...(hosts.length > 0 ? [describeFindings('hosts', hosts)] : []),
    ...(servers.length > 0 ? [describeFindings('MCP servers', servers)] : []),
    ...(database.length > 0 ? [describeFindings('database', database)] : []),
    ...profiles.map(({ profile, findings }) => describeFindings(`profile ${profile}`, findings)),
    ...toolsets.map((report) => describeFindings(headingOf(report), report.findings)),
  ];
  print(printable(sections.join('\n\n')));
}
