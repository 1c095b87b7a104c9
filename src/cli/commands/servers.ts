import { confine } from '../../app/confinement.ts';
import { soundlyLoaded } from '../../app/diagnostics.ts';
import { planServers } from '../../app/mcp-servers.ts';
import type { PlannedServer } from '../../app/running-servers.ts';
import { closeServices, toolsetServices } from '../../app/services.ts';
import type { Finding } from '../../builtins/toolset.ts';
import { loadConfig } from '../../config/load.ts';
import type { Config, Diagnostic } from '../../config/types.ts';
import { checkSecrets } from '../../declared/secrets.ts';
import { recordFor } from '../../install/record.ts';
import { UserError } from '../../support/errors.ts';
import { counted } from '../../support/units.ts';
import { unknownNames } from '../../upstream/tools.ts';
import { EXIT } from '../exit.ts';
import type { Flags } from '../flags.ts';
import { print, printable, printJson } from '../output.ts';
import { asTheServiceHasIt } from '../service-config.ts';

/** `untried`: it needs a variable or a credential that only the installed service has. */
type State = 'ok' | 'failed' | 'untried';

async function tryOut({ server, plan: { entry } }: PlannedServer, config: Config): Promise<State> {
  const lacksValues = entry.envVars.length > 0 || entry.secrets.some((name) => !config.secrets?.[name]?.file);
  if (lacksValues && recordFor(config.file)) return 'untried';
  try {
    await server.connect();
    return 'ok';
  } catch {
    return 'failed';
  } finally {
    await server.close();
  }
}

async function examine(planned: PlannedServer, config: Config) {
  const state = await tryOut(planned, config);
  const { server, plan, entries } = planned;
  const { name, type, tools = [], excludedTools, confirm } = plan.entry;
  const named = [...tools, ...excludedTools, ...(typeof confirm === 'boolean' ? [] : confirm)];
  return {
    ...{ name, type, state },
    lastError: server.status.lastError,
    tools: entries().tools.map((tool) => ({ name: tool.name, needsApproval: tool.confirm !== undefined })),
    unknownNames: server.lists ? unknownNames(plan.entry, named, server.lists.tools) : [],
  };
}

type Report = Awaited<ReturnType<typeof examine>>;

/** Starts each server as a gateway would, in its profile. A last error may also be one that a gateway met. */
async function examineAll(config: Config): Promise<Report[]> {
  const services = toolsetServices(config.limits);
  const gateway = () => {
    throw new Error('Trying a server calls no tool.');
  };
  try {
    // So that all of them are masked.
    checkSecrets(config, true);
    const diagnostics: Diagnostic[] = [];
    const confinement = soundlyLoaded(await confine(config, { ...services, gateway }, diagnostics), diagnostics);
    return await Promise.all(planServers(config, confinement).map((planned) => examine(planned, config)));
  } finally {
    await closeServices(services);
  }
}

function remarksOn({ state, lastError, unknownNames }: Report): string[] {
  return [
    ...(state === 'untried' ? ['Only the service has its variables, so it was not started.'] : []),
    ...(lastError ? [`Last error, at ${lastError.time}: ${lastError.message}`] : []),
    ...unknownNames.map((name) => `The config names "${name}", but it has no such tool.`),
  ];
}

/** For `sysgate doctor`. */
export async function serverFindings(config: Config): Promise<Finding[]> {
  const findingOf = (report: Report): Finding => ({
    status: ({ ok: 'ok', failed: 'missing', untried: 'optional' } as const)[report.state],
    message: [`${report.name}: ${report.state}, ${counted(report.tools.length, 'tool')}.`, ...remarksOn(report)].join(
      ' ',
    ),
  });
  return examineAll(config).then(
    (reports) => reports.map(findingOf),
    (error) => {
      if (!(error instanceof UserError)) throw error;
      return [{ status: 'missing', message: 'None was started, since the profiles cannot be enforced.' }];
    },
  );
}

export async function listServers(flags: Flags): Promise<void> {
  const loaded = loadConfig(asTheServiceHasIt(flags));
  const config = soundlyLoaded(loaded.config, loaded.diagnostics);
  if (!config.mcpServers?.length) throw new UserError(`${config.file} has no servers. Name them under "mcpServers".`);
  const servers = await examineAll(config);
  if (servers.some(({ state }) => state === 'failed')) process.exitCode = EXIT.failed;
  if (flags.json) return printJson({ servers });
  const lines = servers.flatMap((report) => [
    `${report.name}  ${report.state}  ${report.type}, ${counted(report.tools.length, 'tool')}`,
    ...remarksOn(report).map((remark) => `  ${remark.replaceAll('\n', '\n    ')}`),
    ...report.tools.map(({ name, needsApproval }) => `  ${name}${needsApproval ? '  (needs approval)' : ''}`),
  ]);
  print(printable(lines.join('\n')));
}
