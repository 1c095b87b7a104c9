import { accessSync, constants, existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { startErrors } from '../../app/exposure.ts';
import { checkConfig } from '../../app/wiring.ts';
import { errorAt } from '../../config/diagnostics.ts';
import { databaseUrl } from '../../config/store.ts';
import type { Config, Diagnostic } from '../../config/types.ts';
import { GATEWAY_USER, LOG_FOLDER, SERVICE_CONFIG, takeServiceEnvironment } from '../../install/layout.ts';
import type { TrialReport } from '../../install/trial.ts';
import { codeOf, messageOf } from '../../support/errors.ts';
import type { Flags } from '../flags.ts';
import { printJson } from '../output.ts';

function isDenied(path: string, mode: number): boolean {
  try {
    accessSync(path, mode);
    return false;
  } catch (error) {
    return codeOf(error) === 'EACCES';
  }
}

/** systemd gives the service its own log folder, and an install makes any other that is missing. */
function auditErrors({ audit }: Config): Diagnostic[] {
  if (!audit?.file || dirname(audit.file) === LOG_FOLDER) return [];
  if (!isDenied(existsSync(audit.file) ? audit.file : dirname(audit.file), constants.W_OK)) return [];
  return [errorAt(undefined, `the user ${GATEWAY_USER} may not write ${audit.file}; put audit.file in ${LOG_FOLDER}`)];
}

function databaseErrors({ store }: Config): Diagnostic[] {
  try {
    if (store) databaseUrl(store.postgres);
    return [];
  } catch (error) {
    return [errorAt(undefined, messageOf(error))];
  }
}

/** Run by install/trial.ts, as the service's user. It opens no state, and listens nowhere. */
export async function tryStart({ asService }: Flags): Promise<void> {
  takeServiceEnvironment();
  const { config, catalog, diagnostics } = await checkConfig(
    { config: SERVICE_CONFIG },
    { isToBeInstalled: asService },
  );
  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  if (config && catalog && errors.length === 0) {
    errors.push(...startErrors(config, catalog, ['shared unix']), ...auditErrors(config), ...databaseErrors(config));
  }
  const found = config?.inputs.files ?? [SERVICE_CONFIG];
  const report: TrialReport = { errors, found, unreadable: found.filter((file) => isDenied(file, constants.R_OK)) };
  printJson(report);
}
