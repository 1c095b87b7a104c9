// Makes inventories as people write them: nested groups, ranges, and settings at each level in both spellings.
import { stringify } from 'yaml';

const SPELLINGS = {
  host: ['ansible_host', 'ansible_ssh_host'],
  user: ['ansible_user', 'ansible_ssh_user'],
  port: ['ansible_port', 'ansible_ssh_port'],
  key: ['ansible_private_key_file', 'ansible_ssh_private_key_file'],
};

/** `below` gives a whole number below its argument. Gives the files, the inventory's path among them, and patterns to ask for. */
export function generateInventory(below) {
  const random = () => below(1000) / 1000;
  const pick = (list) => list[below(list.length)];
  const shuffled = (list) =>
    list
      .map((item) => [random(), item])
      .sort(([a], [b]) => a - b)
      .map(([, item]) => item);
  const valueFor = {
    host: () => `127.0.0.${2 + below(200)}`,
    user: () => pick(['root', 'deploy', 'legacy', 'ops.team', '{{ team }}']),
    port: () => 2000 + below(1000),
    key: () => `${pick(['keys', './keys', '/keys', '~/keys', '{{ inventory_dir }}'])}/id${below(100)}`,
  };
  const settings = () =>
    Object.fromEntries(
      Object.entries(SPELLINGS).flatMap(([kind, names]) =>
        names.filter(() => random() < 0.12).map((name) => [name, valueFor[kind]()]),
      ),
    );

  const entries = ['primary', 'standby2', 'standby1', 'web-[08:11]', 'cache-[a:b]', 'db'];
  const names = shuffled(['db', 'web', 'rolling', 'west', 'prod']);
  const groups = names.map((name, index) => ({
    name,
    hosts: Object.fromEntries(
      shuffled(entries)
        .slice(0, 1 + below(3))
        .map((host) => [host, settings()]),
    ),
    // One chain of groups. Among cousins, Ansible's own order differs from run to run.
    children: index < 2 ? [names[index + 1]] : index === 2 ? names.slice(3) : [],
    vars: settings(),
  }));
  const all = { team: 'templated', ...settings() };

  const assignments = (values) => Object.entries(values).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
  const asIni = () =>
    [
      ...shuffled(groups).flatMap(({ name, hosts, children, vars }) => [
        `[${name}]`,
        ...Object.entries(hosts).map(([host, values]) => [host, ...assignments(values)].join(' ')),
        ...[`[${name}:children]`, ...children, `[${name}:vars]`, ...assignments(vars)],
      ]),
      ...['[all:vars]', ...assignments(all)],
    ].join('\n');
  const nested = ({ hosts, children, vars }) => ({
    hosts,
    vars,
    children: Object.fromEntries(children.map((child) => [child, nested(groups.find(({ name }) => name === child))])),
  });
  const asYaml = () =>
    stringify({ all: { hosts: { standby1: {} }, vars: all, children: { [names[0]]: nested(groups[0]) } } });

  const folder = pick(['', 'inventories/prod/']);
  const [file, text] = random() < 0.5 ? ['hosts', asIni()] : ['hosts.yml', asYaml()];
  const defaults = { remote_user: 'from-config', remote_port: 2222, private_key_file: 'keys/default' };
  const chosen = Object.entries(defaults).filter(() => random() < 0.6);
  const files = {
    [folder + file]: `${text}\n`,
    [`${folder}group_vars/${pick(names)}.yml`]: stringify(settings()),
    [`${folder}host_vars/${pick(['primary', 'web-09'])}.yml`]: stringify(settings()),
    'ansible.cfg': `[defaults]\n${chosen.map((pair) => `${pair.join(' = ')}\n`).join('')}`,
  };
  return { files, inventory: folder + file, patterns: ['all', ...names, 'w*', '*b*', 'standby?', 'west,db,rolling'] };
}
