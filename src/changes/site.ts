import type { Config } from '../config/types.ts';
import type { Host } from '../hosts/host.ts';
import type { Hosts } from '../hosts/hosts.ts';
import type { SshHost } from '../hosts/ssh/host.ts';
import { forHosts } from '../hosts/ssh/request.ts';
import { workFolder } from '../linux/work-folder.ts';
import type { Command, Runner } from '../process/command.ts';
import { digestOf } from '../support/digest.ts';
import { keptHere, storeIn } from './kept-at.ts';
import type { Plan } from './plan.ts';

/** What a change counts towards `maxSavedTotalBytes` beside its copies. This bounds their number too. */
const BYTES_EACH = 64 * 1024;
const DAY_SECONDS = 86_400;
/** A change on a host waits this long for a new login, beyond the time for two attempts. */
const ARMED_SLACK_SECONDS = 10;

/** A machine on which a tool makes changes. */
export interface Site {
  /** Absent for this machine. */
  readonly remote?: { readonly name: string; readonly host: SshHost; readonly armedSeconds: number };
  /** As in `Change`. */
  readonly keptAt?: string;
  /** Runs the script, which must be outside the tool's sandbox to keep the copies from the tool. */
  readonly host: Host;
  readonly runner: Runner;
  /** One of the tool's commands as the script must start it. */
  confine(command: Command, readsOnly?: boolean): Command;
  sandboxOf?: Host['sandboxOf'];
  /** The name of a change's folder. */
  keyOf(id: string): string;
  /** For this machine, the folders that may hold a change's. */
  storesHere?(): string[];
  /** Where copies and locks are kept, and for how long. Of each list, the script takes the first that it can write. */
  storage(signal: AbortSignal): Promise<Plan>;
}

const boundsOf = ({ limits }: Config): Plan => ({
  file_bytes: limits.maxSavedFileBytes,
  total_bytes: limits.maxSavedTotalBytes,
  saved_seconds: limits.savedDays * DAY_SECONDS,
  bytes_each: BYTES_EACH,
});

/** Whether a real path is among any user's saved copies or locks, other than in a state folder. */
export const isInStore = (path: string): boolean =>
  /\/sysgate(\/work|-work-\w+)?-(changes|locks)(-\d+)?(\/|$)/.test(path);

/** `confined` is this machine with the tool's profile. */
export function localSite(config: Config, { local }: Hosts, confined: Host): Site {
  // A worker cannot enter the state folder.
  const storesHere = () => [storeIn(config.stateDir), `${workFolder()}-changes`];
  return {
    keptAt: keptHere(config),
    host: local,
    // A report must not wait behind other commands, or be refused for them.
    runner: { run: (command, options) => local.runner.run(command, { ...options, skipsQueue: true }) },
    confine: (command, readsOnly = false) => confined.confine?.(command, readsOnly) ?? command,
    sandboxOf: confined.sandboxOf,
    keyOf: (id) => id,
    storesHere,
    // The locks are the user's, so that they hold between configs.
    storage: async () => ({ ...boundsOf(config), store: storesHere(), locks: `${workFolder()}-locks` }),
  };
}

export function remoteSite(config: Config, host: SshHost): Site {
  const { name } = host.target.host;
  return {
    remote: { name, host, armedSeconds: Math.ceil(2 * host.target.ssh.connectTimeoutSeconds) + ARMED_SLACK_SECONDS },
    host,
    runner: host,
    confine: forHosts,
    // Hosts may share a home folder.
    keyOf: (id) => `${id}-${digestOf(name).slice(0, 8)}`,
    async storage(signal) {
      const { uid, variables } = await host.account(signal);
      const folders = (kind: string) => [
        `${variables.HOME}/.local/state/sysgate/work-${kind}`,
        `/var/tmp/sysgate-${kind}-${uid}`,
      ];
      return { ...boundsOf(config), store: folders('changes'), locks: folders('locks') };
    },
  };
}
