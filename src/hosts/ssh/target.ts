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

/** These outrank the user's ssh config. Everything else in it holds. */
const FIXED_OPTIONS = [
  'BatchMode=yes',
  'StrictHostKeyChecking=yes',
  'NoHostAuthenticationForLocalhost=no',
  // A shared connection would outlive ours, and may have been opened with no check of the host's key.
  'ControlPath=none',
  // A model's command gets no way back to this machine's keys, display or ports.
  'ForwardAgent=no',
  'ForwardX11=no',
  'GSSAPIDelegateCredentials=no',
  'ClearAllForwardings=yes',
  'PermitLocalCommand=no',
  'RemoteCommand=none',
  'LogLevel=ERROR',
];

/** How many of ssh's own checks of the link may go unanswered. */
const ALIVE_CHECKS = 2;

/** The words that choose the host, as a person would give them to ssh. */
export function destinationWords({ host, ssh }: Target): string[] {
  const option = (flag: string, value: string | number | undefined) => (value === undefined ? [] : [flag, `${value}`]);
  return [
    ...option('-F', ssh.configFile),
    ...option('-l', host.user),
    ...option('-p', host.port),
    ...option('-i', host.identityFile),
    host.address ?? host.name,
  ];
}

/** The host's login shell reads the last word. It holds no value, and means the same to sh, zsh, csh and fish. */
export function sshCommand(target: Target): string[] {
  const { ssh, runAs } = target;
  const options = [
    ...FIXED_OPTIONS,
    `ConnectTimeout=${ssh.connectTimeoutSeconds}`,
    `ServerAliveInterval=${Math.ceil(ssh.silenceSeconds / (ALIVE_CHECKS + 1))}`,
    `ServerAliveCountMax=${ALIVE_CHECKS}`,
  ];
  const words = destinationWords(target);
  const sudo = runAs ? `sudo -n -H -u '${runAs}' -- ` : '';
  return [
    ...['ssh', '-T', ...options.map((option) => `-o${option}`)],
    ...[...words.slice(0, -1), '--', ...words.slice(-1)],
    `exec ${sudo}bash --noprofile --norc -s`,
  ];
}

/** The gateway's own, for the agent and for proxy commands, but with no way to prompt. BatchMode misses jump hosts. */
export function sshEnvironment(): NodeJS.ProcessEnv {
  const { DISPLAY, WAYLAND_DISPLAY, SSH_ASKPASS, ...env } = process.env;
  return { ...env, SSH_ASKPASS_REQUIRE: 'never' };
}
