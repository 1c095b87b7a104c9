// How the command line and the console word a past call. The texts are as recorded: whoever shows them makes them safe.

import type { Change } from '../catalog/change.ts';
import type { ApprovalRecord } from '../state/task.ts';
import { durationText, timeText } from '../support/clock-text.ts';
import type { PastCall } from './history-calls.ts';

const EFFECTS = { true: 'may change something', false: 'only reads' };

const MEANINGS: Partial<Record<PastCall['outcome'], string>> = {
  interrupted: 'its gateway stopped first, so any part of its work may have been done',
  unknown: 'no result came back, so any part of its work may have been done',
};

/** As in "denied by token:lead (web): Not during the sale". */
export function approvalText({ verdict, approver, channel, reason }: ApprovalRecord): string {
  return [verdict, approver && ` by ${approver}`, channel && ` (${channel})`, reason && `: ${reason}`].join('');
}

/** What a line is about, also where it has no name. */
export const subjectOf = ({ kind, name }: PastCall): string =>
  kind === 'tool' ? (name ?? '') : `${kind} ${name ?? ''}`.trim();

export const argumentLines = (args: Readonly<Record<string, unknown>> = {}): string[] =>
  Object.entries(args).map(([name, value]) => `${name} = ${JSON.stringify(value)}`);

/** What a change was made to, in a few words. */
export function subjectOfChange(change: Change, args: PastCall['arguments']): string {
  if (change.undoes) return `undoes ${change.undoes}`;
  const files = [...new Set(change.parts.flatMap((part) => part.files ?? []))];
  if (change.tool === 'file_edit') return files[0] ?? String(args?.file_path);
  return argumentLines(args).join(', ') || files.join(', ');
}

/** What it did, in a few words. A script is told better by its arguments than by its first line. */
function summaryOf({ command, change, arguments: args, reason, task, kind }: PastCall): string {
  if (command && !command.includes('\n')) return command;
  if (change) return subjectOfChange(change, args);
  return argumentLines(args).join(', ') || reason || (kind === 'cancellation' && `task ${task}`) || '';
}

/** For a list that is filtered by `host`: a call that succeeded as a whole may never have run there. */
export function summaryOn(host: string | undefined, call: PastCall): string {
  const there = call.hosts?.find(({ name }) => name === host);
  return there ? `[${there.name}: ${there.outcome}] ${summaryOf(call)}` : summaryOf(call);
}

export const hostLines = ({ hosts = [] }: PastCall): string[] =>
  hosts.map(({ name, outcome, exitCode }) => `${name}: ${outcome}${exitCode ? `, exit code ${exitCode}` : ''}`);

/** The facts that fit on a line each, as label and text. */
export function factsOf(call: PastCall): { label: string; text: string }[] {
  const { time, caller, roles, profile, approval, outcome, reason, message, changes, exitCode, durationMs } = call;
  const detail = reason ?? MEANINGS[outcome];
  const facts = {
    Time: timeText(new Date(time)),
    Caller: caller && (roles?.length ? `${caller} (${roles.join(', ')})` : caller),
    Profile: profile,
    Effect: changes === undefined || reason === 'not_found' ? undefined : EFFECTS[`${changes}`],
    Approval: approval && approvalText(approval),
    Outcome: detail ? `${outcome}: ${detail}` : outcome,
    Message: message,
    'Exit code': exitCode?.toString(),
    Duration: durationMs === undefined || outcome === 'started' ? undefined : durationText(durationMs),
  };
  return Object.entries(facts).flatMap(([label, text]) => (text ? { label, text } : []));
}
