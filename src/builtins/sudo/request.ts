import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { ArgumentsOf, Parameters } from '../../catalog/parameter.ts';
import { cannotGainPrivileges, chooseMethod, NO_NEW_PRIVILEGES } from '../../linux/privilege/methods.ts';
import type { PrivilegedCommand } from '../../linux/privilege/types.ts';
import type { Runner } from '../../process/command.ts';
import { UserError } from '../../support/errors.ts';
import { expandHome } from '../../support/paths.ts';

export const parameters = {
  // Short enough for a person to read all of it in a dialog.
  command: { type: 'string', maxLength: 2000, description: 'The bash command line, without "sudo".' },
  method: {
    type: 'string',
    enum: ['auto', 'askpass', 'pkexec', 'su'],
    default: 'auto',
    description: "askpass is sudo, pkexec is polkit, and su asks for the target user's password.",
  },
  run_as_user: { type: 'string', required: false, maxLength: 256, description: 'Run as this user instead of root.' },
  login_shell: { type: 'boolean', default: false, description: "Load the target user's profile first." },
  preserve_env: {
    type: 'boolean',
    default: false,
    description: "Keep the desktop session's variables. Only with askpass, and not with login_shell.",
  },
  nested_askpass: {
    type: 'boolean',
    required: false,
    description: 'Let a sudo inside the command ask for its password. On for paru, yay and pikaur.',
  },
  notify_on_error: { type: 'boolean', default: true, description: 'Show a desktop notification if it fails.' },
  working_dir: {
    type: 'string',
    required: false,
    maxLength: 1024,
    description: 'The folder to run in; home if unset.',
  },
  timeout: { type: 'number', default: 120, min: 1, max: 86_400, description: 'Seconds until it is stopped.' },
} as const satisfies Parameters;

type Arguments = ArgumentsOf<typeof parameters>;

const USER_NAME = /^[\p{L}\p{N}_][\p{L}\p{N}_.@\\-]*\$?$/u;
const AUR_HELPER = /(?:^|[;&|(\n])\s*(?:\w+=\S*\s+)*(?:\S*\/)?(?:paru|yay|pikaur)(?:\s|$)/;

export function checkUsage({ command, method, run_as_user, login_shell, preserve_env, working_dir }: Arguments): void {
  if (!command.trim()) throw new UserError('"command" is empty. Give a command line, such as "systemctl status".');
  if (run_as_user && !USER_NAME.test(run_as_user)) {
    throw new UserError(`"run_as_user" must be a user's name, and ${JSON.stringify(run_as_user)} is not one.`);
  }
  if (working_dir?.includes('\0')) throw new UserError('"working_dir" holds a NUL character. Remove it.');
  if (preserve_env && login_shell) throw new UserError('"preserve_env" and "login_shell" conflict. Leave one out.');
  if (preserve_env && (method === 'su' || method === 'pkexec')) {
    throw new UserError(`"preserve_env" does not work with ${method}. Leave it out, or use method "askpass".`);
  }
  if (cannotGainPrivileges()) throw new UserError(`${NO_NEW_PRIVILEGES.message} ${NO_NEW_PRIVILEGES.fix}`);
}

export async function requestFrom(args: Arguments, runner: Runner, signal: AbortSignal): Promise<PrivilegedCommand> {
  checkUsage(args);
  const { command, method, working_dir, preserve_env: preserveEnv } = args;
  // Small models send an empty string for what they mean to leave out.
  const user = args.run_as_user || undefined;
  return {
    command,
    method: method === 'auto' ? await chooseMethod(runner, { user, preserveEnv }, signal) : method,
    user: user ?? 'root',
    folder: working_dir ? resolve(homedir(), expandHome(working_dir)) : undefined,
    loginShell: args.login_shell,
    preserveEnv,
    nestedAskpass: args.nested_askpass ?? AUR_HELPER.test(command),
    timeoutSeconds: args.timeout,
  };
}
