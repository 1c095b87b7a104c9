import { oneScript } from '../../process/shell-files.ts';
import { singleQuote } from '../../support/quoting.ts';
import askpass from './scripts/askpass.sh?raw';
import gate from './scripts/gate.sh?raw';
import sudoWithAskpass from './scripts/sudo-with-askpass.sh?raw';
import supervisor from './scripts/supervisor.sh?raw';
import wrapper from './scripts/wrapper.sh?raw';
import type { PrivilegedCommand } from './types.ts';

export const WRAPPER = oneScript(wrapper);

export const GATE = oneScript(gate);

/** An empty text for the gate. */
export const RUN_NOTHING = '\0\0';

/** What the supervisor allows past the timeout before it acts alone, as it must if the gateway is frozen. */
export const BACKSTOP_SECONDS = 5;

/** What opens the gate. */
export function supervisorFor(request: PrivilegedCommand, gatewayHome: string): string {
  const settings = {
    _folder: request.folder ?? '',
    _home: request.method === 'su' ? '' : gatewayHome,
    _login: request.loginShell ? '-l' : '',
    _askpass: request.nestedAskpass ? askpass : '',
    _sudo: request.nestedAskpass ? sudoWithAskpass : '',
    _seconds: String(Math.ceil(request.timeoutSeconds) + BACKSTOP_SECONDS),
  };
  const assignments = Object.entries(settings).map(([name, value]) => `${name}=${singleQuote(value)}`);
  return `\0${assignments.join('\n')}\n${oneScript(supervisor)}\0`;
}
