// One call as it stands now. The request for approval, the task and the history each know a part of its life.
import { readCall, type WholeCall } from '../../audit/history-calls.ts';
import type { ShownApproval } from '../../calls/approvals/queue.ts';
import { endOfTask } from '../../calls/call-record.ts';
import { shown } from '../../catalog/arguments.ts';
import { bareId, isActive, isTaskId, type Task } from '../../state/task.ts';
import { NotFoundError } from '../../support/errors.ts';
import type { Visit } from '../site.ts';
import { waitingCalls } from './approvals.ts';
import { asSeenBy } from './history.ts';

/** How long the line of a task's end is waited for. Another replica has to send it first. */
const LINE_DELAY_MS = 15_000;

const STATE_OF_VERDICT: Readonly<Record<string, string>> = {
  denied: 'denied',
  timeout: 'expired',
  cancelled: 'withdrawn',
};
const STATE_OF_OUTCOME: Readonly<Record<string, string>> = { ok: 'completed', error: 'failed', started: 'running' };

export interface CurrentCall {
  /** In the history's terms, also where only its task is known. */
  readonly record: WholeCall;
  /** One word, such as "pending", "running", "denied" or "completed". */
  readonly state: string;
  readonly waiting?: ShownApproval;
  readonly task?: Task;
  /** All is known of it that will be. */
  readonly isOver: boolean;
  /** An approver alone learns how it went, but not what it printed. */
  readonly maySeeOutput: boolean;
  readonly mayCancel: boolean;
}

function recordOf(task: Task): WholeCall {
  const { caller, output: _, ...line } = endOfTask(task);
  const time = new Date(task.finishedAt ?? task.createdAt).toISOString();
  const record = { ...line, id: task.id, time, caller: caller?.name, roles: caller?.roles, events: [] };
  return isActive(task) ? { ...record, outcome: 'started', durationMs: Date.now() - task.createdAt } : record;
}

async function recorded({ site, signal }: Visit, id: string): Promise<WholeCall | undefined> {
  const { history } = site.gateway.audit;
  try {
    return history && (await readCall(history, { id }, signal));
  } catch (error) {
    if (error instanceof NotFoundError) return undefined;
    throw error;
  }
}

function stateOf({ outcome, approval, task: taskId }: WholeCall, task: Task | undefined): string {
  if (task && isActive(task)) return task.status;
  const isTaskLost = outcome === 'started' && taskId !== undefined && !task;
  if (isTaskLost) return 'unknown';
  return STATE_OF_VERDICT[approval?.verdict ?? ''] ?? STATE_OF_OUTCOME[outcome] ?? outcome;
}

const waitingAs = async (visit: Visit, id: string) => (await waitingCalls(visit)).find((call) => call.id === id);

/** Nothing for a call that is not known, or not the visitor's to see. */
export async function currentCall(visit: Visit, typedId: string): Promise<CurrentCall | undefined> {
  const { site, access, caller } = visit;
  const id = bareId(typedId);
  const task = isTaskId(id) ? await site.tasks.get(id) : undefined;
  const isUnderWay = task !== undefined && isActive(task);
  const waiting = isUnderWay ? await waitingAs(visit, id) : undefined;
  const past = isUnderWay ? undefined : await recorded(visit, id);
  const hasEndOnRecord = past !== undefined && past.outcome !== 'started';
  const record = hasEndOnRecord || !task ? past : { ...past, ...recordOf(task) };
  if (!record) return undefined;

  const isLineOverdue = Date.now() - (task?.finishedAt ?? Date.now()) > LINE_DELAY_MS;
  const isOver = hasEndOnRecord || isLineOverdue;
  const tool = site.gateway.catalog.tools.find(({ name }) => name === record.name);
  const hosts = waiting?.details.hosts ?? record.approval?.hosts ?? (task && tool?.hostsOf?.(task.arguments));
  const mayApprove = access.approves(record.name ?? '', hosts);
  // For a moment after a request has closed, its verdict is not on record yet.
  const wasAsked = Boolean(waiting || record.approval || (task && tool?.confirm && !isOver));
  const isOwn = record.caller === caller.name;
  const maySeeOutput = isOwn || access.seesEveryCaller;
  if (!maySeeOutput && !(wasAsked && mayApprove)) return undefined;

  // Whoever could have said no may also say stop.
  const mayCancel = isOwn || (maySeeOutput && mayApprove);
  const state = waiting ? 'pending' : stateOf(record, task);
  return { record: asSeenBy(visit, record), state, waiting, task, isOver, maySeeOutput, mayCancel };
}

export async function requireCall(visit: Visit, id: string): Promise<CurrentCall> {
  const call = await currentCall(visit, id);
  if (!call) throw new NotFoundError(`There is no call ${shown(id)} that you may see.`);
  return call;
}
