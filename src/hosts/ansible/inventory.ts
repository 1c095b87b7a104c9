// Makes hosts of Ansible's answer. One that could not be reached just as Ansible would reach it is left out.
import { basename, resolve } from 'node:path';
import type { HostConfig, InventoryConfig } from '../../config/types.ts';
import type { Runner } from '../../process/command.ts';
import { UserError } from '../../support/errors.ts';
import { hostFault } from '../../support/host-names.ts';
import { expandHome } from '../../support/paths.ts';
import { type Answer, askAnsible, type Settings } from './ask.ts';
import { sshArguments } from './ssh-arguments.ts';

/** Every host is in the first, and a selection's "all" means that anyway. */
const IMPLIED_GROUPS = ['all', 'ungrouped'];
const SSH_CONNECTIONS = /^((ansible\.builtin\.)?(ssh|paramiko(_ssh)?)|smart)$/;

export interface Inventory {
  readonly hosts: readonly HostConfig[];
  /** Of every host, also of those that are left out. */
  readonly names: readonly string[];
  readonly warnings: readonly string[];
}

/** Ansible takes the groups that a pattern matches one after the other, and then the hosts that it matches. */
function ranksByHost({ groups, hosts }: Answer): Map<string, Map<string, number>> {
  const ranks = new Map(hosts.map(([name]) => [name, new Map<string, number>()]));
  const named = groups.filter(([name]) => !IMPLIED_GROUPS.includes(name));
  let rank = 0;
  for (const [name, members] of [...named, ...hosts.map(([name]) => [name, [name]] as const)]) {
    for (const member of members) if (!ranks.get(member)?.has(name)) ranks.get(member)?.set(name, rank++);
  }
  return ranks;
}

function faultIn(settings: Settings): string | undefined {
  const { connection = 'ssh', ssh_executable = 'ssh', port = '22' } = settings;
  const template = Object.values(settings).find((value) => /\{[{%]/.test(value));
  if (template) return `has the template "${template}", which is not filled in; define its variables in the inventory`;
  if (!SSH_CONNECTIONS.test(connection) || basename(ssh_executable) !== 'ssh') return 'is not reached by ssh';
  return /^\d{1,5}$/.test(port) ? undefined : 'has a port that is no number';
}

function argumentsOf(name: string, settings: Settings, folder: string): HostConfig['sshArguments'] {
  const { ssh_args = '', ssh_common_args = '', ssh_extra_args = '' } = settings;
  try {
    const first = sshArguments(ssh_args, folder);
    const last = sshArguments(`${ssh_common_args} ${ssh_extra_args}`, folder);
    return first.length + last.length > 0 ? { first, last, folder } : undefined;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new UserError(
      `host "${name}" has arguments for ssh that cannot be used (${error.message}); write them with -o`,
    );
  }
}

/** Throws a UserError for a host that cannot be used. */
function hostOf(name: string, groups: string[], settings: Settings, folder: string): HostConfig {
  const fault = faultIn(settings);
  if (fault) throw new UserError(`host "${name}" ${fault}`);
  const { port, private_key_file: key } = settings;
  const host = {
    name,
    groups,
    address: settings.host,
    user: settings.remote_user,
    port: port === undefined ? undefined : Number(port),
    identityFile: key && resolve(folder, expandHome(key)),
    sshArguments: argumentsOf(name, settings, folder),
  };
  const badWord = hostFault(host);
  if (badWord) throw new UserError(badWord);
  return host;
}

export async function readInventory({ file, folder }: InventoryConfig, runner: Runner): Promise<Inventory> {
  const answer = await askAnsible(file, folder, runner);
  const settingsOf = new Map(answer.hosts);
  const membersOf = new Map(answer.groups.map(([name, members]) => [name, new Set(members)]));
  const ranksOf = ranksByHost(answer);
  const names = [...(membersOf.get('all') ?? [])];
  const hosts: HostConfig[] = [];
  const warnings: string[] = [];
  for (const name of names) {
    const ranks = ranksOf.get(name) ?? new Map<string, number>();
    const groups = [...ranks.keys()].filter((group) => membersOf.get(group)?.has(name));
    try {
      hosts.push({ ...hostOf(name, groups, settingsOf.get(name) ?? {}, folder), ranks });
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      warnings.push(`a host is left out: ${error.message}`);
    }
  }
  return { hosts, names, warnings };
}
