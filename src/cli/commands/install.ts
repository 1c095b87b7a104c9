import { lstatSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { hasErrors, soundlyLoaded } from '../../app/diagnostics.ts';
import { examineWorkers } from '../../app/profiles/doctor.ts';
import { checkConfig } from '../../app/wiring.ts';
import type { Config, ProfileConfig } from '../../config/types.ts';
import { requireNoServiceByHand } from '../../install/by-hand.ts';
import { changeableInputs } from '../../install/copies.ts';
import { firstConfig } from '../../install/first-config.ts';
import { SERVICE_CONFIG, takeServiceEnvironment } from '../../install/layout.ts';
import { Machine, requireRecentSystemd, requireRootAndSystemd } from '../../install/machine.ts';
import { nextSteps } from '../../install/manual.ts';
import { rightsDigest, surroundingsOf } from '../../install/needs.ts';
import { installSteps } from '../../install/plan.ts';
import { ownProgram } from '../../install/program.ts';
import { type InstallRecord, readRecord } from '../../install/record.ts';
import { requireServing } from '../../install/serving.ts';
import { tryStart } from '../../install/trial.ts';
import { planWorkers } from '../../install/workers.ts';
import { version } from '../../support/package.ts';
import { printDiagnostics } from '../diagnostics.ts';
import { EXIT } from '../exit.ts';
import { describeFindings } from '../findings.ts';
import type { Flags } from '../flags.ts';
import { print } from '../output.ts';
import { carryOut } from '../steps.ts';

/** Checks the service's config, or `firstText` where there is none yet, as the service will run it. */
async function checkForService(firstText: string | undefined) {
  if (firstText === undefined) return checkConfig({ config: SERVICE_CONFIG }, { isToBeInstalled: true });
  const folder = mkdtempSync(join(tmpdir(), 'sysgate-'));
  try {
    writeFileSync(join(folder, 'sysgate.yaml'), firstText);
    return await checkConfig({ config: join(folder, 'sysgate.yaml') }, { isToBeInstalled: true });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Throws on any error in the config, before anything has been changed. */
async function plan(machine: Machine) {
  const program = ownProgram();
  requireNoServiceByHand();
  await requireRecentSystemd(machine);
  const firstText = lstatSync(SERVICE_CONFIG, { throwIfNoEntry: false }) ? undefined : await firstConfig(machine);
  const { config: loaded, diagnostics } = await checkForService(firstText);
  if (loaded && firstText === undefined) diagnostics.push(...changeableInputs(loaded));
  const workers = loaded ? await planWorkers(loaded, machine, diagnostics) : [];
  if (loaded && firstText === undefined && !hasErrors(diagnostics)) {
    diagnostics.push(...(await tryStart(loaded, machine, true)));
  }
  const config = soundlyLoaded(loaded, diagnostics);
  printDiagnostics(diagnostics);

  const wanted = { workers, surroundings: surroundingsOf(config), program, firstConfig: firstText };
  const notes = firstText === undefined ? [] : [nextSteps()];
  return { config, notes, steps: installSteps(wanted) };
}

/** Prints what the workers of new and changed profiles, now that they run, turn out to lack. */
async function reportWorkers(config: Config, before: InstallRecord | undefined): Promise<void> {
  const hasChanged = (profile: ProfileConfig) => before?.profiles[profile.name] !== rightsDigest(profile);
  for (const { profile, findings } of await examineWorkers({ ...config, file: SERVICE_CONFIG }, hasChanged)) {
    const faults = findings.filter(({ status }) => status === 'missing');
    if (faults.length === 0) continue;
    process.stderr.write(`${describeFindings(`profile ${profile}`, faults)}\n`);
    process.exitCode = EXIT.failed;
  }
}

export async function install(flags: Flags): Promise<void> {
  requireRootAndSystemd('install');
  takeServiceEnvironment();
  process.umask(0o022);
  const machine = new Machine();
  try {
    const before = readRecord();
    const { config, steps, notes } = await plan(machine);
    const earlier = before?.version && before.version !== version ? `, in place of ${before.version}` : '';
    print(`sysgate ${version}${earlier}`);
    await carryOut(steps, machine, flags);
    if (flags.dryRun) return;
    await requireServing();
    await reportWorkers(config, before);
    print(['', `The service is running. Its version is ${version}.`, ...notes].join('\n'));
  } finally {
    await machine.close();
  }
}
