// Root can read every file, and has none of the service's variables and credentials. So to know whether the service
// would start, the config is loaded once more in a transient unit: as the service's user, with what its drop-ins pass.
import { join } from 'node:path';
import { errorAt } from '../config/diagnostics.ts';
import type { Config, Diagnostic } from '../config/types.ts';
import { messageOf } from '../support/errors.ts';
import { shellWord } from '../support/quoting.ts';
import { GATEWAY_USER } from './layout.ts';
import type { Machine } from './machine.ts';
import { unitText, valuesOf } from './service-unit.ts';

const PASSED_ON = [
  'Group',
  'SupplementaryGroups',
  'AmbientCapabilities',
  'Environment',
  'EnvironmentFile',
  'PassEnvironment',
  'LoadCredential',
  'LoadCredentialEncrypted',
  'SetCredential',
  'SetCredentialEncrypted',
  'ImportCredential',
];

/** What `sysgate try-start` prints. */
export interface TrialReport {
  readonly errors: readonly Diagnostic[];
  /** The config's files that it found, and those among them that it may not read. */
  readonly found: readonly string[];
  readonly unreadable: readonly string[];
}

function cannotRead(file: string, hasGroup: boolean): Diagnostic {
  const commands = [
    ...(hasGroup ? [] : [`groupadd --system ${GATEWAY_USER}`]),
    `chgrp ${GATEWAY_USER} ${shellWord(file)}`,
    `chmod g+r ${shellWord(file)}`,
  ];
  return errorAt(
    undefined,
    `the service could not read ${file}. Keep it outside /tmp, in folders that the user ${GATEWAY_USER} may list, and run: ${commands.join('; ')}`,
  );
}

/** What would stop the service from starting with its config, which is `config` as root reads it. */
export async function tryStart(config: Config, machine: Machine, isToBeInstalled = false): Promise<Diagnostic[]> {
  const [home, hasGroup] = await Promise.all([machine.homeOf(GATEWAY_USER), machine.hasGroup(GATEWAY_USER)]);
  const unit = unitText();
  const properties = [
    // Before the first install, a user with no rights stands in.
    home === undefined ? 'DynamicUser=yes' : `User=${GATEWAY_USER}`,
    ...(hasGroup ? [`SupplementaryGroups=${GATEWAY_USER}`] : []),
    'PrivateTmp=yes',
    ...PASSED_ON.flatMap((setting) => valuesOf(unit, setting).map((value) => `${setting}=${value}`)),
  ];
  const program = [process.execPath, join(import.meta.dirname, 'sysgate.js'), 'try-start'];
  const options = ['--quiet', '--wait', '--pipe', '--collect', ...properties.map((line) => `--property=${line}`)];
  let report: TrialReport;
  try {
    report = JSON.parse(
      await machine.run('systemd-run', ...options, ...program, ...(isToBeInstalled ? ['--as-service'] : [])),
    );
  } catch (error) {
    // The first line is the command, whose variables may be secret.
    const cause = messageOf(error).split('\n').slice(1).join(' ');
    const fix = `Check the files that the drop-ins of sysgate.service name; "journalctl -u 'run-*'" says more`;
    return [errorAt(undefined, `systemd could not start sysgate as the service would be started. ${fix}. ${cause}`)];
  }
  // A folder that the service may not list hides its files from an include's glob, with no error.
  const unseen = report.errors.length > 0 ? [] : config.inputs.files.filter((file) => !report.found.includes(file));
  return [...report.errors, ...[...report.unreadable, ...unseen].map((file) => cannotRead(file, hasGroup))];
}
