// The one page of a call, for its whole life. Approvals, Activity and Tasks each serve it below their own path.
import type { Request } from 'express';
import type { WholeCall } from '../../audit/history-calls.ts';
import { argumentLines, factsOf, subjectOf } from '../../audit/history-text.ts';
import { visible, visibleLines } from '../../calls/approvals/wording.ts';
import { isActive } from '../../state/task.ts';
import { timeText } from '../../support/clock-text.ts';
import { formatBytes } from '../../support/units.ts';
import { activityQueryIn, queryString } from '../data/activity.ts';
import { type CurrentCall, requireCall } from '../data/call.ts';
import { MAX_SEARCH_LENGTH, outputOf, PAGE_BYTES, pageAt } from '../data/output.ts';
import type { Handler, View } from '../page.ts';
import type { Visit } from '../site.ts';
import template from '../views/call.hbs';
import { textField } from '../visits.ts';
import { hostsOf, requestOf, verdictText } from './call-parts.ts';
import { shownChange } from './change.ts';

/** The list that the visitor came from. */
interface Origin {
  readonly name: string;
  readonly title: string;
}

function courseOf({ events }: WholeCall) {
  const steps = events.map(({ time, kind, caller, outcome, approval }) => {
    const change = outcome === 'started' ? 'began' : `ended: ${outcome}`;
    const what = kind === 'cancellation' ? `${caller} asked to cancel it` : change;
    const answer = kind === 'approval' && `${approval?.verdict} by ${approval?.approver ?? 'a person'}`;
    return { time: timeText(new Date(time)), text: answer || what };
  });
  return steps.length > 1 ? steps : [];
}

/** A call under way shows the end of its output, and one that has ended the start. */
async function shownOutput(visit: Visit, call: CurrentCall) {
  const output = await outputOf(visit, call);
  if (!output) return undefined;
  const { size, result } = output;
  const isGrowing = call.task !== undefined && isActive(call.task);
  const offset = isGrowing ? Math.max(0, size - PAGE_BYTES) : 0;
  const isAtLimit = size >= visit.site.config().limits.maxKeptOutputBytes;
  return {
    ...{ isGrowing, isAtLimit, result, maxSearchLength: MAX_SEARCH_LENGTH },
    text: await pageAt(output, offset),
    size: formatBytes(size),
    isPart: size > PAGE_BYTES,
    latest: isAtLimit && isGrowing && call.task?.latestOutput,
  };
}

/** What to say of an answer that the visitor has just sent. The address only chooses among these sentences. */
function noteOn({ caller }: Visit, { record, waiting }: CurrentCall, { query }: Request): string | undefined {
  if (query.unsent) return 'Your session had ended, so what you sent was not taken. Nothing was changed.';
  if (waiting || (query.late !== 'approved' && query.late !== 'denied')) return undefined;
  const wasOwnAnswer = record.approval?.approver === caller.name && record.approval.verdict === query.late;
  if (wasOwnAnswer) return undefined;
  return `Your ${query.late === 'denied' ? 'denial' : 'approval'} came too late, and changed nothing.`;
}

/** `refused` is what the visitor has just tried in vain. */
export async function callView(
  visit: Visit,
  req: Request<{ id: string }>,
  origin: Origin,
  refused?: { problem: string; reason?: string },
): Promise<View> {
  const call = await requireCall(visit, req.params.id);
  const { record, state, waiting, task } = call;
  const list = Object.fromEntries(new URLSearchParams(textField(req.query, 'list')));
  const conditions = queryString(activityQueryIn(list));
  const subject = visible(subjectOf(record));
  const output = await shownOutput(visit, call);
  const isHereToAnswer = waiting !== undefined && origin.name === 'approvals';
  const change = waiting ? undefined : await shownChange(visit, call);
  const model = {
    ...{ id: record.id, subject, state, output, change },
    back: { title: origin.title, path: conditions ? `${origin.name}?${conditions}` : origin.name },
    problem: refused?.problem ?? noteOn(visit, call, req),
    caller: visible(record.caller ?? ''),
    request: waiting && { ...requestOf(waiting), reason: refused?.reason },
    verdict: record.approval && verdictText(record.approval),
    message: call.maySeeOutput && record.message,
    canCancel: !isHereToAnswer && task && isActive(task) && call.mayCancel,
    isStopping: state === 'stopping',
    hosts: hostsOf(task?.hosts ?? record.hosts, task?.stopReason ?? record.stopReason),
    facts: factsOf({ ...record, message: undefined }).map((fact) => ({ ...fact, text: visible(fact.text) })),
    command: record.command && visibleLines(record.command),
    arguments: argumentLines(record.arguments).map(visible).join('\n'),
    course: courseOf(record),
    isOutputHidden: !call.maySeeOutput,
    isOutputGone: !output && record.kind === 'tool' && (state === 'completed' || state === 'failed'),
  };
  // Someone else may undo it.
  const isLive = !call.isOver || change?.isUndoable;
  return { template, model, title: subject, isLive, status: refused && 409 };
}

export const callPage =
  (origin: Origin): Handler =>
  (visit, req) =>
    callView(visit, req, origin);
