import { UserError } from '../../support/errors.ts';
import { escapeControls, shellWord, shortened } from '../../support/quoting.ts';
import { destinationWords, type Target } from './target.ts';

const MAX_QUOTED_LENGTH = 200;
const MAX_LOG_LENGTH = 16_384;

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
  readonly state: string;
  /** `machine` is "the host", or names a jump host. */
  reason(machine: string): string;
  /** `ssh` is the command with which a person reaches that machine. */
  fix(ssh: string, target: Target): string;
}

interface KnownCause extends Cause {
  /** Finds the line to quote. */
  readonly sign: RegExp;
  /** For a sign that is only a warning: the fault that it explains. */
  readonly explains?: RegExp;
}

/** What ssh prints after each login, as client.ts and libexec/ssh have it do. */
export const LOGGED_IN = 'sysgate: logged in';
/** The command that reaches the jump host follows. Its last word is that host. */
const JUMPING = 'sysgate: jumping through ';
const LOGIN_DENIED = /Permission denied \(|Too many authentication failures/;

export const REFUSED = 'login refused';
export const TURNED_AWAY = 'turned away';
/** What sshd does to some of many logins at once, and while it restarts. */
export const DROPPED = 'dropped';

const TIMED_OUT: Cause = {
  state: 'timed out',
  reason: (machine) => `${machine} did not answer in time.`,
  fix: () => 'check that it is up and that no firewall drops the packets, or raise ssh.connectTimeoutSeconds.',
};

const BEFORE_LOGIN: readonly KnownCause[] = [
  {
    sign: /REMOTE HOST IDENTIFICATION HAS CHANGED|REVOKED HOST KEY/,
    state: 'changed host key',
    reason: (machine) =>
      `${machine}'s key has changed or was revoked: it was reinstalled, or another machine answers in its place.`,
    fix: (ssh) => `find out which. Only then remove the old key as "${ssh}" advises, and accept the new one.`,
  },
  {
    sign: /Host key verification failed/,
    state: 'unknown host key',
    reason: (machine) => `${machine}'s key is not known.`,
    fix: (ssh) => `run "${ssh}" once as the gateway's user, and compare the fingerprint before you accept it.`,
  },
  {
    sign: /Identity file .* not accessible|^Load key "/,
    explains: LOGIN_DENIED,
    state: REFUSED,
    reason: (machine) => `${machine} refused the login, since ssh could not use its key.`,
    fix: () => "check the key's path, and give the file to the gateway's user with mode 600.",
  },
  {
    sign: LOGIN_DENIED,
    state: REFUSED,
    reason: (machine) => `${machine} refused the login.`,
    fix: (ssh) =>
      `add a key to its authorized_keys, or to ssh-agent, until "${ssh}" asks for no password or passphrase.`,
  },
  {
    sign: /Not allowed at this time/,
    state: TURNED_AWAY,
    reason: (machine) =>
      `${machine} turns this machine away for now, as a penalty for failed logins (PerSourcePenalties) or because too many are under way (MaxStartups).`,
    fix: () => 'mend each entry whose login it refuses, and wait for the penalty to end. Or lower ssh.maxConnecting.',
  },
  { ...TIMED_OUT, sign: /timed out/i },
  {
    sign: /Could not resolve hostname|Name or service not known|failure in name resolution/,
    state: 'unknown name',
    reason: (machine) => `${machine}'s name does not resolve.`,
    fix: () => 'give it an "address", or a HostName in the ssh config.',
  },
  {
    sign: /administratively prohibited/,
    state: 'no forwarding',
    reason: () => 'The jump host would not pass the connection on.',
    fix: () => "allow it in the jump host's sshd_config, with AllowTcpForwarding and PermitOpen.",
  },
  {
    sign: /Connection refused|No route to host|Network is unreachable|connect failed|stdio forwarding failed/,
    state: 'no connection',
    reason: (machine) => `${machine} is down, or nothing listens on its ssh port.`,
    fix: () => 'check its address and port, and that sshd runs.',
  },
  {
    sign: /kex_exchange_identification|Connection (closed|reset)/,
    state: DROPPED,
    reason: (machine) => `${machine} closed the connection during the login.`,
    fix: () => "read its sshd's log. If many hosts share a jump host, lower ssh.maxConnecting.",
  },
];

const AFTER_LOGIN: readonly KnownCause[] = [
  {
    sign: /\bbash:? (command )?not found|(not found|unknown command):? '?bash|bash: No such file/i,
    state: 'no bash',
    reason: () => 'The host has no bash.',
    fix: () => 'install bash 4.4 or later there. The login shell can stay as it is.',
  },
  {
    sign: /sysgate: (old bash|no \/proc)/,
    state: 'unsupported',
    reason: () => 'The host is not Linux with bash 4.4 or later.',
    fix: () => 'update its bash, or take it out of the config.',
  },
  {
    sign: /\bsudo(-rs)?:|\bsudo\b.*not found|(not found|unknown command):? '?sudo/i,
    state: 'sudo refused',
    reason: () => "sudo on the host would not change to the profile's user.",
    fix: (_, { runAs }) => `install sudo there, and give the login user the rule "ALL=(${runAs}) NOPASSWD: /bin/bash".`,
  },
  {
    sign: /closed by remote host|Connection reset|Broken pipe/,
    state: DROPPED,
    reason: () => 'The host closed the connection just after the login.',
    fix: () => "read its sshd's log.",
  },
];

const NO_LOGIN: Cause = {
  state: 'failed',
  reason: (machine) => `${machine} could not be logged in to.`,
  fix: (ssh) => `see what "${ssh} true" says.`,
};

const NO_SHELL: Cause = {
  state: 'no shell',
  reason: () => 'The login worked, but no shell started: a login script ended it, or waits for input.',
  fix: (ssh) => `see what "${ssh} bash --version" says. A login script must ask nothing unless it has a terminal.`,
};

/** The machine that ssh had got as far as, and the lines since then. */
interface Stage {
  /** The command that reaches the jump host, if that machine is one. */
  readonly jump?: string;
  readonly isLoggedIn: boolean;
  readonly lines: readonly string[];
}

/** Each jump host is announced before the one that leads to it, so they are logged in to from the last to the first. */
function stageOf(printed: string): Stage {
  const pending: string[] = [];
  let lines: string[] = [];
  let isLoggedIn = false;
  for (const line of linesOf(printed)) {
    if (isLoggedIn) {
      lines.push(line);
    } else if (line.startsWith(JUMPING)) {
      pending.push(line.slice(JUMPING.length));
    } else if (line === LOGGED_IN) {
      isLoggedIn = pending.pop() === undefined;
      lines = [];
    } else if (!/^debug\d:/.test(line) || line.includes('banner line')) {
      lines.push(line.replace(/^(debug\d: )?\S+\(\):\d+ \(.*?\): /, ''));
    }
  }
  return { jump: pending.at(-1), isLoggedIn, lines };
}

const linesOf = (text: string) => text.split(/[\r\n]+/).filter((line) => line.trim());

/** A host wrote some of what ssh prints, so one line at most is quoted. */
const quoted = (line: string) => escapeControls(shortened(line.replace(/^[@\s]+|[@\s.]+$/g, ''), MAX_QUOTED_LENGTH));

/** What ssh and the login shell print before the launcher answers. It tells why a login failed. */
export class LoginLog {
  readonly #printed = { out: '', err: '' };

  add(stream: 'out' | 'err', text: string): void {
    this.#printed[stream] = (this.#printed[stream] + text).slice(0, MAX_LOG_LENGTH);
  }

  fault(target: Target, hasTimedOut: boolean): Unreachable {
    const stage = stageOf(this.#printed.err);
    const { jump, isLoggedIn } = stage;
    const lines = [...stage.lines, ...linesOf(this.#printed.out)];
    const isPrinted = (sign: RegExp) => lines.some((line) => sign.test(line));
    const causes = isLoggedIn ? AFTER_LOGIN : BEFORE_LOGIN;
    const known = causes.find(({ sign, explains = sign }) => isPrinted(sign) && isPrinted(explains));
    const beforeLogin = hasTimedOut ? TIMED_OUT : NO_LOGIN;
    const { state, reason, fix } = known ?? (isLoggedIn ? NO_SHELL : beforeLogin);
    // A login script's question is the last line on stdout, or else the first on stderr.
    const likeliest = isLoggedIn ? (linesOf(this.#printed.out).at(-1) ?? lines[0]) : lines.at(-1);
    const line = known ? lines.find((text) => known.sign.test(text)) : likeliest;

    const machine = jump ? `The jump host ${quoted(jump.slice(jump.lastIndexOf(' ')))}` : 'The host';
    const command = jump ? escapeControls(jump) : ['ssh', ...destinationWords(target)].map(shellWord).join(' ');
    const folder = target.host.sshArguments?.folder;
    const ssh = folder ? `cd ${shellWord(folder)} && ${command}` : command;
    const quote = line ? ` (${quoted(line)})` : '';
    return new Unreachable(state, `${reason(machine).slice(0, -1)}${quote}.`, fix(ssh, target));
  }
}

export const NOT_KNOWN =
  'The connection was lost, so it is not known whether the command did its work. It was not run again: check before you repeat it.';

/** A command may or may not have run. */
export class OutcomeUnknown extends UserError {}
