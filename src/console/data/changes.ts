import { GapError } from '../../audit/history.ts';
import type { PastCall } from '../../audit/history-calls.ts';
import { asChanges, type PastChange, UNDO_TOOL } from '../../audit/history-changes.ts';
import { taskMetaOf } from '../../calls/tasks/text.ts';
import { textOf } from '../../catalog/content.ts';
import { UserError } from '../../support/errors.ts';
import type { Visit } from '../site.ts';

/** Those of `calls` that are changes. With a `warning`, they may have been undone without that being known here. */
export async function changesAmong({ site, signal }: Visit, calls: readonly PastCall[]) {
  const { history } = site.gateway.audit;
  const alone = calls.flatMap(({ change, ...call }): PastChange[] =>
    change ? [{ ...call, change, undoneBy: [], undoableOn: [] }] : [],
  );
  try {
    return { changes: history ? await asChanges(history, calls, signal) : alone };
  } catch (error) {
    if (!(error instanceof GapError)) throw error;
    return { changes: alone, warning: error.message };
  }
}

/** Only decides whether to offer it. The undo is a call, which checks all this itself. */
export function mayUndo({ site, caller, access }: Visit, past: PastChange): boolean {
  const { tool } = past.change;
  const mayCall = (name: string) => site.gateway.catalog.tools.some((each) => each.name === name && access.tool(each));
  const hosts = site.hosts.forTool(tool, caller) ?? [];
  const reachesAll = past.undoableOn.every((host) => host === '' || hosts.includes(host));
  const isTheirs = past.caller === caller.name || access.seesEveryCaller;
  return past.undoableOn.length > 0 && isTheirs && mayCall(UNDO_TOOL) && mayCall(tool) && reachesAll;
}

/** Gives the ID of the undo's own call, which goes on if the visitor leaves. Throws if it is refused at once. */
export async function startUndo({ site, caller }: Visit, id: string): Promise<string | undefined> {
  const context = { caller, signal: new AbortController().signal, asTask: true };
  const result = await site.gateway.callTool(UNDO_TOOL, { id }, context);
  const task = taskMetaOf(result);
  if (!task && result.isError) throw new UserError(textOf(result));
  return task?.id;
}
