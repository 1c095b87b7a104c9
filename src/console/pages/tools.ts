import type { Tool } from '../../catalog/tool.ts';
import { timeText } from '../../support/clock-text.ts';
import { counted } from '../../support/units.ts';
import type { Handler, Page } from '../page.ts';
import type { Visit } from '../site.ts';
import template from '../views/tools.hbs';

const MAX_NAMED_HOSTS = 8;

/** The config's faults and the other roles are for those who supervise. To others, what they may not use does not exist. */
const isSupervisor = ({ site, access }: Visit) => !site.config().roles || access.seesEveryCaller;

function hostsText(hosts: readonly string[]): string {
  const rest = hosts.length - MAX_NAMED_HOSTS;
  return hosts.slice(0, MAX_NAMED_HOSTS).join(', ') + (rest > 0 ? ` and ${counted(rest, 'other host')}` : '');
}

/** A role that has a tool on none of its hosts does not have it. */
function holder(name: string, hosts: readonly string[] | undefined) {
  return hosts?.length === 0 ? [] : { name, hosts: hosts && hostsText(hosts) };
}

const list: Handler = async (visit) => {
  const { site, access, caller: visitor } = visit;
  const { roles, approvals } = site.config();
  const supervises = isSupervisor(visit);
  const eachRole = Object.keys(roles ?? {}).map((name) => {
    const caller = { name, roles: [name] };
    return { name, caller, may: site.gateway.accessOf(caller) };
  });
  const callersOf = (tool: Tool) =>
    eachRole
      .filter(({ may }) => may.tool(tool))
      .flatMap(({ name, caller }) => holder(name, site.hosts.forTool(tool.name, caller)));
  const approversOf = ({ name: tool }: Tool) =>
    eachRole
      .filter(({ may }) => may.approves(tool))
      .flatMap(({ name, may }) =>
        holder(
          name,
          site.hosts.forTool(tool)?.filter((host) => may.approves(tool, [host])),
        ),
      );
  const mayCall = (tool: Tool) => access.tool(tool) && site.hosts.forTool(tool.name, visitor)?.length !== 0;

  const rowOf = (tool: Tool) => ({
    hosts: hostsText(site.hosts.forTool(tool.name, supervises ? undefined : visitor) ?? []),
    name: tool.name,
    description: tool.description,
    profile: tool.profile,
    isReadOnly: tool.annotations?.readOnlyHint,
    needsApproval: Boolean(tool.confirm),
    needsSecondPerson: tool.secondPerson ?? approvals.secondPerson,
    callers: callersOf(tool),
    approvers: approversOf(tool),
  });

  const tools = site.gateway.catalog.tools.filter((tool) => supervises || mayCall(tool) || access.approves(tool.name));
  const { warnings, failedReload } = site.health();
  const model = {
    tools: tools.map(rowOf),
    hasRoles: roles !== undefined,
    supervises,
    ...(supervises && {
      warnings,
      servers: site.servers().map(({ lastError, ...server }) => ({
        ...server,
        lastError: lastError && { ...lastError, time: timeText(new Date(lastError.time)) },
      })),
      failedReload: failedReload && { ...failedReload, time: timeText(failedReload.time) },
    }),
  };
  return { template, model, isLive: true };
};

export const toolsPage: Page = {
  name: 'tools',
  title: 'Tools',
  get: { '/': list },
  count: async (visit) => (isSupervisor(visit) && visit.site.health().failedReload ? 1 : 0),
};
