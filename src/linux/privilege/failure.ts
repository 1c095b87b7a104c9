import { cutTo } from '../../support/quoting.ts';
import { type Ending, PROMPT_SECONDS, type PrivilegedCommand } from './types.ts';

export interface ErrorSummary {
  readonly type:
    | 'auth_failed'
    | 'not_in_sudoers'
    | 'command_not_found'
    | 'permission_denied'
    | 'timeout'
    | 'cancelled'
    | 'unknown';
  readonly message: string;
  readonly context: readonly string[];
  readonly suggestion: string;
}

type Verdict = readonly [type: ErrorSummary['type'], message: string, suggestion: string];

const CONTEXT_LINES = 5;
const CONTEXT_LINE_CHARS = 300;

const WRONG_PASSWORD: Verdict = ['auth_failed', 'Authentication failure', 'The password was wrong. Try again.'];
const DISMISSED: Verdict = [
  'cancelled',
  'The password dialog was cancelled',
  'Nothing was run. Do not try again unless the user asks.',
];

/** In order, since sudo's "not allowed to execute" quotes the command, which may hold any of the later phrases. */
const REFUSALS: readonly (readonly [RegExp, Verdict])[] = [
  [
    /is not allowed to execute/,
    [
      'not_in_sudoers',
      'sudoers does not let this user run bash as the target user',
      'Use method "pkexec", or have an administrator allow bash in sudoers. Rules for single commands are not enough.',
    ],
  ],
  [
    /not in the sudoers file|not allowed to run sudo|may not run sudo/,
    ['not_in_sudoers', 'This user is not in sudoers', 'Use method "pkexec" or "su".'],
  ],
  [
    // sudo-rs says this for either cause.
    /I'm afraid I can't do that/,
    [
      'not_in_sudoers',
      'This user is not in sudoers, or may not run bash as the target user',
      'Use method "pkexec" or "su". Rules for single commands are not enough.',
    ],
  ],
  [
    /not allowed to (preserve the|set the following) environment/,
    ['permission_denied', 'sudoers does not allow preserve_env', 'Leave out preserve_env, or add SETENV to the rule.'],
  ],
  [
    /must have a tty/,
    ['permission_denied', 'sudoers demands a terminal', 'Use method "pkexec", or turn off requiretty for this user.'],
  ],
  [
    /unknown user|user \S+ does not exist|User `.*' does not exist|user '.*' not found/,
    ['unknown', 'There is no such user', 'Check run_as_user; `getent passwd` lists the users.'],
  ],
  [/Request dismissed/, DISMISSED],
  [
    /No authentication agent/,
    [
      'auth_failed',
      'No polkit agent is running to ask for the password',
      'Start one in the desktop session (such as lxpolkit), or use method "askpass".',
    ],
  ],
  [/Authentication failure|incorrect password/, WRONG_PASSWORD],
  [/su: Permission denied/, ['permission_denied', 'This user may not use su', 'Use method "askpass" or "pkexec".']],
];

function refusalVerdict(complaint: string, wasAsked: boolean): Verdict {
  const known = REFUSALS.find(([pattern]) => pattern.test(complaint));
  if (known) return known[1];
  if (!complaint.includes('Not authorized')) return ['unknown', 'The command could not be started', 'See context.'];
  return wasAsked
    ? ['auth_failed', 'Authentication failed or was cancelled', 'Ask the user before trying again.']
    : ['permission_denied', 'polkit does not allow this', 'Use method "askpass", or check the polkit agent and rules.'];
}

function exitVerdict(code: number, stderr: string, user: string): Verdict {
  if (code === 127) {
    return [
      'command_not_found',
      'Command not found',
      'Check the spelling, give the full path, or install the program.',
    ];
  }
  if (/permission denied|operation not permitted/i.test(stderr)) {
    return ['permission_denied', 'Permission denied', `Check what ${user} may read, write and execute there.`];
  }
  return ['unknown', `The command failed with exit code ${code}`, 'Read stderr and stdout for the cause.'];
}

function verdictOn(ending: Ending, stderr: string, { user, timeoutSeconds }: PrivilegedCommand): Verdict {
  switch (ending.kind) {
    case 'exited':
      return exitVerdict(ending.code, stderr, user);
    case 'timedOut':
      return [
        'timeout',
        `The command was stopped after ${timeoutSeconds} s`,
        'Raise timeout, and make sure that the command does not wait for input.',
      ];
    case 'lost':
      return ['unknown', 'The process that supervised the command was ended', 'Check how far the command got.'];
    case 'wrongPassword':
      return WRONG_PASSWORD;
    case 'dismissed':
      return DISMISSED;
    case 'unanswered':
      return ['timeout', `No password was given in ${PROMPT_SECONDS} s`, 'Nothing was run. Ask if the user is there.'];
    case 'refused':
      return refusalVerdict(ending.complaint, ending.wasAsked);
  }
}

/** Nothing if the command succeeded. `stderr` is the command's if it ran, and otherwise the complaint. */
export function summarizeFailure(ending: Ending, stderr: string, request: PrivilegedCommand): ErrorSummary | undefined {
  if (ending.kind === 'exited' && ending.code === 0) return undefined;
  const lines = stderr.split('\n').filter((line) => line.trim());
  const context = lines.slice(-CONTEXT_LINES).map((line) => cutTo(line, CONTEXT_LINE_CHARS));
  const [type, message, suggestion] = verdictOn(ending, context.join('\n'), request);
  return { type, message, context, suggestion };
}
