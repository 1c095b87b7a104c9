/** No comma, space or glob character, so that a list of names reads one way. No leading dash, so ssh takes no option. */
const NAME = /^\w[\w.:@-]{0,252}$/;
/** ssh puts these two into a ProxyCommand, which a shell reads. */
const ADDRESS = /^[\w:][\w.:%@-]*$/;
const USER = /^(\w[\w.-]*\\)?\w[\w.@-]*$/;

interface HostWords {
  readonly name: string;
  readonly groups: readonly string[];
  readonly address?: string;
  readonly user?: string;
}

/** What is wrong with a host from a config or an inventory, if anything. */
export function hostFault({ name, groups, address, user }: HostWords): string | undefined {
  const rule = 'use letters, digits, "_", "." and "-", and start with a letter or a digit';
  if (!NAME.test(name)) return `${JSON.stringify(name)} cannot name a host; ${rule}`;
  const group = groups.find((text) => !NAME.test(text));
  if (group !== undefined) return `${JSON.stringify(group)} cannot name a group of host "${name}"; ${rule}`;
  if (address !== undefined && !ADDRESS.test(address)) {
    return `${JSON.stringify(address)} is no address for host "${name}"; give a name or an IP address`;
  }
  if (user !== undefined && !USER.test(user)) {
    return `${JSON.stringify(user)} is no user for host "${name}"; ${rule}`;
  }
  return undefined;
}
