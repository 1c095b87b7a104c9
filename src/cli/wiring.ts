import { mkdirSync } from 'node:fs';
import { resourceTools } from '../builtins/resources/tools.ts';
import type { Catalog } from '../catalog/catalog.ts';
import { Gateway } from '../catalog/gateway.ts';
import { formatDiagnostic } from '../config/diagnostics.ts';
import { loadConfig } from '../config/load.ts';
import type { Config, ConfigFlags, Diagnostic } from '../config/types.ts';
import { declaredCatalog } from '../declared/entries.ts';
import { LocalRunner } from '../process/local-runner.ts';
import { messageOf, UserError } from '../support/errors.ts';
import type { Log } from '../support/log.ts';

export interface OpenGateway {
  readonly config: Config;
  readonly catalog: Catalog;
  readonly gateway: Gateway;
  /** Ends the commands that are still running. */
  close(): Promise<void>;
}

const ignore = () => undefined;
const NO_LOG: Log = { debug: ignore, info: ignore, warn: ignore, error: ignore };

/** Joins the parts. Nothing starts and nothing is written until a tool is called. */
async function assemble(flags: ConfigFlags, log: Log): Promise<{ parts?: OpenGateway; diagnostics: Diagnostic[] }> {
  const { config, diagnostics } = loadConfig(flags);
  if (!config) return { diagnostics: [...diagnostics] };
  const runner = new LocalRunner(config.limits);
  const declared = await declaredCatalog(config, runner);
  const catalog = { ...declared.catalog, tools: [...declared.catalog.tools, ...resourceTools(() => gateway)] };
  const gateway: Gateway = new Gateway(catalog, { log, limits: config.limits });
  return {
    parts: { config, catalog, gateway, close: () => runner.close() },
    diagnostics: [...diagnostics, ...declared.diagnostics],
  };
}

export async function checkConfig(
  flags: ConfigFlags,
): Promise<{ config?: Config; catalog?: Catalog; diagnostics: Diagnostic[] }> {
  const { parts, diagnostics } = await assemble(flags, NO_LOG);
  return { config: parts?.config, catalog: parts?.catalog, diagnostics };
}

function createScratchSpace(tmpDir: string): void {
  try {
    mkdirSync(tmpDir, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new UserError(
      `Cannot create the scratch space (${messageOf(error)}). Set tmpDir to a folder that this user can write.`,
    );
  }
}

/** Throws a UserError that holds every diagnostic if the config has errors. */
export async function openGateway(flags: ConfigFlags, log: Log): Promise<OpenGateway> {
  const { parts, diagnostics } = await assemble(flags, log);
  if (!parts || diagnostics.some(({ severity }) => severity === 'error')) {
    throw new UserError(diagnostics.map(formatDiagnostic).join('\n'));
  }
  for (const { message, place } of diagnostics)
    log.warn(place ? { at: `${place.file}:${place.line}:${place.column}` } : {}, message);
  if (parts.config.tmpDir) createScratchSpace(parts.config.tmpDir);
  return parts;
}
