import type { Origin } from './origin-types.ts';

/** The rights of the tools that name it. It can do nothing that it does not name. */
export interface ProfileConfig {
  readonly origin: Origin;
  readonly name: string;
  readonly user?: string;
  readonly groups: readonly string[];
  /** In the form `CAP_NET_ADMIN`. */
  readonly capabilities: readonly string[];
  readonly network: boolean;
  /** Whether `network: false` is written, and not only implied. */
  readonly deniesNetwork?: boolean;
  /** Absolute, or starting with `~`, which stands for the home folder of whoever the profile runs as. */
  readonly write: readonly string[];
  /** Like `write`. */
  readonly hide: readonly string[];
  /** In bytes. */
  readonly memoryMax?: number;
  readonly maxProcesses?: number;
}
