import { argumentLines } from '../../audit/history-text.ts';
import { visible } from '../../calls/approvals/wording.ts';
import { shown } from '../../catalog/arguments.ts';
import { textOf } from '../../catalog/content.ts';
import { isActive, type Task, type TaskSummary } from '../../state/task.ts';
import { durationText, timeText } from '../../support/clock-text.ts';
import { NotFoundError, UserError } from '../../support/errors.ts';
import { shortened } from '../../support/quoting.ts';
import type { Handler, Page } from '../page.ts';
import type { Visit } from '../site.ts';
import template from '../views/tasks.hbs';

const MAX_ARGUMENTS_LENGTH = 500;

const isOwn = ({ caller }: Visit, task: TaskSummary) => task.caller === caller.name;
const maySee = (visit: Visit, task: TaskSummary) => isOwn(visit, task) || visit.access.seesEveryCaller;

/** Whoever could have said no may also say stop. */
function mayCancel(visit: Visit, task: TaskSummary & Partial<Task>): boolean {
  const tool = visit.site.gateway.catalog.tools.find(({ name }) => name === task.tool);
  const hosts = tool?.hostsOf?.(task.arguments ?? {}) ?? task.approval?.hosts;
  return isOwn(visit, task) || visit.access.approves(task.tool, hosts);
}

async function find(visit: Visit, id: string): Promise<Task> {
  const task = await visit.site.tasks.get(id);
  if (task && maySee(visit, task)) return task;
  throw new NotFoundError(`There is no task ${shown(id)}. Old results are removed; Activity keeps their record.`);
}

function cardOf(visit: Visit, task: TaskSummary & Partial<Task>) {
  const { id, tool, caller, status, exitCode, createdAt, finishedAt = Date.now() } = task;
  return {
    ...{ id, tool, caller, status, exitCode },
    started: timeText(new Date(createdAt)),
    duration: durationText(Math.max(0, finishedAt - createdAt)),
    arguments: shortened(visible(argumentLines(task.arguments).join(', ')), MAX_ARGUMENTS_LENGTH),
    isWaiting: status === 'pending',
    output: task.result ? textOf(task.result) : (task.latestOutput ?? task.failure),
    canCancel: isActive(task) && mayCancel(visit, task),
  };
}

/** Active tasks come first, with their output. A finished one's may be large, so only its own page reads it. */
const list: Handler = async (visit) => {
  const { tasks } = visit.site;
  const newestFirst = (await tasks.list()).filter((task) => maySee(visit, task)).reverse();
  const active = await Promise.all(
    newestFirst.filter(isActive).map(async (task) => (await tasks.get(task.id)) ?? task),
  );
  const cards = [...active, ...newestFirst.filter((task) => !isActive(task))].map((task) => cardOf(visit, task));
  return { template, model: { tasks: cards, seesEveryCaller: visit.access.seesEveryCaller } };
};

const one: Handler = async (visit, { params }) => ({
  template,
  model: { tasks: [cardOf(visit, await find(visit, params.id))], isOne: true },
});

const cancel: Handler = async (visit, { params }) => {
  const task = await find(visit, params.id);
  if (!mayCancel(visit, task)) {
    throw new UserError(
      `Only its caller, or a role with ${task.tool} under "approve" for its hosts, may cancel this task.`,
    );
  }
  await visit.site.gateway.taskRequests.cancel(task.id, visit.caller, { name: task.caller, roles: [] });
  return { redirect: `tasks/${task.id}` };
};

export const tasksPage: Page = {
  name: 'tasks',
  title: 'Tasks',
  get: { '/': list, '/:id': one },
  post: { '/:id/cancel': cancel },
};
