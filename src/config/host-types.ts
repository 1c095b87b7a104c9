import type { Origin } from './origin-types.ts';

/** A machine that is reached over ssh. Whatever is absent comes from ssh's own config. */
export interface HostConfig {
  readonly name: string;
  readonly groups: readonly string[];
  /** ssh's destination, where that is not the name. */
  readonly address?: string;
  readonly user?: string;
  readonly port?: number;
  /** The key that an inventory names for it. */
  readonly identityFile?: string;
}

export interface SshConfig {
  readonly configFile?: string;
  readonly connectTimeoutSeconds: number;
  readonly silenceSeconds: number;
  readonly idleSeconds: number;
  readonly maxConnecting: number;
  readonly maxConnections: number;
}

/** The hosts of a config, and how to reach them. */
export interface FleetConfig {
  /** Locates keys below `spec`. */
  readonly origin: Origin;
  /** Those that the file names. An inventory's are read later, since that takes a program. */
  readonly hosts: readonly HostConfig[];
  readonly ansibleInventory?: string;
  readonly ssh: SshConfig;
}

/** Both are 1 unless set. */
export interface RolloutConfig {
  readonly batch?: number;
  readonly stopAfterFailures?: number;
}

/** Where a tool runs. Without `hosts` it runs on this machine. */
export interface Placement {
  /** Names, groups or globs. */
  readonly hosts?: readonly string[];
  readonly rollout?: RolloutConfig;
}

export interface WrittenFleet {
  readonly hosts?: Readonly<Record<string, Partial<Omit<HostConfig, 'name' | 'identityFile'>> | undefined>>;
  readonly inventory?: { readonly ansible?: string };
  readonly ssh?: Partial<SshConfig>;
}
