import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { BOOT_ID } from '../process/identity.ts';
import { digestOf } from '../support/digest.ts';
import { packagedPath, version } from '../support/package.ts';
import * as layout from './layout.ts';
import { rightsDigest, type Surroundings } from './needs.ts';
import type { Program } from './program.ts';
import type { InstallRecord } from './record.ts';
import { copierService, copierSocket, gatewayDropIn } from './units/gateway.ts';
import { fileText, word } from './units/text.ts';
import { type WorkerPlan, workerService, workerSocket } from './units/worker.ts';

/** The packaged file's lines, less its opening comment, which is for those who copy it by hand. */
const packagedLines = (name: string): string[] =>
  readFileSync(packagedPath(`systemd/${name}`), 'utf8')
    .replace(/^#.*\n/, '')
    .trimEnd()
    .split('\n');

function sysusers(names: readonly string[]): string {
  const accounts = names.map((name) => `u ${layout.accountOf(name)} - "sysgate worker" ${layout.homeOf(name)}`);
  return fileText([...packagedLines('sysgate.sysusers'), `g ${layout.SCRATCH_GROUP} -`, ...accounts]);
}

function tmpfiles(names: readonly string[]): string {
  return fileText([
    `d ${layout.COPIES_FOLDER} 0755 root root`,
    `C ${layout.BOOT_ID_COPY} 0444 root root - ${BOOT_ID}`,
    ...names.map((name) => `d ${dirname(layout.copyOf(name))} 0750 root ${layout.accountOf(name)}`),
    `d ${layout.HOMES_FOLDER} 0755 root root`,
    `e ${layout.HOMES_FOLDER}/*/tmp - - - 10d`,
  ]);
}

function logrotate(auditFile: string): string {
  const lines = packagedLines('sysgate.logrotate');
  return fileText([`${word(auditFile).replaceAll('%%', '%')} {`, ...lines.slice(1)]);
}

/** The text of every file that an install writes, by path. */
export function installedFiles(
  workers: readonly WorkerPlan[],
  surroundings: Surroundings,
  program: Program,
): Map<string, string> {
  const names = workers.map(({ profile }) => profile.name);
  const unit = (name: string) => `${layout.UNIT_FOLDER}/${name}`;
  const startingProgram = (line: string) => line.replace(/(?<=^Exec\w+=)sysgate\b/, () => program.command);
  const files = new Map([
    [layout.SYSUSERS_FILE, sysusers(names)],
    [layout.TMPFILES_FILE, tmpfiles(names)],
    [unit('sysgate.service'), fileText(packagedLines('sysgate.service').map(startingProgram))],
    [unit('sysgate.socket'), fileText(packagedLines('sysgate.socket'))],
    [layout.GATEWAY_DROP_IN, gatewayDropIn(names, surroundings)],
    [unit('sysgate-config.socket'), copierSocket()],
    [unit('sysgate-config@.service'), copierService(program.command)],
  ]);
  if (surroundings.auditFile) files.set('/etc/logrotate.d/sysgate', logrotate(surroundings.auditFile));
  for (const worker of workers) {
    const { name } = worker.profile;
    files.set(unit(layout.unitOf(name, 'socket')), workerSocket(name));
    files.set(unit(layout.unitOf(name, 'service')), workerService(worker, surroundings, program.command));
  }
  const record: InstallRecord = {
    format: 1,
    version,
    program: program.digest,
    surroundings: digestOf(surroundings),
    profiles: Object.fromEntries(workers.map(({ profile }) => [profile.name, rightsDigest(profile)])),
    scripts: Object.fromEntries(workers.map(({ profile, paths }) => [profile.name, paths.scripts])),
    files: [...files.keys()],
  };
  return files.set(layout.RECORD_FILE, `${JSON.stringify(record, null, 2)}\n`);
}
