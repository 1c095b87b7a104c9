// Ansible itself is asked what an inventory means. Only it knows the order of a group, which variable wins, and what a
// template or a vaulted value stands for. Its debug module answers, and connects to nothing.
import { tmpdir } from 'node:os';
import type { Runner } from '../../process/command.ts';
import { cleanEnvironment, findProgram } from '../../process/environment.ts';
import { failureOf } from '../../process/outcome.ts';
import { runAndCollect, succeeded } from '../../process/run-and-collect.ts';
import { UserError } from '../../support/errors.ts';
import { shortened } from '../../support/quoting.ts';

const TIMEOUT_SECONDS = 60;
const MAX_ANSWER_BYTES = 64 * 1024 * 1024;
const MAX_COMPLAINT_LENGTH = 1000;

/** The options of Ansible's ssh connection, each with the variables that set it. The first that a host has wins. */
const OPTIONS = {
  host: ['ansible_ssh_host', 'ansible_host'],
  remote_user: ['ansible_ssh_user', 'ansible_user'],
  port: ['ansible_ssh_port', 'ansible_port'],
  private_key_file: ['ansible_ssh_private_key_file', 'ansible_private_key_file'],
  ssh_args: ['ansible_ssh_args'],
  ssh_common_args: ['ansible_ssh_common_args'],
  ssh_extra_args: ['ansible_ssh_extra_args'],
  ssh_executable: ['ansible_ssh_executable'],
  connection: ['ansible_connection'],
};

export type Settings = Readonly<Partial<Record<keyof typeof OPTIONS, string>>>;

export interface Answer {
  /** In the order of the inventory, each with all of its hosts in the order that a play would take them. */
  readonly groups: readonly (readonly [name: string, hosts: readonly string[]])[];
  /** In the order of the inventory. */
  readonly hosts: readonly (readonly [name: string, settings: Settings])[];
}

type Values = Readonly<Record<string, unknown>>;

/** What stands in for a template that cannot be filled in, where Ansible does not leave its text. */
const UNFILLED = "'{' ~ '{ undefined }' ~ '}'";
const fromConfig = Object.keys(OPTIONS)
  .filter((option) => option !== 'host' && option !== 'connection')
  .map((option) => `'${option}': lookup('config', '${option}', plugin_type='connection', plugin_name='ssh')`);

/** A Jinja template. Base64 keeps its JSON from being escaped, or filled in again. */
const QUESTION = `
{%- set hosts = [] -%}
{%- for host in hostvars -%}
  {%- set all, own = hostvars[host], {} -%}
  {%- for name in ${JSON.stringify(Object.values(OPTIONS).flat())} if name in all -%}
    {%- set _ = own.update({name: all[name] | default(${UNFILLED})}) -%}
  {%- endfor -%}
  {%- set _ = hosts.append([host, own]) -%}
{%- endfor -%}
{%- set defaults = {'connection': lookup('config', 'DEFAULT_TRANSPORT'), ${fromConfig.join(', ')}} -%}
answer:{{ [groups.items() | list, hosts, defaults] | to_json | b64encode }}`;

const ENVIRONMENT = {
  LC_ALL: 'C.UTF-8',
  // Left alone, Ansible skips a file that it cannot parse.
  ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED: 'true',
  // An ansible.cfg may ask for passwords, hide results, or report each run somewhere.
  ANSIBLE_ASK_PASS: 'false',
  ANSIBLE_BECOME_ASK_PASS: 'false',
  ANSIBLE_ASK_VAULT_PASS: 'false',
  ANSIBLE_NO_LOG: 'false',
  ANSIBLE_LOAD_CALLBACK_PLUGINS: 'false',
  ANSIBLE_NOCOLOR: 'true',
};

const VAULT_FIX =
  'it uses an Ansible vault that cannot be opened; name its password file as vault_password_file in an ansible.cfg beside the inventory, or in ANSIBLE_VAULT_PASSWORD_FILE';

function settingsOf(variables: Values, defaults: Values): Settings {
  const isSet = (value: unknown) => value !== undefined && value !== null;
  const entries = Object.entries(OPTIONS).map(([option, names]) => {
    const value = [...names.map((name) => variables[name]), defaults[option]].find(isSet) ?? '';
    return [option, typeof value === 'object' ? JSON.stringify(value) : String(value)];
  });
  return Object.fromEntries(entries.filter(([, text]) => text !== ''));
}

/** `folder` is where a person would run Ansible. */
export async function askAnsible(inventory: string, folder: string, runner: Runner): Promise<Answer> {
  const program = findProgram('ansible', process.env.PATH);
  if (!program) throw new UserError('reading it needs Ansible; install ansible-core, or list the hosts under "hosts"');
  const question = JSON.stringify({ sysgate_question: QUESTION });
  const request = {
    argv: [program, 'localhost', '-i', inventory, '-e', question, '-m', 'debug', '-a', 'msg={{sysgate_question}}'],
    // A dynamic inventory takes its credentials from the environment.
    // Ansible's own temporary folder is in the home folder, which a service's user may lack.
    env: { ...cleanEnvironment(Object.keys(process.env)), ...ENVIRONMENT, ANSIBLE_LOCAL_TEMP: tmpdir() },
    cwd: folder,
    timeoutSeconds: TIMEOUT_SECONDS,
    maxBytes: MAX_ANSWER_BYTES,
  };
  const result = await runAndCollect(runner, request, new AbortController().signal);
  const encoded = succeeded(result) && !result.isCut && /answer:([\w+/=]+)/.exec(result.stdout)?.[1];
  if (!encoded) {
    const printed = result.isCut ? 'it is over 64 MiB' : `${result.stderr} ${result.stdout}`.trim();
    const reason = shortened(printed || (failureOf(result.outcome, request) ?? ''), MAX_COMPLAINT_LENGTH);
    throw new UserError(
      /vault/i.test(printed) ? `${VAULT_FIX}. Ansible says: ${reason}` : `Ansible cannot read it: ${reason}`,
    );
  }
  const [groups, hosts, defaults]: [Answer['groups'], [string, Values][], Values] = JSON.parse(
    Buffer.from(encoded, 'base64').toString(),
  );
  return { groups, hosts: hosts.map(([name, variables]) => [name, settingsOf(variables, defaults)]) };
}
