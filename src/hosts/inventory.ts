import type { HostConfig } from '../config/types.ts';
import type { Runner } from '../process/command.ts';
import { cleanEnvironment, findProgram } from '../process/environment.ts';
import { failureOf } from '../process/outcome.ts';
import { runAndCollect, succeeded } from '../process/run-and-collect.ts';
import { UserError } from '../support/errors.ts';
import { hostFault } from '../support/host-names.ts';
import { expandHome } from '../support/paths.ts';
import { shortened } from '../support/quoting.ts';

const TIMEOUT_SECONDS = 60;
const MAX_LISTING_BYTES = 64 * 1024 * 1024;
const MAX_COMPLAINT_LENGTH = 1000;
/** Every host is in the first, and a selection's "all" means that anyway. */
const IMPLIED_GROUPS = ['all', 'ungrouped'];
const SSH_CONNECTIONS = /^((ansible\.builtin\.)?(ssh|paramiko(_ssh)?)|smart)$/;

interface Group {
  readonly hosts?: readonly unknown[];
  readonly children?: readonly unknown[];
}
type Variables = Readonly<Record<string, unknown>>;

/** Ansible wraps text that came from a plugin. */
const textOf = (value: unknown): string =>
  String(typeof value === 'object' && value && '__ansible_unsafe' in value ? value.__ansible_unsafe : value);

async function listing(file: string, runner: Runner): Promise<Record<string, unknown>> {
  const program = findProgram('ansible-inventory', process.env.PATH);
  if (!program)
    throw new UserError('reading it needs ansible-inventory; install ansible-core, or list the hosts under "hosts"');
  // A dynamic inventory takes its credentials from the environment. Left alone, Ansible skips a file that it cannot parse.
  const env = {
    ...cleanEnvironment(Object.keys(process.env)),
    LC_ALL: 'C.UTF-8',
    ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED: 'true',
  };
  const request = {
    argv: [program, '--list', '-i', file],
    env,
    timeoutSeconds: TIMEOUT_SECONDS,
    maxBytes: MAX_LISTING_BYTES,
  };
  const result = await runAndCollect(runner, request, new AbortController().signal);
  if (succeeded(result) && !result.isCut) return JSON.parse(result.stdout);
  const reason = result.stderr.trim() || failureOf(result.outcome, request) || 'it is over 64 MiB';
  throw new UserError(`ansible-inventory cannot read it: ${shortened(reason, MAX_COMPLAINT_LENGTH)}`);
}

/** Each host's groups, with those that hold it through their children. */
function memberships(groups: ReadonlyMap<string, Group>): Map<string, Set<string>> {
  const groupsOf = new Map<string, Set<string>>();
  for (const name of groups.keys()) {
    const family = new Set([name]);
    for (const member of family) {
      const { hosts = [], children = [] } = groups.get(member) ?? {};
      for (const child of children) family.add(textOf(child));
      for (const host of hosts.map(textOf)) groupsOf.set(host, (groupsOf.get(host) ?? new Set<string>()).add(name));
    }
  }
  return groupsOf;
}

/** The hosts of an Ansible inventory, and a warning for each that cannot be used as it stands. */
export async function readInventory(
  file: string,
  runner: Runner,
): Promise<{ hosts: HostConfig[]; warnings: string[] }> {
  const { _meta, ...groups } = await listing(file, runner);
  const variablesOf = new Map(Object.entries((_meta as { hostvars?: Record<string, Variables> })?.hostvars ?? {}));
  const hosts: HostConfig[] = [];
  const warnings: string[] = [];
  for (const [name, memberOf] of memberships(new Map(Object.entries(groups as Record<string, Group>)))) {
    const variables = variablesOf.get(name) ?? {};
    const setting = (key: string) => {
      const value = variables[`ansible_${key}`] ?? variables[`ansible_ssh_${key}`];
      return value === undefined || value === null ? undefined : textOf(value);
    };
    const [port, key, connection = 'ssh'] = [setting('port'), setting('private_key_file'), setting('connection')];
    const host = {
      name,
      groups: [...memberOf].filter((group) => !IMPLIED_GROUPS.includes(group)),
      address: setting('host'),
      user: setting('user'),
      port: port === undefined ? undefined : Number(port),
      identityFile: key && expandHome(key),
    };
    // ansible-inventory leaves templates to be filled in by a playbook.
    const template = [host.address, host.user, port, key].find((value) => value?.includes('{{'));
    const fault =
      (template && `host "${name}" has the template "${template}", which is not filled in; write its value`) ??
      hostFault(host) ??
      (SSH_CONNECTIONS.test(connection) ? undefined : `host "${name}" is not reached by ssh`) ??
      (port === undefined || /^\d{1,5}$/.test(port) ? undefined : `the port of host "${name}" is no number`);
    if (fault) warnings.push(`a host is left out: ${fault}`);
    else hosts.push(host);
    if (!fault && (setting('common_args') || setting('extra_args'))) {
      warnings.push("Ansible's arguments for ssh are not used; put jump hosts and other options in the ssh config");
    }
  }
  return { hosts, warnings };
}
