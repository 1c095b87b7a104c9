/** What confines a command. Plain data, since a task's keeper explains a failure without the config. */
export interface Sandbox {
  /** `unit`: the one unit of a service that was set up by hand, which has no profiles. */
  readonly kind: 'worker' | 'bubblewrap' | 'unit';
  /** These are the profile's. */
  readonly name: string;
  readonly user?: string;
  readonly network: boolean;
  readonly write: readonly string[];
  readonly hide: readonly string[];
  readonly memoryMax?: number;
  readonly maxProcesses?: number;
}

export function sandboxOf(profile: Omit<Sandbox, 'kind'>, kind: Sandbox['kind']): Sandbox {
  const { name, user, network, write, hide, memoryMax, maxProcesses } = profile;
  return { kind, name, user, network, write, hide, memoryMax, maxProcesses };
}

export const nameOf = ({ kind, name }: Sandbox): string =>
  kind === 'unit' ? "the service's sandbox" : `the profile "${name}"`;

/** How to get what `setting`, such as `network: true`, allows. */
export function fixWith({ kind, name }: Sandbox, setting: string, needsInstall = false): string {
  const step = kind !== 'bubblewrap' || needsInstall ? ', and run "sysgate install"' : '';
  const isShared = kind === 'unit' || name === 'default';
  return `${isShared ? 'Give the tool a profile with' : 'Give that profile'} ${setting}${step}.`;
}
