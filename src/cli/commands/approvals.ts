import { localCaller } from '../../app/local-caller.ts';
import { visibleLines } from '../../catalog/approval/wording.ts';
import { shown } from '../../catalog/arguments.ts';
import { bareId } from '../../catalog/task.ts';
import { formatDiagnostic } from '../../config/diagnostics.ts';
import { DEFAULT_LIMITS } from '../../config/limits.ts';
import { loadConfig } from '../../config/load.ts';
import { FileStores } from '../../state/files/index.ts';
import type { ApprovalAnswer, Stores, WaitingApproval } from '../../state/stores.ts';
import { codeOf, messageOf, NotFoundError, UserError } from '../../support/errors.ts';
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

async function inStateFolder(flags: Flags, work: (stores: Stores | undefined, stateDir: string) => unknown) {
  const stateDir = stateDirOf(flags);
  try {
    await work(enterAsOwner(stateDir) ? new FileStores('.', DEFAULT_LIMITS) : undefined, stateDir);
  } catch (error) {
    if (error instanceof NotFoundError) {
      throw new NotFoundError(`${error.message} Is ${stateDir} the server's state folder? If not, give --state-dir.`);
    }
    if (!codeOf(error)) throw error;
    throw new UserError(`Cannot use ${stateDir} (${messageOf(error)}). Run this as the server's user, or as root.`);
  }
}

// The file's text is made visible again, since the server's user may have written anything there.
const asText = ({ id, text, expiresAt }: WaitingApproval) =>
  `Task ${id}, ${Math.max(0, Math.ceil((expiresAt - Date.now()) / 1000))} s left\n${visibleLines(text)}`;

const asJson = ({ id, text, expiresAt }: WaitingApproval) => ({
  id,
  request: visibleLines(text),
  expiresAt: new Date(expiresAt),
});

export function listApprovals(flags: Flags): Promise<void> {
  return inStateFolder(flags, async (stores, stateDir) => {
    const calls = (await stores?.approvals.list()) ?? [];
    if (flags.json) printJson({ approvals: calls.map(asJson) });
    else print(calls.map(asText).join('\n\n') || `No call is waiting for approval in ${stateDir}.`);
  });
}

/** Takes an ID or a task's URI. */
async function findWaiting({ tasks, approvals }: Stores, id: string): Promise<WaitingApproval> {
  const task = await tasks.get(bareId(id));
  if (!task) throw new NotFoundError(`There is no task ${shown(id)}.`);
  const call = (await approvals.list()).find((waiting) => waiting.id === task.id);
  if (call) return call;
  throw new UserError(`Task ${task.id} is not waiting for an answer (status: ${task.status}). Nothing was changed.`);
}

export function answerApproval(flags: Flags, id: string, answer: ApprovalAnswer['verdict']): Promise<void> {
  // Before root becomes the folder's owner.
  const approver = localCaller().name;
  return inStateFolder(flags, async (stores) => {
    if (!stores) throw new NotFoundError(`There is no task ${shown(id)}.`);
    const call = await findWaiting(stores, id);
    // The ID may have come from the model, with its own account of the call.
    if (answer === 'approved' && hasTerminal()) {
      if (!(await askYesNo(asText(call)))) throw new UserError('Not approved. The call is still waiting.');
    } else if (!flags.json) print(asText(call));
    await stores.approvals.answer(call, { verdict: answer, approver });
    if (flags.json) printJson({ ...asJson(call), answer });
    else print(answer === 'approved' ? 'Approved. The call goes ahead.' : 'Denied. The call will not run.');
  });
}
