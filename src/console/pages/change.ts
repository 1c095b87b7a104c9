// A change on its call's page: its diff, how each step went, and the way to take it back.
import { type PastChange, standingOf } from '../../audit/history-changes.ts';
import { visible } from '../../calls/approvals/wording.ts';
import { CHANGE_STATES, type ChangePart, type ChangeStep, STATE_WORDS } from '../../catalog/change.ts';
import type { CurrentCall } from '../data/call.ts';
import { changesAmong, mayUndo } from '../data/changes.ts';
import type { Visit } from '../site.ts';
import { previewOf } from './call-parts.ts';

const STEP_NAMES: Readonly<Record<ChangeStep['step'], string>> = {
  save: 'Save a copy',
  do: 'Change',
  check: 'Check',
  apply: 'Apply',
  verify: 'Verify',
  login: 'Log in anew',
  restore: 'Restore the copy',
  undo: 'Undo',
};

/** For a tag. */
export function standingTag(past: PastChange): { state: string; standing: string } {
  if (past.undoneBy.length === 0) return { state: past.change.state, standing: standingOf(past) };
  return { state: 'undone', standing: past.undoableOn.length > 0 ? 'partly undone' : 'undone' };
}

/** Worst first. Hosts on which it went alike are one part, but for those that need a person. */
function foldedParts(parts: readonly ChangePart[]): (ChangePart & { hosts: string[] })[] {
  const folded = new Map<string, ChangePart & { hosts: string[] }>();
  for (const part of parts) {
    const key = JSON.stringify(part.state === 'stuck' ? part : [part.state, part.steps]);
    if (!folded.has(key)) folded.set(key, { ...part, hosts: [] });
    if (part.host) folded.get(key)?.hosts.push(part.host);
  }
  return [...folded.values()].sort((a, b) => CHANGE_STATES.indexOf(a.state) - CHANGE_STATES.indexOf(b.state));
}

export async function shownChange(visit: Visit, { record, maySeeOutput }: CurrentCall) {
  const { changes, warning } = await changesAmong(visit, [record]);
  const [past] = changes;
  if (!past) return undefined;
  const { tool, undoes, previews = [], parts } = past.change;
  const stepOf = ({ step, isOk, isPuttingBack, output }: ChangeStep) => ({
    label: isPuttingBack ? `Putting back: ${STEP_NAMES[step].toLowerCase()}` : STEP_NAMES[step],
    isOk,
    output: maySeeOutput && output,
  });
  return {
    ...{ ...standingTag(past), id: past.id, tool, undoes, undoneBy: past.undoneBy, warning },
    previews: previews.map(previewOf),
    parts: foldedParts(parts).map(({ hosts, state, steps, files, savedIn }) => ({
      ...{ savedIn, standing: STATE_WORDS[state], isStuck: state === 'stuck' },
      hosts: hosts.join(', '),
      files: files?.map(visible).join(', '),
      steps: steps.map(stepOf),
    })),
    isUndoable: past.undoableOn.length > 0,
    canUndo: mayUndo(visit, past),
  };
}
