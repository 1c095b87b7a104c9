// What `doctor` learns from inside a worker, where the rights are those that the tools really have.
import { accessSync, constants } from 'node:fs';
import { userInfo } from 'node:os';
import { resolve } from 'node:path';
import type { Finding, ToolsetServices } from '../../builtins/toolset.ts';
import { PROFILED_TOOLSETS } from '../../config/profiles.ts';
import { runAndCollect } from '../../process/run-and-collect.ts';
import { codeOf } from '../../support/errors.ts';
import { expandHome } from '../../support/paths.ts';
import { openToolset } from '../toolsets.ts';
import { localEntries } from './entries.ts';
import type { WorkerCatalog } from './worker-catalog.ts';

export interface WorkerReport {
  readonly findings: readonly Finding[];
  readonly toolsets: Readonly<Record<string, readonly Finding[]>>;
}

function refusalOf(path: string, mode: number): string | undefined {
  try {
    return void accessSync(path, mode);
  } catch (error) {
    return codeOf(error);
  }
}

function writeFinding(path: string, user: string): Finding {
  const refusal = refusalOf(path, constants.W_OK);
  if (!refusal) return { status: 'ok', message: `It can write to ${path}.` };
  const fix = refusal === 'ENOENT' ? 'create it' : `let the user ${user} write to it, or set the profile's "user"`;
  return { status: 'missing', message: `It cannot write to ${path} (${refusal}).`, fix };
}

/** The scripts and folders that its entries name and it cannot use. */
function closedPaths({ config }: WorkerCatalog, user: string): Finding[] {
  return localEntries(config).flatMap(({ label, entry: { command, workingDir, parameters = [], origin } }) => {
    const isPath = typeof command === 'string' && /^\S*[./]\S*$/.test(command.trim());
    const script = isPath ? resolve(origin.directory, command.trim()) : [];
    const paths = [script, workingDir ?? [], ...parameters.map(({ under }) => under ?? [])].flat();
    return paths
      .filter((path) => refusalOf(path, constants.X_OK) === 'EACCES')
      .map((path): Finding => {
        const fix = `open it to the user ${user}, or set "user" or "groups" in the tool's profile`;
        return { status: 'missing', message: `${label} cannot use ${path}.`, fix };
      });
  });
}

export async function examineWorker(
  catalog: WorkerCatalog,
  services: ToolsetServices,
  signal: AbortSignal,
): Promise<WorkerReport> {
  const { config, profile, confinement, diagnostics } = catalog;
  const { username } = userInfo();
  // Throws if the sandbox lets no command start.
  await runAndCollect(services.runner, { argv: ['true'], timeoutSeconds: 20 }, signal);
  // access(2) leaves capabilities out of account.
  const overridesModes = profile.capabilities.some((name) => name.startsWith('CAP_DAC_'));
  const findings: Finding[] = [
    { status: 'ok', message: `Its worker runs as ${username}, ${profile.network ? 'with' : 'without'} the network.` },
    ...(overridesModes ? [] : profile.write.map((path) => writeFinding(expandHome(path), username))),
    ...(overridesModes ? [] : closedPaths(catalog, username)),
    ...diagnostics.flatMap(({ severity, message }): Finding[] =>
      severity === 'error' ? [{ status: 'missing', message }] : [],
    ),
  ];
  const toolsets: Record<string, Finding[]> = {};
  for (const name of PROFILED_TOOLSETS) {
    const opened = await openToolset(name, config, services, confinement);
    if (opened) toolsets[name] = await opened.diagnose(signal);
  }
  return { findings, toolsets };
}
