import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { installedFiles } from './files.ts';
import { folderSteps } from './folders.ts';
import * as layout from './layout.ts';
import type { Surroundings } from './needs.ts';
import { isOpenToAll } from './ownership.ts';
import type { Program } from './program.ts';
import { type InstallRecord, readRecord } from './record.ts';
import { commandStep, removeStep, type Step, writeSteps } from './steps.ts';
import type { WorkerPlan } from './units/worker.ts';

interface Wanted {
  readonly workers: readonly WorkerPlan[];
  readonly surroundings: Surroundings;
  readonly program: Program;
  /** Its text, where there is no config yet. */
  readonly firstConfig?: string;
}

const isWorkerUnit = (path: string) => basename(path).startsWith('sysgate-worker-');

function firstConfigSteps(text: string): Step[] {
  const file = layout.SERVICE_CONFIG;
  const create = () => {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { flag: 'wx', mode: 0o640 });
  };
  return [
    { description: `write ${file}`, text, carryOut: create },
    commandStep('chgrp', layout.GATEWAY_USER, file),
    commandStep('install', '-d', '-m', '750', '-g', layout.GATEWAY_USER, `${dirname(file)}/conf.d`),
  ];
}

/** The units hide the config too, but only until an editor replaces the file. Its mode outlasts that. */
function closeConfigSteps(workers: readonly WorkerPlan[]): Step[] {
  const open = [...new Set(workers.flatMap(({ paths }) => paths.configFiles))].filter(isOpenToAll);
  if (open.length === 0) return [];
  return [commandStep('chgrp', layout.GATEWAY_USER, '--', ...open), commandStep('chmod', 'g+r,o=', '--', ...open)];
}

/** A worker that gets SIGHUP exits once it has no work, and the next one starts from the new unit and program. */
const retireWorkers: Step = {
  description: 'have running workers exit as soon as they have no work',
  // It fails where none is running.
  carryOut: (machine) => machine.ask('systemctl', 'kill', '--kill-who=main', '-s', 'HUP', 'sysgate-worker-*.service'),
};

/** The steps from the machine as it is to the service that is wanted. */
export function installSteps(wanted: Wanted): Step[] {
  const { workers, surroundings, program, firstConfig } = wanted;
  const files = installedFiles(workers, surroundings, program);
  const before = readRecord();
  const unwanted = (before?.files ?? []).filter((path) => !files.has(path) && existsSync(path));
  const unwantedUnits = unwanted.filter(isWorkerUnit).map((path) => basename(path));
  const stepsFor = (paths: readonly string[]) => paths.flatMap((path) => writeSteps(path, files.get(path) ?? ''));
  const accountFiles = [layout.SYSUSERS_FILE, layout.TMPFILES_FILE];
  const accounts = stepsFor(accountFiles);
  const changes = [
    ...(firstConfig === undefined ? [] : firstConfigSteps(firstConfig)),
    ...folderSteps(workers, surroundings),
    ...(unwantedUnits.length > 0 ? [commandStep('systemctl', 'stop', ...unwantedUnits)] : []),
    ...unwanted.map(removeStep),
    ...stepsFor([...files.keys()].filter((path) => !accountFiles.includes(path))),
  ];
  const sockets = ['sysgate-config.socket', ...workers.map(({ profile }) => layout.unitOf(profile.name, 'socket'))];
  // The commands run even where no file has changed, which completes an install that was cut short.
  return [
    ...accounts,
    commandStep('systemd-sysusers', layout.SYSUSERS_FILE),
    commandStep('systemd-tmpfiles', '--create', layout.TMPFILES_FILE),
    ...closeConfigSteps(workers),
    ...changes,
    commandStep('systemctl', 'daemon-reload'),
    ...(before ? [retireWorkers] : []),
    commandStep('systemctl', 'enable', layout.GATEWAY_UNIT),
    commandStep('systemctl', 'start', ...sockets),
    commandStep('systemctl', changes.length > 0 ? 'restart' : 'reload-or-restart', layout.GATEWAY_UNIT),
  ];
}

/** Stops and removes the service. The config, the state, the logs and the users that own them stay. */
export function uninstallSteps({ files }: InstallRecord): Step[] {
  const units = files
    .filter((path) => dirname(path) === layout.UNIT_FOLDER && !path.includes('@') && existsSync(path))
    .map((path) => basename(path));
  return [
    ...(units.length > 0 ? [commandStep('systemctl', 'stop', ...units)] : []),
    ...(units.includes(layout.GATEWAY_UNIT) ? [commandStep('systemctl', 'disable', layout.GATEWAY_UNIT)] : []),
    ...[...files, layout.COPIES_FOLDER, layout.RECORD_FILE].filter((path) => existsSync(path)).map(removeStep),
    commandStep('systemctl', 'daemon-reload'),
  ];
}
