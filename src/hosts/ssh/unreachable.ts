import { UserError } from '../../support/errors.ts';
import { escapeControls, shellWord, shortened } from '../../support/quoting.ts';
import { destinationWords, type Target } from './target.ts';

const MAX_QUOTED_LENGTH = 200;

/** No connection could be opened, so nothing ran. */
export class Unreachable extends UserError {
  constructor(
    /** A few words, for a table. */
    readonly state: string,
    readonly reason: string,
    readonly fix: string,
  ) {
    super(`${reason} Nothing was run. To mend it: ${fix}`);
  }
}

interface Cause {
  readonly sign: RegExp;
  readonly state: string;
  readonly reason: string;
  /** `ssh` is the command with which a person reaches the host. */
  fix(ssh: string, target: Target): string;
}

const TIMED_OUT = 'timed out';
/** What sshd does to some of many logins at once, and while it restarts. */
export const DROPPED = 'dropped';

const CAUSES: readonly Cause[] = [
  {
    sign: /REMOTE HOST IDENTIFICATION HAS CHANGED|REVOKED HOST KEY/,
    state: 'changed host key',
    reason: "The host's key has changed or was revoked: it was reinstalled, or another machine answers in its place.",
    fix: (ssh) => `find out which. Only then remove the old key as "${ssh}" advises, and accept the new one.`,
  },
  {
    sign: /Host key verification failed/,
    state: 'unknown host key',
    reason: "The host's key, or that of a jump host, is not known.",
    fix: (ssh) => `run "${ssh}" once as the gateway's user, and compare the fingerprint before you accept it.`,
  },
  {
    sign: /Permission denied \(|Too many authentication failures/,
    state: 'login refused',
    reason: 'The host refused the login.',
    fix: (ssh) =>
      `add a key to its authorized_keys, or to ssh-agent, until "${ssh}" asks for no password or passphrase.`,
  },
  {
    sign: /timed out/i,
    state: TIMED_OUT,
    reason: 'The host did not answer in time.',
    fix: () => 'check that it is up and that no firewall drops the packets, or raise ssh.connectTimeoutSeconds.',
  },
  {
    sign: /Could not resolve hostname/,
    state: 'unknown name',
    reason: "The host's name does not resolve.",
    fix: () => 'give it an "address", or a HostName in the ssh config.',
  },
  {
    sign: /Connection refused|No route to host|Network is unreachable|connect failed/,
    state: 'no connection',
    reason: 'The host is down, or nothing listens on its ssh port.',
    fix: () => 'check its address and port, and that sshd runs.',
  },
  {
    sign: /\bbash:? (command )?not found|(not found|unknown command):? '?bash|bash: No such file/i,
    state: 'no bash',
    reason: 'The host has no bash.',
    fix: () => 'install bash 4.4 or later there. The login shell can stay as it is.',
  },
  {
    sign: /sysgate: (old bash|no \/proc)/,
    state: 'unsupported',
    reason: 'The host is not Linux with bash 4.4 or later.',
    fix: () => 'update its bash, or take it out of the config.',
  },
  {
    sign: /\bsudo(-rs)?\b/,
    state: 'sudo refused',
    reason: "sudo on the host would not change to the profile's user.",
    fix: (_, { runAs }) => `install sudo there, and give the login user the rule "ALL=(${runAs}) NOPASSWD: /bin/bash".`,
  },
  {
    sign: /kex_exchange_identification|Connection (closed|reset)/,
    state: DROPPED,
    reason: 'The host closed the connection during the login.',
    fix: () => "read its sshd's log. If many hosts share a jump host, lower ssh.maxConnecting.",
  },
];

const OTHER: Omit<Cause, 'sign'> = {
  state: 'failed',
  reason: 'ssh ended before a shell had started.',
  fix: (ssh) => `see what "${ssh} bash --version" says.`,
};

/** Reads the cause from what ssh and the login shell printed. A host wrote some of that, so one line at most is quoted. */
export function unreachable(target: Target, printed: string): Unreachable {
  const cause = CAUSES.find(({ sign }) => sign.test(printed));
  const lines = printed.split(/[\r\n]+/).filter((line) => line.trim());
  const line = cause ? lines.find((text) => cause.sign.test(text)) : lines.at(-1);
  const quote = line ? ` (${escapeControls(shortened(line.replace(/^[@\s]+|[@\s.]+$/g, ''), MAX_QUOTED_LENGTH))})` : '';
  const { state, reason, fix } = cause ?? OTHER;
  const ssh = ['ssh', ...destinationWords(target)].map(shellWord).join(' ');
  return new Unreachable(
    state,
    reason.replace(/\.$/, () => `${quote}.`),
    fix(ssh, target),
  );
}
