import { compileRoles } from '../../catalog/roles.ts';
import type { Tool } from '../../catalog/tool.ts';
import { timeText } from '../../support/clock-text.ts';
import type { Handler, Page } from '../page.ts';
import type { Visit } from '../site.ts';
import template from '../views/tools.hbs';

/** The config's faults and the other roles are for those who supervise. To others, what they may not use does not exist. */
const isSupervisor = ({ site, access }: Visit) => !site.config().roles || access.seesEveryCaller;

const list: Handler = async (visit) => {
  const { site, access } = visit;
  const { roles, approvals } = site.config();
  const supervises = isSupervisor(visit);
  const accessOf = compileRoles(roles);
  const eachRole = Object.keys(roles ?? {}).map((name) => ({ name, may: accessOf({ name, roles: [name] }) }));

  const rowOf = (tool: Tool) => ({
    name: tool.name,
    description: tool.description,
    profile: tool.profile,
    isReadOnly: tool.annotations?.readOnlyHint,
    needsApproval: Boolean(tool.confirm),
    needsSecondPerson: tool.secondPerson ?? approvals.secondPerson,
    callers: eachRole.filter(({ may }) => may.tool(tool)).map(({ name }) => name),
    approvers: eachRole.filter(({ may }) => may.approves(tool.name)).map(({ name }) => name),
  });

  const tools = site.gateway.catalog.tools.filter(
    (tool) => supervises || access.tool(tool) || access.approves(tool.name),
  );
  const { warnings, failedReload } = site.health();
  const model = {
    tools: tools.map(rowOf),
    hasRoles: roles !== undefined,
    supervises,
    ...(supervises && {
      warnings,
      failedReload: failedReload && { ...failedReload, time: timeText(failedReload.time) },
    }),
  };
  return { template, model };
};

export const toolsPage: Page = {
  name: 'tools',
  title: 'Tools',
  get: { '/': list },
  count: async (visit) => (isSupervisor(visit) && visit.site.health().failedReload ? 1 : 0),
};
