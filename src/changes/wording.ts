// What a model is told of a change.
import type { Change, ChangeStep } from '../catalog/change.ts';
import { type ToolResult, textResult } from '../catalog/content.ts';
import { shortened } from '../support/quoting.ts';
import type { Finished } from './finish.ts';

const MAX_LATER_OUTPUT = 150;
const MAX_NAMED_HOSTS = 5;
const FOLLOW_UPS = ['undo', 'check', 'apply', 'verify'];

const passed = (steps: readonly ChangeStep[]) =>
  steps.filter(({ step, isOk }) => isOk && FOLLOW_UPS.includes(step)).map(({ step }) => step);

function causeOf({ steps, loginFault, about }: Finished, wasCancelled: boolean): string {
  const decisive = about?.undoes ? steps.filter(({ step }) => step !== 'verify') : steps;
  const failed = decisive.find(({ isOk, isPuttingBack }) => !isOk && !isPuttingBack);
  if (wasCancelled) return 'the call was cancelled.';
  if (!failed) return 'it was interrupted.';
  if (failed.step === 'login') return `it locked the gateway out: no new login to the host worked. ${loginFault ?? ''}`;
  if (failed.step === 'do') return `it failed. ${failed.output ?? ''}`;
  return `${failed.step} failed:\n${failed.output ?? ''}`;
}

/** How a change went on one machine. Nothing where it was made and no step followed. */
export function outcomeText(finished: Finished, wasCancelled: boolean, armedSeconds?: number): string {
  const { state, steps, silence } = finished;
  const cause = causeOf(finished, wasCancelled).trim();
  const back = steps.filter(({ isPuttingBack }) => isPuttingBack);
  const failedBack = back.find(({ isOk }) => !isOk);
  const laterOutput = shortened(failedBack?.output?.split('\n').slice(-3).join('\n') ?? '', MAX_LATER_OUTPUT);
  const listed = (label: string, names: string[]) => (names.length > 0 ? `${label}: ${names.join(', ')}.` : '');
  switch (state) {
    case 'made': {
      // Only an undo is kept in spite of a step.
      const failed = steps.find(({ isOk }) => !isOk);
      const warning = failed ? `The old state is back, and ${failed.step} fails on it:\n${failed.output ?? ''}` : '';
      return [listed('Passed', passed(steps)), warning].filter(Boolean).join('\n');
    }
    case 'putBack': {
      const how = steps.some(({ step }) => step === 'login') ? 'took itself back' : 'was put back';
      const still = failedBack ? `verify fails without the change too: ${laterOutput}` : '';
      return [`The change ${how}, because ${cause}`, listed('After that, passed', passed(back)), still]
        .filter(Boolean)
        .join('\n');
    }
    case 'stuck':
      return `Putting it back failed at ${failedBack?.step ?? 'a step'}: ${laterOutput}\nIt was tried because ${cause}`;
    case 'failed':
      return `Nothing can be put back, so what was done stays, although ${cause}`;
    case 'missing':
    case 'unchanged':
      return 'Nothing was changed.';
    default: {
      const armed = armedSeconds ? ` With no new login in ${armedSeconds} s, it takes itself back.` : '';
      return `It is not known how the change ended. ${silence ?? ''}${armed} Do not repeat it; ListChanges will tell.`;
    }
  }
}

/** For a change that could not be put back, and for an undo that failed midway. */
function alarmOf({ parts, undoes }: Change): string | undefined {
  const harmed = parts.filter(({ state }) => state === 'stuck' || (undoes && state === 'failed'));
  if (harmed.length === 0) return undefined;
  const places = harmed.slice(0, MAX_NAMED_HOSTS).map(({ host, savedIn }) => {
    const copies = savedIn ? `The saved copies are in ${savedIn}.` : 'No file was saved.';
    return host ? `${host}: ${copies}` : copies;
  });
  const more = harmed.length > MAX_NAMED_HOSTS ? [`ListChanges names all ${harmed.length} hosts.`] : [];
  const what = undoes ? 'THE UNDO FAILED' : 'THE CHANGE FAILED, AND COULD NOT BE PUT BACK';
  return [`${what}. Tell the user now: a person must look.`, ...places, ...more].join('\n');
}

/** The alarm first and the undo last. Each is a block of its own, so that output in JSON stays JSON. */
export function framed(result: ToolResult, change: Change | undefined, id: string): ToolResult {
  if (!change) return result;
  const canBeUndone = change.isReversible && change.parts.some(({ state }) => state === 'made');
  const blockOf = (text: string | false | undefined) => (text ? textResult(text).content : []);
  const undo = canBeUndone && `To undo: UndoChange ${JSON.stringify({ id })}`;
  return { ...result, content: [...blockOf(alarmOf(change)), ...result.content, ...blockOf(undo)] };
}
