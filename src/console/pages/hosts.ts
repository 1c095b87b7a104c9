import type { CheckedHost } from '../../catalog/host-state.ts';
import { clockText } from '../../support/clock-text.ts';
import type { Handler, Page } from '../page.ts';
import template from '../views/hosts.hbs';
import { isRefresh } from '../visits.ts';

function rowOf({ checkedAt, ...host }: CheckedHost) {
  const standing = checkedAt === undefined ? 'checking' : host.state === 'ok' ? 'ok' : 'unreachable';
  return { ...host, standing, groups: host.groups.join(', '), checked: checkedAt && clockText(new Date(checkedAt)) };
}

/** Opening the page checks every host anew. Its refreshes bring the answers as they come. */
const list: Handler = async ({ site, caller, access }, req) => {
  const viewer = access.seesEveryCaller ? undefined : caller;
  const states = isRefresh(req) ? site.hosts.latest(viewer) : await site.hosts.afresh(viewer);
  const rows = states.map(rowOf);
  const [faulty = [], checking = [], well = []] = ['unreachable', 'checking', 'ok'].map((wanted) =>
    rows.filter(({ standing }) => standing === wanted),
  );
  const counts = { reachable: well.length, faulty: faulty.length, checking: checking.length };
  return { template, model: { hosts: [...faulty, ...checking, ...well], ...counts }, isLive: true };
};

export const hostsPage: Page = {
  name: 'hosts',
  title: 'Hosts',
  get: { '/': list },
  isListed: ({ site }) => site.config().fleet !== undefined,
};
