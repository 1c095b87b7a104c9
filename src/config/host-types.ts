import type { Origin } from './origin-types.ts';
import type { Filled, Written, WrittenHost, WrittenTool } from './written.ts';

/** A machine that is reached over ssh. Whatever is absent comes from ssh's own config. */
export interface HostConfig extends Filled<WrittenHost, 'groups'> {
  readonly name: string;
  /** The key that an inventory names for it. */
  readonly identityFile?: string;
  /** An inventory's options for ssh, which takes the first value that it is given: before and after the settings above. */
  readonly sshArguments?: { readonly first: readonly string[]; readonly last: readonly string[] };
}

export type SshConfig = Filled<Written<'ssh'>, Exclude<keyof Written<'ssh'>, 'configFile'>>;

/** The hosts of a config, and how to reach them. */
export interface FleetConfig {
  /** Locates keys below `spec`. */
  readonly origin: Origin;
  /** Those that the file names. An inventory's are read later, since that takes a program. */
  readonly hosts: readonly HostConfig[];
  readonly ansibleInventory?: string;
  readonly ssh: SshConfig;
}

export type RolloutConfig = NonNullable<WrittenTool['rollout']>;

/** Where a tool runs. Without `hosts` it runs on this machine. */
export type Placement = Pick<WrittenTool, 'hosts' | 'rollout'>;
