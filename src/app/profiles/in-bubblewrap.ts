import { resolve } from 'node:path';
import picomatch from 'picomatch';
import { errorAt } from '../../config/diagnostics.ts';
import type { Config, Diagnostic, ProfileConfig } from '../../config/types.ts';
import { type Confined, type Confinement, UNCONFINED } from '../../declared/confinement.ts';
import type { Hosts } from '../../hosts/hosts.ts';
import { bubblewrapFault, inBubblewrap } from '../../hosts/profile/bubblewrap.ts';
import type { View } from '../../hosts/profile/mounts.ts';
import { secretPaths } from '../../hosts/profile/secret-paths.ts';
import { wrappedHost } from '../../hosts/profile/wrapped-host.ts';
import { configFilesOf, scriptsOfOthers } from '../../linux/files/sandbox-paths.ts';
import { workFolder } from '../../linux/work-folder.ts';
import { sandboxOf } from '../../output/sandbox/sandbox.ts';
import type { Command } from '../../process/command.ts';
import { hiddenResources, misspeltHides, profileFaults, unkeptPaths } from './bubblewrap-faults.ts';
import { localEntries, profileOf } from './entries.ts';
import { lackingEntries, scriptOf } from './judge.ts';

/** What systemctl and journalctl need of /run. The user's own manager stays hidden: it would start any program. */
const FOR_SYSTEMD = ['/run/systemd/system', '/run/dbus/system_bus_socket', '/run/log/journal'];

/** Gives the view of each call, as the disk then stands. */
function viewsFor(entry: Confined, profile: ProfileConfig, config: Config, hosts: Hosts): () => View {
  const { tmpDir, inputs, builtins } = config;
  const roots = entry.parameters?.flatMap(({ under }) => under ?? []) ?? [];
  const write = [profile.write, tmpDir ?? []].flat();
  // resolv.conf is often a link into /run.
  const show = [entry.origin?.directory ?? [], entry.workingDir ?? [], roots, '/etc/resolv.conf'].flat();
  const scripts = scriptsOfOthers(profile.name, config);
  // Whoever may write everything can change bash itself.
  const canPlantCode = write.length > 0 && !write.includes('/');
  const configHoldsValues =
    typeof config.auth === 'object' || config.mcpServers || config.tools.some(({ env }) => Object.keys(env).length > 0);
  const covered = configHoldsValues ? [] : configFilesOf(config);
  return () => ({
    covered,
    write,
    hide: profile.hide,
    show: entry === builtins.systemd ? [...show, ...FOR_SYSTEMD] : show,
    freeze: canPlantCode ? [...inputs.files, ...includeFolders(config), ...scripts(), workFolder()] : [],
    secrets: secretPaths(config, hosts.fleetOf(config)?.hosts ?? [], profile.write),
  });
}

/** What was writable stays in sight, but for a /tmp of the command's own. */
const forReading = (view: View): View => ({ ...view, write: [], show: [...view.show, ...view.write] });

/** The folders in which a new file would become part of the config, unless that is the config's own folder. */
const includeFolders = ({ inputs }: Config): string[] =>
  inputs.globs.flatMap(({ directory, pattern }) => {
    const { base, glob } = picomatch.scan(pattern, { unescape: true });
    return base && glob ? resolve(directory, base) : [];
  });

/** Without an install, each command of an entry that has a profile starts in bubblewrap. */
export async function inBubblewraps(config: Config, hosts: Hosts, diagnostics: Diagnostic[]): Promise<Confinement> {
  const profileFor = (entry: Confined) => profileOf(entry, config.profiles);
  const entries = localEntries(config).map(({ entry }) => entry);
  const used = new Set(entries.flatMap((entry) => profileFor(entry) ?? []));
  // file_edit starts no program, and keeps to its profile by itself.
  const sandboxed = new Set(entries.flatMap((entry) => (entry !== config.builtins.files && profileFor(entry)) || []));
  const [first] = sandboxed;
  const fault = first && (await bubblewrapFault());
  if (fault) diagnostics.push(errorAt(first.origin.locate([]), `profile "${first.name}" cannot be enforced: ${fault}`));
  const sandboxFor = (entry: Confined) => {
    const profile = profileFor(entry);
    return profile && sandboxOf(profile, 'bubblewrap');
  };
  diagnostics.push(
    ...[...used].flatMap((profile) => profileFaults(profile, config)),
    ...[...used].flatMap(misspeltHides),
    ...[...sandboxed].flatMap((profile) => unkeptPaths(profile, config, includeFolders(config))),
    ...hiddenResources(config),
    ...lackingEntries(config, sandboxFor),
  );

  function wrapFor(entry: Confined, profile: ProfileConfig) {
    const view = viewsFor(entry, profile, config, hosts);
    // The folder that commands share by default is outside the sandbox.
    const staysInside = entry.command !== undefined && !entry.workingDir;
    const privateFolder = [...profile.write, config.tmpDir].includes('/tmp') ? '/dev/shm' : '/tmp';
    // systemctl takes a PID namespace for a chroot, and root's private socket does not work across one.
    const env =
      entry === config.builtins.systemd ? { SYSTEMCTL_FORCE_BUS: '1', SYSTEMD_IGNORE_CHROOT: '1' } : undefined;
    return (command: Command, readsOnly = false) =>
      inBubblewrap(
        { ...command, cwd: staysInside ? privateFolder : command.cwd, env: { ...command.env, ...env } },
        profile,
        readsOnly ? forReading(view()) : view(),
      );
  }

  return {
    ...UNCONFINED,
    // The scratch tools, which have no origin, run no command.
    tool: (entry, tool) => (entry.origin ? { ...tool, profile: profileFor(entry)?.name } : tool),
    host(entry, local) {
      const profile = profileFor(entry);
      if (!profile) return local;
      const wrap = wrapFor(entry, profile);
      return wrappedHost(local, { sandbox: sandboxOf(profile, 'bubblewrap'), written: scriptOf(entry), wrap });
    },
    server(entry) {
      const profile = profileFor(entry);
      return profile ? { profile: profile.name, sandbox: sandboxFor(entry), wrap: wrapFor(entry, profile) } : {};
    },
  };
}
