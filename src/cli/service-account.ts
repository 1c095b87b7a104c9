// Root has no way to prove to the installed service that it is root, and MCP has no dry run. So to list or undo changes, and
// for a dry run, the command line opens a gateway of its own, as the service's user and with the service's variables.
import { readFile } from 'node:fs/promises';
import { GATEWAY_UNIT, GATEWAY_USER, SERVICE_CONFIG, takeServiceEnvironment } from '../install/layout.ts';
import { Machine } from '../install/machine.ts';
import { recordFor } from '../install/record.ts';
import { isRoot } from '../support/account.ts';
import type { Flags } from './flags.ts';

/** Its secrets and the place of its credentials. Nothing while it does not run. */
async function variablesOfService(): Promise<Record<string, string>> {
  const machine = new Machine();
  const asking = machine.ask('systemctl', 'show', '--property=MainPID', '--value', GATEWAY_UNIT);
  const pid = Number(await asking.finally(() => machine.close()));
  const text = await readFile(`/proc/${pid}/environ`, 'utf8').catch(() => '');
  const variables = [...text.matchAll(/([^=\0]+)=([^\0]*)\0/g)].map(([, name = '', value = '']) => [name, value]);
  // Those of its socket and its journal are about descriptors that only it has.
  return Object.fromEntries(variables.filter(([name]) => !/^(LISTEN_|JOURNAL_STREAM$)/.test(name ?? '')));
}

/** If root means the installed service, this process becomes that service's user for good. Gives the flags to go on with. */
export async function asServiceAccount(flags: Flags): Promise<Flags> {
  const { config = SERVICE_CONFIG, server, command, token, tokenFile, header } = flags;
  const meansServer = [server, command, token, tokenFile, header].some((given) => given !== undefined);
  if (!isRoot() || meansServer || !recordFor(config)) return flags;
  const variables = await variablesOfService();
  const actingFor = process.env.SUDO_USER || 'root';
  process.chdir('/');
  // Node's types lack initgroups.
  (process as unknown as { initgroups(user: string, group: string): void }).initgroups(GATEWAY_USER, GATEWAY_USER);
  process.setgid?.(GATEWAY_USER);
  process.setuid?.(GATEWAY_USER);
  for (const name of Object.keys(process.env)) if (name.startsWith('XDG_')) delete process.env[name];
  takeServiceEnvironment();
  Object.assign(process.env, variables);
  return { ...flags, config: SERVICE_CONFIG, actingFor };
}
