import type { ShownApproval } from '../../calls/approvals/queue.ts';
import { visibleLines } from '../../calls/approvals/wording.ts';
import type { ApprovalAnswer } from '../../state/approvals.ts';
import { UserError } from '../../support/errors.ts';
import { withApprovals } from '../connection/approvals.ts';
import type { Flags } from '../flags.ts';
import { print, printJson } from '../output.ts';
import { askYesNo, hasTerminal } from '../terminal.ts';

const asText = ({ id, secondsLeft, request, obstacle }: ShownApproval) =>
  visibleLines(`Task ${id}, ${secondsLeft} s left\n${request}${obstacle ? `\n(${obstacle})` : ''}`);

export const listApprovals = (flags: Flags): Promise<void> =>
  withApprovals(flags, async (source) => {
    const approvals = await source.list();
    if (flags.json) printJson({ approvals });
    else print(approvals.map(asText).join('\n\n') || source.whenEmpty);
  });

export const answerApproval = (flags: Flags, id: string, verdict: ApprovalAnswer['verdict']): Promise<void> =>
  withApprovals(flags, async (source) => {
    const { call, answer } = await source.find(id);
    // The ID may have come from the model, with its own account of the call.
    if (verdict === 'approved' && hasTerminal()) {
      if (call.obstacle) throw new UserError(visibleLines(call.obstacle));
      if (!(await askYesNo(asText(call)))) throw new UserError('Not approved. The call is still waiting.');
    } else if (!flags.json && !call.obstacle) print(asText(call));
    // Sent in spite of an obstacle, so that the server records who tried.
    await answer(verdict);
    if (flags.json) printJson({ ...call, answer: verdict });
    else print(verdict === 'approved' ? 'Approved. The call goes ahead.' : 'Denied. The call will not run.');
  });
