import type { Finding, ToolsetServices } from '../../builtins/toolset.ts';
import type { Config, Diagnostic, ProfileConfig } from '../../config/types.ts';
import { workerProfiles } from '../../install/needs.ts';
import { recordFor } from '../../install/record.ts';
import { messageOf } from '../../support/errors.ts';
import { confine } from '../confinement.ts';
import { usedProfiles } from './entries.ts';
import type { WorkerReport } from './examine.ts';
import { Workers } from './workers.ts';

interface ProfileReport extends WorkerReport {
  readonly profile: string;
}

/** What `check` says of the config's profiles and sandbox. */
export async function sandboxFindings(config: Config, services: ToolsetServices): Promise<Finding[]> {
  const diagnostics: Diagnostic[] = [];
  const unused = () => {
    throw new Error('Judging a config calls no tool.');
  };
  await confine(config, { ...services, gateway: unused }, diagnostics);
  // A command that would give a wrong answer is as bad as one that fails.
  return diagnostics.map(({ message }) => ({ status: 'missing', message }));
}

/** Starts the worker of each profile in use, and asks what it can do. Nothing where the config is not installed. */
export async function examineWorkers(config: Config, isWanted = (_: ProfileConfig) => true): Promise<ProfileReport[]> {
  if (!recordFor(config.file)) return [];
  const workers = new Workers();
  // A failure shows again below, for each worker.
  await workers.renew().catch(() => {});
  const used = usedProfiles(config);
  const examine = async (profile: string): Promise<ProfileReport> => {
    try {
      return { profile, ...(await workers.linkTo(profile).ask<WorkerReport>({ op: 'examine' })) };
    } catch (error) {
      return { profile, findings: [{ status: 'missing', message: messageOf(error) }], toolsets: {} };
    }
  };
  const profiles = Object.values(workerProfiles(config)).filter(
    (profile) => used.has(profile.name) && isWanted(profile),
  );
  return Promise.all(profiles.map(({ name }) => examine(name)));
}
