import { argumentLines } from '../../audit/history-text.ts';
import { visible } from '../../calls/approvals/wording.ts';
import { textOf } from '../../catalog/content.ts';
import { isActive, type TaskSummary } from '../../state/task.ts';
import { durationText, timeText } from '../../support/clock-text.ts';
import { UserError } from '../../support/errors.ts';
import { shortened } from '../../support/quoting.ts';
import { currentCall, requireCall } from '../data/call.ts';
import type { Handler, Page } from '../page.ts';
import type { Visit } from '../site.ts';
import template from '../views/tasks.hbs';
import { followedIn } from '../visits.ts';
import { callPage } from './call.ts';
import { hostsOf } from './call-parts.ts';

const ORIGIN = { name: 'tasks', title: 'Tasks' };
const MAX_ARGUMENTS_LENGTH = 500;
const MAX_RESULT_LENGTH = 4000;

function factsOf({ caller, createdAt, finishedAt = Date.now() }: TaskSummary) {
  const duration = durationText(Math.max(0, finishedAt - createdAt));
  return { caller: visible(caller), started: timeText(new Date(createdAt)), duration };
}

/** For a task that is active, or was while the visitor looked on. */
async function wholeCard(visit: Visit, id: string) {
  const call = await currentCall(visit, id);
  if (!call?.maySeeOutput) return { id, state: 'hidden', note: 'It is no longer kept, or no longer yours to see.' };
  const { record, state, task } = call;
  const isUnderWay = task !== undefined && isActive(task);
  return {
    ...{ id, state, tool: record.name, exitCode: record.exitCode },
    isFollowed: task !== undefined && !call.isOver,
    facts: task && factsOf(task),
    note: task ? state === 'pending' && 'It waits for approval.' : 'Its result is no longer kept.',
    arguments: shortened(visible(argumentLines(record.arguments).join(', ')), MAX_ARGUMENTS_LENGTH),
    hosts: hostsOf(record.hosts, task?.stopReason),
    isUnderWay,
    hasOutput: task !== undefined && state !== 'pending',
    output: task?.result ? shortened(textOf(task.result), MAX_RESULT_LENGTH) : task?.latestOutput,
    canCancel: isUnderWay && call.mayCancel,
  };
}

/** A finished task's record may be large, so this has only its summary. */
const shortCard = (task: TaskSummary) => ({
  ...{ id: task.id, tool: task.tool, state: task.status, failure: task.failure },
  facts: factsOf(task),
});

const list: Handler = async (visit, req) => {
  const { site, caller, access } = visit;
  const tasks = (await site.tasks.list()).filter((task) => task.caller === caller.name || access.seesEveryCaller);
  const watched = new Set([...followedIn(req), ...tasks.filter(isActive).map(({ id }) => id)]);
  const model = {
    active: await Promise.all([...watched].map((id) => wholeCard(visit, id))),
    finished: tasks
      .filter(({ id }) => !watched.has(id))
      .map(shortCard)
      .reverse(),
    seesEveryCaller: access.seesEveryCaller,
  };
  return { template, model, isLive: true };
};

const cancel: Handler = async (visit, { params }) => {
  const { record, task, mayCancel } = await requireCall(visit, params.id);
  if (!mayCancel) {
    throw new UserError(
      `Only its caller, or a role with "history: all" and ${record.name} under "approve" for its hosts, may cancel this task.`,
    );
  }
  if (task) await visit.site.gateway.taskRequests.cancel(task.id, visit.caller, { name: task.caller, roles: [] });
  return { redirect: `tasks/${record.id}` };
};

export const tasksPage: Page = {
  ...ORIGIN,
  get: { '/': list, '/:id': callPage(ORIGIN) },
  post: { '/:id/cancel': cancel },
};
