import type { HostConfig, SshConfig } from '../../config/types.ts';

/** All that decides which connection a command may use. */
export interface Target {
  readonly host: HostConfig;
  readonly ssh: SshConfig;
  /** The user to become through sudo, after logging in. */
  readonly runAs?: string;
  /** Of the config. */
  readonly revision?: number;
}

/** The words that choose the host, as a person would give them to ssh. */
export function destinationWords({ host, ssh }: Target): string[] {
  const option = (flag: string, value: string | number | undefined) => (value === undefined ? [] : [flag, `${value}`]);
  return [
    ...option('-F', ssh.configFile),
    ...(host.sshArguments?.first ?? []),
    ...option('-l', host.user),
    ...option('-p', host.port),
    ...option('-i', host.identityFile),
    ...(host.sshArguments?.last ?? []),
    host.address ?? host.name,
  ];
}
