import type { Origin } from './origin-types.ts';
import type { Filled, Written, WrittenHost, WrittenTool } from './written.ts';

/** A machine that is reached over ssh. Whatever is absent comes from ssh's own config. */
export interface HostConfig extends Filled<WrittenHost, 'groups'> {
  readonly name: string;
  /** From an inventory: its place in line when it is chosen by its own name, or by that of each group. */
  readonly ranks?: ReadonlyMap<string, number>;
  /** The key that an inventory names for it. */
  readonly identityFile?: string;
  readonly sshArguments?: SshArguments;
}

/** An inventory's options for ssh, which takes the first value that it is given: before and after the host's settings. */
interface SshArguments {
  readonly first: readonly string[];
  readonly last: readonly string[];
  /** Where Ansible would start ssh. Paths in these options, and in the config that they name, start there. */
  readonly folder: string;
}

export type SshConfig = Filled<Written<'ssh'>, Exclude<keyof Written<'ssh'>, 'configFile'>>;

export interface InventoryConfig {
  readonly file: string;
  /** Where a person would run Ansible: the nearest folder above with an ansible.cfg, or else the inventory's own. */
  readonly folder: string;
}

/** The hosts of a config, and how to reach them. */
export interface FleetConfig {
  /** Locates keys below `spec`. */
  readonly origin: Origin;
  /** Those that the file names. An inventory's are read later, since that takes a program. */
  readonly hosts: readonly HostConfig[];
  readonly inventory?: InventoryConfig;
  readonly ssh: SshConfig;
}

export type RolloutConfig = NonNullable<WrittenTool['rollout']>;

/** Where a tool runs. Without `hosts` it runs on this machine. */
export type Placement = Pick<WrittenTool, 'hosts' | 'rollout'>;
