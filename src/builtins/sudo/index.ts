import type { SudoOptions } from '../../config/types.ts';
import { graphicalEnvironment, hasDisplay } from '../../linux/graphical-environment.ts';
import { installCommand } from '../../linux/packages.ts';
import {
  cannotGainPrivileges,
  installFor,
  isSudoer,
  NO_NEW_PRIVILEGES,
  PROGRAMS,
} from '../../linux/privilege/methods.ts';
import type { Method } from '../../linux/privilege/types.ts';
import type { Runner } from '../../process/command.ts';
import { findProgram } from '../../process/environment.ts';
import { isRoot } from '../../support/account.ts';
import type { Finding, Toolset, ToolsetContext } from '../toolset.ts';
import { sudoExecute } from './execute.ts';

async function methodFinding(method: Method, runner: Runner, signal: AbortSignal): Promise<Finding> {
  const program = PROGRAMS[method];
  if (!findProgram(program)) {
    const status = Object.values(PROGRAMS).some((name) => findProgram(name)) ? 'optional' : 'missing';
    return { status, message: `Method ${method} needs ${program}.`, fix: installFor(method) };
  }
  if (method === 'askpass' && !(await isSudoer(runner, signal))) {
    return {
      status: 'optional',
      message: 'Method askpass needs this user to be in sudoers.',
      fix: 'as root, add the user to the group sudo (or wheel) with usermod -aG, then log in again',
    };
  }
  return { status: 'ok', message: `Method ${method} can use ${program}.` };
}

async function dialogFinding({ runner, config }: ToolsetContext<SudoOptions>, signal: AbortSignal): Promise<Finding> {
  if (isRoot()) return { status: 'ok', message: 'The gateway runs as root, so no password is asked.' };
  if (!hasDisplay(await graphicalEnvironment(runner, signal))) {
    return {
      status: 'missing',
      message: 'There is no desktop on which to ask for a password.',
      fix: 'systemctl --user import-environment DISPLAY WAYLAND_DISPLAY XAUTHORITY',
    };
  }
  const backend = config.builtins.dialogs?.options.backend ?? 'auto';
  const wanted = backend === 'auto' ? (['zenity', 'kdialog'] as const) : ([backend] as const);
  return wanted.some((name) => findProgram(name))
    ? { status: 'ok', message: 'A password dialog can be shown.' }
    : {
        status: 'missing',
        message: `The password dialog needs ${wanted.join(' or ')}.`,
        fix: installCommand(wanted[0]),
      };
}

export const toolset: Toolset<SudoOptions> = {
  create: (context) => ({ tools: [sudoExecute(context)] }),
  async diagnose(context, signal) {
    const { runner } = context;
    if (cannotGainPrivileges()) return [{ status: 'missing', ...NO_NEW_PRIVILEGES }];
    const methods = (Object.keys(PROGRAMS) as Method[]).map((method) => methodFinding(method, runner, signal));
    return Promise.all([...methods, dialogFinding(context, signal)]);
  },
};
