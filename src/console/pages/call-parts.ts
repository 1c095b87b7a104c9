// The models of the templates in views/parts/, which the lists and a call's own page share.
import { MAX_REASON_LENGTH, type ShownApproval } from '../../calls/approvals/queue.ts';
import { argumentText, STEP_LABELS, visible, visibleLines, withoutLastBreak } from '../../calls/approvals/wording.ts';
import type { Preview } from '../../catalog/approval.ts';
import type { HostOutcome } from '../../catalog/job.ts';
import { LABELS } from '../../hosts/entries.ts';
import { tally } from '../../hosts/fold.ts';
import type { ApprovalRecord } from '../../state/task.ts';
import { timeText } from '../../support/clock-text.ts';

const INDENTED = /^([ +-]?[ \t]{0,64})(.*)$/s;
const DIFF_KINDS: Readonly<Record<string, string>> = { '+': 'added', '-': 'removed', '@': 'hunk', '\\': 'file' };

/** A file's indentation stays as it is. Each line is drawn by itself, so none can pose as another. */
function previewLine(line: string): string {
  const [, indentation = '', rest = ''] = INDENTED.exec(line) ?? [];
  return indentation + rest.split('\t').map(visible).join('\t');
}

export function previewOf({ kind, text, hosts }: Preview) {
  const lines = withoutLastBreak(text).split('\n');
  // Past the first hunk, a line that begins with "---" is a removed one.
  const firstHunk = lines.findIndex((line) => line.startsWith('@@'));
  const kindOf = (line: string, index: number) => (index < firstHunk ? 'file' : DIFF_KINDS[line.charAt(0)]);
  const isDiff = kind === 'diff';
  return {
    isDiff,
    hosts: hosts?.join(', '),
    lines: lines.map((line, index) => ({ text: previewLine(line), kind: isDiff ? kindOf(line, index) : undefined })),
  };
}

export function requestOf({ request: _, details, ...call }: ShownApproval) {
  const { command, message, profile, hosts, previews = [], followUps = [] } = details;
  return {
    ...{ ...call, tool: details.calledAs ?? call.tool, profile, maxReasonLength: MAX_REASON_LENGTH },
    command: command && visibleLines(command),
    arguments: details.arguments.map(argumentText).map(visible).join('\n'),
    message: message && visible(withoutLastBreak(message)),
    hosts: hosts?.join(', '),
    previews: previews.map(previewOf),
    followUps: followUps.map(({ step, command }) => ({ label: STEP_LABELS[step], command: visibleLines(command) })),
  };
}

const VERDICTS: Readonly<Record<string, string>> = {
  approved: 'Approved',
  denied: 'Denied',
  timeout: 'Its time ran out',
  cancelled: 'Withdrawn',
};

/** As in "Denied by token:lead at 2026-12-01 09:30:00: Not during the sale". */
export function verdictText({ verdict, approver, time, reason }: ApprovalRecord): string {
  const by = approver && ` by ${approver}`;
  const at = time && ` at ${timeText(new Date(time))}`;
  return visible([VERDICTS[verdict] ?? 'Nobody could be asked', by, at, reason ? `: ${reason}` : '.'].join(''));
}

const HOST_ORDER = Object.keys(LABELS);
const rankOf = ({ outcome, isOutOfReach }: HostOutcome) => HOST_ORDER.indexOf(isOutOfReach ? 'unknown' : outcome);

/** Failures first. The history holds outcomes as any text, since another release may have written them. */
export function hostsOf(hosts: readonly { name: string; outcome: string }[] | undefined, stopReason?: string) {
  if (!hosts?.length) return undefined;
  const outcomes = hosts as readonly HostOutcome[];
  const sorted = outcomes.toSorted((a, b) => rankOf(a) - rankOf(b));
  return {
    tally: tally(outcomes),
    outOfReach: outcomes.filter(({ isOutOfReach }) => isOutOfReach).length,
    stopReason,
    each: sorted.map((host) => ({ ...host, label: host.isOutOfReach ? 'out of reach' : LABELS[host.outcome] })),
  };
}
