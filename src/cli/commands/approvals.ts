import { visibleLines } from '../../catalog/approval/wording.ts';
import { shown } from '../../catalog/arguments.ts';
import { formatDiagnostic } from '../../config/diagnostics.ts';
import { loadConfig } from '../../config/load.ts';
import type { Answer } from '../../state/files/approvals.ts';
import { FileStore } from '../../state/files/tasks.ts';
import { codeOf, messageOf, NotFoundError, UserError } from '../../support/errors.ts';
import { answerCall, findWaitingCall, type WaitingCall, waitingCalls } from '../../tasks/cli-approval-desk.ts';
import type { Flags } from '../flags.ts';
import { print, printJson } from '../output.ts';
import { enterAsOwner } from '../state-owner.ts';
import { askYesNo, hasTerminal } from '../terminal.ts';

/** Mistakes elsewhere in the config do not matter: the gateway goes on with its last good one. */
function stateDirOf(flags: Flags): string {
  const { config, diagnostics } = loadConfig(flags);
  const stateDir = config?.stateDir ?? flags.stateDir;
  if (stateDir) return stateDir;
  throw new UserError([...diagnostics.map(formatDiagnostic), 'Mend the file, or give --state-dir FOLDER.'].join('\n'));
}

async function inStateFolder(flags: Flags, work: (store: FileStore | undefined, stateDir: string) => unknown) {
  const stateDir = stateDirOf(flags);
  try {
    await work(enterAsOwner(stateDir) ? new FileStore('.') : undefined, stateDir);
  } catch (error) {
    if (error instanceof NotFoundError) {
      throw new NotFoundError(`${error.message} Is ${stateDir} the server's state folder? If not, give --state-dir.`);
    }
    if (!codeOf(error)) throw error;
    throw new UserError(`Cannot use ${stateDir} (${messageOf(error)}). Run this as the server's user, or as root.`);
  }
}

// The file's text is made visible again, since the server's user may have written anything there.
const asText = ({ task, text, expiresAt }: WaitingCall) =>
  `Task ${task.id}, ${Math.ceil((expiresAt - Date.now()) / 1000)} s left\n${visibleLines(text)}`;

const asJson = ({ task, text, expiresAt }: WaitingCall) => ({
  id: task.id,
  request: visibleLines(text),
  expiresAt: new Date(expiresAt),
});

export function listApprovals(flags: Flags): Promise<void> {
  return inStateFolder(flags, (store, stateDir) => {
    const calls = store ? waitingCalls(store) : [];
    if (flags.json) printJson({ approvals: calls.map(asJson) });
    else print(calls.map(asText).join('\n\n') || `No call is waiting for approval in ${stateDir}.`);
  });
}

export function answerApproval(flags: Flags, id: string, answer: Answer): Promise<void> {
  return inStateFolder(flags, async (store) => {
    if (!store) throw new NotFoundError(`There is no task ${shown(id)}.`);
    const call = findWaitingCall(store, id);
    // The ID may have come from the model, with its own account of the call.
    if (answer === 'approved' && hasTerminal()) {
      if (!(await askYesNo(asText(call)))) throw new UserError('Not approved. The call is still waiting.');
    } else if (!flags.json) print(asText(call));
    await answerCall(call, answer);
    if (flags.json) printJson({ ...asJson(call), answer });
    else print(answer === 'approved' ? 'Approved. The call goes ahead.' : 'Denied. The call will not run.');
  });
}
