// How the system's ssh is started.
import { findProgram } from '../../process/environment.ts';
import { type PipedProgram, startPiped } from '../../process/piped.ts';
import { packagedPath } from '../../support/package.ts';
import { destinationWords, type Target } from './target.ts';
import { LOGGED_IN, Unreachable } from './unreachable.ts';

/** These outrank the user's ssh config, for the host and for each jump host. Everything else in it holds. */
const FOR_EVERY_MACHINE = ['BatchMode=yes', 'LogLevel=ERROR'];

/** Likewise, from OpenSSH 8.7 on. An older one would refuse them, here and in the user's config. */
const IF_KNOWN = [
  'StdinNull=no',
  'ForkAfterAuthentication=no',
  // Shows what an sshd says in place of its greeting, and why a jump host could not connect.
  'LogVerbose=kex.c:kex_exchange_identification():*,channels.c:channel_input_open_failure():*',
];
const SHELL_SESSION = 'SessionType=default';

const FOR_THE_HOST = [
  'StrictHostKeyChecking=yes',
  'NoHostAuthenticationForLocalhost=no',
  // A shared connection would outlive ours, and may have been opened with no check of the host's key.
  'ControlPath=none',
  // A model's command gets no way back to this machine's keys, display or ports.
  'ForwardAgent=no',
  'ForwardX11=no',
  'GSSAPIDelegateCredentials=no',
  'ClearAllForwardings=yes',
  'RemoteCommand=none',
  'PermitLocalCommand=yes',
  `LocalCommand=echo ${LOGGED_IN} >&2`,
];

/** How many of ssh's own checks of the link may go unanswered. */
const ALIVE_CHECKS = 2;

const asOption = (setting: string) => `-o${setting}`;

let isRecent: Promise<boolean> | undefined;

async function knowsRecentOptions(program: string): Promise<boolean> {
  const probe = await startPiped([program, '-F', '/dev/null', '-G', asOption(SHELL_SESSION), 'host'], {});
  probe.stdout.resume();
  probe.stderr.resume();
  return (await probe.closed) === 0;
}

/** The gateway's own, for the agent and for proxy commands, but with no way to prompt. */
function environment(forJumpHosts: readonly string[]): NodeJS.ProcessEnv {
  const { DISPLAY, WAYLAND_DISPLAY, SSH_ASKPASS, ...env } = process.env;
  return {
    ...env,
    SSH_ASKPASS_REQUIRE: 'never',
    // ssh runs its helpers in this shell, and a service's own is often nologin.
    SHELL: findProgram('bash'),
    PATH: `${packagedPath('libexec')}:${env.PATH}`,
    SYSGATE_SSH_OPTIONS: forJumpHosts.join(' '),
  };
}

/** Starts an ssh whose far end is a bash that reads its stdin. */
export async function startSsh(target: Target): Promise<PipedProgram> {
  const { ssh, runAs } = target;
  const program = findProgram('ssh', process.env.PATH);
  if (!program)
    throw new Unreachable('no ssh', 'There is no ssh.', "install OpenSSH's client on the gateway's machine.");
  isRecent ??= knowsRecentOptions(program);
  const [recent, session] = (await isRecent) ? [IF_KNOWN, [SHELL_SESSION]] : [[], []];
  const common = [...FOR_EVERY_MACHINE, ...recent, `ConnectTimeout=${ssh.connectTimeoutSeconds}`].map(asOption);
  const own = [
    ...FOR_THE_HOST,
    ...session,
    `ServerAliveInterval=${Math.ceil(ssh.silenceSeconds / (ALIVE_CHECKS + 1))}`,
    `ServerAliveCountMax=${ALIVE_CHECKS}`,
  ].map(asOption);
  const words = destinationWords(target);
  const sudo = runAs ? `sudo -n -H -u '${runAs}' -- ` : '';
  // The host's login shell reads this. It holds no value, and means the same to sh, zsh, csh and fish.
  const command = `exec ${sudo}bash --noprofile --norc -s`;
  const argv = [program, '-T', ...common, ...own, ...words.slice(0, -1), '--', ...words.slice(-1), command];
  return startPiped(argv, environment(common), target.host.sshArguments?.folder);
}
