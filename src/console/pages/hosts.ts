import type { Handler, Page } from '../page.ts';
import template from '../views/hosts.hbs';

const list: Handler = async ({ site, caller, access, signal }) => {
  const states = await site.hostStates(access.seesEveryCaller ? undefined : caller, signal);
  const rows = states.map((host) => ({ ...host, isWell: host.state === 'ok', groups: host.groups.join(', ') }));
  const well = rows.filter(({ isWell }) => isWell);
  const hosts = [...rows.filter(({ isWell }) => !isWell), ...well];
  return { template, model: { hosts, reachable: well.length } };
};

export const hostsPage: Page = {
  name: 'hosts',
  title: 'Hosts',
  get: { '/': list },
  isListed: ({ site }) => site.config().fleet !== undefined,
};
