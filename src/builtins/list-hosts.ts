import type { HostState } from '../catalog/host-state.ts';
import { defineTool, type Tool } from '../catalog/tool.ts';
import type { Fleet } from '../hosts/fleet.ts';
import { resolveArgument } from '../hosts/selection.ts';

/** Each key with the names of the hosts that have it. */
function namesBy(states: readonly HostState[], keysOf: (state: HostState) => readonly string[]): string[] {
  const names = new Map<string, string[]>();
  for (const state of states) {
    for (const key of keysOf(state)) names.set(key, [...(names.get(key) ?? []), state.name]);
  }
  return [...names].map(([key, hosts]) => `${key}: ${hosts.join(', ')}`);
}

/** Those that cannot be reached come first, with one reason and fix for each kind of fault. */
function describe(states: readonly HostState[]): string {
  const faulty = states.filter(({ state }) => state !== 'ok');
  const faults = [...new Set(faulty.map(({ state }) => state))].flatMap((kind) => {
    const alike = faulty.filter(({ state }) => state === kind);
    const { name, reason, fix } = alike[0] as HostState;
    return [...namesBy(alike, () => [kind]), `  ${name}: ${reason}${fix ? ` To mend it: ${fix}` : ''}`];
  });
  const reachable = namesBy(states, ({ state }) => (state === 'ok' ? ['reachable'] : []));
  return [...faults, ...reachable, ...namesBy(states, ({ groups }) => groups.map((group) => `group ${group}`))].join(
    '\n',
  );
}

export const listHostsTool = (fleet: Pick<Fleet, 'visibleTo' | 'states'>): Tool =>
  defineTool({
    name: 'ListHosts',
    description: 'List the hosts and groups that tools can run on, and whether each host can be reached.',
    annotations: { readOnlyHint: true },
    comesWith: 'any role',
    parameters: {
      host: { type: 'string', default: 'all', maxLength: 4096, description: 'Only these hosts or groups.' },
    },
    async run({ host }, { caller, signal }) {
      const visible = fleet.visibleTo(caller);
      if (visible.length === 0) return 'There is no host that you may use.';
      return describe(await fleet.states(resolveArgument(host, visible), signal));
    },
  });
