import { errorAt } from '../../config/diagnostics.ts';
import type { Config, Diagnostic, ProfileConfig } from '../../config/types.ts';
import { type Confined, type Confinement, UNCONFINED } from '../../declared/confinement.ts';
import { bubblewrapFault, inBubblewrap } from '../../hosts/profile/bubblewrap.ts';
import type { View } from '../../hosts/profile/mounts.ts';
import { wrappedHost } from '../../hosts/profile/wrapped-host.ts';
import { sandboxOf } from '../../output/sandbox/sandbox.ts';
import type { Command } from '../../process/command.ts';
import { hiddenResources, misspeltHides, profileFaults } from './bubblewrap-faults.ts';
import { localEntries, profileOf } from './entries.ts';
import { lackingEntries, scriptOf } from './judge.ts';

/** What systemctl and journalctl need of /run. The user's own manager stays hidden: it would start any program. */
const FOR_SYSTEMD = ['/run/systemd/system', '/run/dbus/system_bus_socket', '/run/log/journal'];

function viewFor(entry: Confined, profile: ProfileConfig, config: Config): View {
  const { stateDir, tmpDir, audit, inputs, fleet, builtins } = config;
  const present = (paths: readonly (string | false | undefined)[]) => paths.filter((path) => typeof path === 'string');
  const roots = entry.parameters?.flatMap(({ under }) => under ?? []) ?? [];
  return {
    write: present([...profile.write, tmpDir]),
    hide: profile.hide,
    // resolv.conf is often a link into /run.
    show: present([
      entry.origin?.directory,
      entry.workingDir,
      ...roots,
      '/etc/resolv.conf',
      ...(entry === builtins.systemd ? FOR_SYSTEMD : []),
    ]),
    freeze: inputs.files,
    secrets: present([
      stateDir,
      audit?.file,
      ...inputs.tokenFiles,
      fleet && '~/.ssh',
      fleet?.ssh.configFile,
      process.env.XDG_RUNTIME_DIR,
      process.env.SSH_AUTH_SOCK,
    ]),
  };
}

/** Without an install, each command of an entry that has a profile starts in bubblewrap. */
export async function inBubblewraps(config: Config, diagnostics: Diagnostic[]): Promise<Confinement> {
  const profileFor = (entry: Confined) => profileOf(entry, config.profiles);
  const entries = localEntries(config).map(({ entry }) => entry);
  const used = new Set(entries.flatMap((entry) => profileFor(entry) ?? []));
  // file_edit starts no program, and keeps to its profile by itself.
  const first = entries
    .filter((entry) => entry !== config.builtins.files)
    .map(profileFor)
    .find(Boolean);
  const fault = first && (await bubblewrapFault());
  if (fault) diagnostics.push(errorAt(first.origin.locate([]), `profile "${first.name}" cannot be enforced: ${fault}`));
  const sandboxFor = (entry: Confined) => {
    const profile = profileFor(entry);
    return profile && sandboxOf(profile, 'bubblewrap');
  };
  diagnostics.push(
    ...[...used].flatMap((profile) => profileFaults(profile, config)),
    ...[...used].flatMap(misspeltHides),
    ...hiddenResources(config),
    ...lackingEntries(config, sandboxFor),
  );

  return {
    ...UNCONFINED,
    // The scratch tools, which have no origin, run no command.
    tool: (entry, tool) => (entry.origin ? { ...tool, profile: profileFor(entry)?.name } : tool),
    host(entry, local) {
      const profile = profileFor(entry);
      if (!profile) return local;
      const view = viewFor(entry, profile, config);
      // The folder that commands share by default is outside the sandbox.
      const staysInside = entry.command !== undefined && !entry.workingDir;
      const privateFolder = view.write.includes('/tmp') ? '/dev/shm' : '/tmp';
      // systemctl takes a PID namespace for a chroot, and root's private socket does not work across one.
      const env =
        entry === config.builtins.systemd ? { SYSTEMCTL_FORCE_BUS: '1', SYSTEMD_IGNORE_CHROOT: '1' } : undefined;
      const wrap = (command: Command) =>
        inBubblewrap(
          { ...command, cwd: staysInside ? privateFolder : command.cwd, env: { ...command.env, ...env } },
          profile,
          view,
        );
      return wrappedHost(local, { sandbox: sandboxOf(profile, 'bubblewrap'), written: scriptOf(entry), wrap });
    },
  };
}
