import type { Gateway } from '../../calls/gateway.ts';
import { warningAt } from '../../config/diagnostics.ts';
import { realPath } from '../../config/paths.ts';
import type { Config, Diagnostic, ProfileConfig } from '../../config/types.ts';
import { type Confined, type Confinement, UNCONFINED } from '../../declared/confinement.ts';
import { secretVariables } from '../../declared/secrets.ts';
import { rightsDigest, surroundingsOf, workerProfiles } from '../../install/needs.ts';
import { isOpenToAll } from '../../install/ownership.ts';
import type { InstallRecord } from '../../install/record.ts';
import { writableScripts } from '../../install/workers.ts';
import { configFilesOf } from '../../linux/files/sandbox-paths.ts';
import { sandboxOf } from '../../output/sandbox/sandbox.ts';
import { digestOf } from '../../support/digest.ts';
import { envVarsOf, needsConfining, profileOf } from './entries.ts';
import { desktopToolsets, lackingEntries } from './judge.ts';
import { workerResource } from './worker-resource.ts';
import { workerTool } from './worker-tool.ts';
import type { Workers } from './workers.ts';

const PATH_TYPES = ['filename', 'path', 'file', 'directory', 'tmpFile', 'tmpDir'];

const pathParameters = ({ parameters = [] }: Confined): string[] =>
  parameters.filter(({ type, items, under }) => under || PATH_TYPES.includes(items ?? type)).map(({ name }) => name);

/** What has changed since the last install. Warnings, so that the service still starts and serves the rest. */
export function changesSince(record: InstallRecord, config: Config): Diagnostic[] {
  const changes = Object.values(workerProfiles(config)).flatMap((profile): Diagnostic[] => {
    const installed = record.profiles[profile.name];
    if (installed === rightsDigest(profile)) return [];
    const message = `profile "${profile.name}" ${installed ? 'has changed' : 'is new'}, and its tools are refused until you run "sysgate install"`;
    return [
      config.profiles[profile.name] ? warningAt(profile.origin.locate([]), message) : { severity: 'warning', message },
    ];
  });
  if (record.surroundings === digestOf(surroundingsOf(config))) return changes;
  const message =
    'a folder, a secret file or the need for the network has changed; run "sysgate install" to update the units';
  return [...changes, { severity: 'warning', message }];
}

/** Why a profile's worker is not to be used: its mounts were made before this script was named. */
function openScriptFault({ name, write }: ProfileConfig, record: InstallRecord, config: Config): string | undefined {
  const script = writableScripts(name, [write, config.tmpDir ?? []].flat().map(realPath), config).find(
    (path) => !record.scripts?.[name]?.includes(path),
  );
  return (
    script && `the profile "${name}" may write ${script}, which a tool with other rights runs, so its tools are refused`
  );
}

/** What a worker could read or write, and the next install would close. */
export function openSince(record: InstallRecord, config: Config): Diagnostic[] {
  const readable = configFilesOf(config)
    .filter(isOpenToAll)
    .map((file) => `every user can read ${file}, and the "env" of its tools`);
  const writable = Object.values(workerProfiles(config)).flatMap(
    (profile) => openScriptFault(profile, record, config) ?? [],
  );
  return [...readable, ...writable].map((fault) => ({
    severity: 'warning',
    message: `${fault}; run "sysgate install" to close it`,
  }));
}

/** What an installed service could not run. */
export function faultsInWorkers(config: Config): Diagnostic[] {
  const profiles = workerProfiles(config);
  const sandboxFor = (entry: Confined) => {
    const profile = profileOf(entry, profiles);
    return profile && sandboxOf(profile, 'worker');
  };
  return [...lackingEntries(config, sandboxFor), ...desktopToolsets(config, 'error')];
}

/** Under an install the gateway runs no command on this machine: each entry goes to the worker of its profile. */
export function inWorkers(
  config: Config,
  workers: Workers,
  gateway: () => Gateway,
  record?: InstallRecord,
): Confinement {
  const profiles = workerProfiles(config);
  const faults = new Map(
    Object.values(profiles).map((profile) => [profile, record && openScriptFault(profile, record, config)]),
  );
  const linkFor = (entry: Confined) => {
    const profile = profileOf(entry, profiles);
    const [link, fault] = [profile && workers.linkTo(profile.name), profile && faults.get(profile)];
    return fault ? link?.closed(`Nothing was run: ${fault} until "sysgate install" has run.`) : link;
  };
  return {
    ...UNCONFINED,
    readsElsewhere: true,
    tool(entry, tool) {
      const link = linkFor(entry);
      if (!link) return tool;
      const { systemd, files } = config.builtins;
      const isScratchTool = !entry.origin;
      const options = {
        link,
        digest: digestOf(entry),
        envVars: envVarsOf(entry, config),
        secrets: () => secretVariables(entry.secrets, config),
        masks: entry.mask === true || entry === systemd || entry === files || isScratchTool,
        paths: pathParameters(entry),
      };
      return workerTool(tool, isScratchTool ? { ...options, gateway } : options);
    },
    resource(entry, parts) {
      const link = needsConfining(entry) && linkFor(entry);
      return link ? workerResource(entry, parts, link) : parts;
    },
    server(entry) {
      const profile = profileOf(entry, profiles);
      return profile ? { profile: profile.name, sandbox: sandboxOf(profile, 'worker'), link: linkFor(entry) } : {};
    },
  };
}
