import type { ToolContext } from '../../catalog/tool.ts';
import { labelOf } from '../../desktop/actions/turn.ts';
import type { Desktop, DesktopSession } from '../../desktop/index.ts';
import type { Place } from '../../desktop/types.ts';
import { joinLines, quote } from '../../desktop/view/format.ts';
import { UserError } from '../../support/errors.ts';

const DEADLINE_SECONDS = 50;

/** Where a call's arguments point. */
interface Aim {
  readonly place?: Place;
  readonly ref?: string;
  readonly windowId?: string;
  readonly label?: string;
}

interface AimArguments {
  readonly ref?: string;
  readonly element?: string;
  readonly coordinate?: readonly number[];
  readonly window?: string;
  /** The words name something to type in. */
  readonly isField?: boolean;
}

export interface ActCall extends DesktopSession {
  readonly signal: AbortSignal;
  aim(args: AimArguments): Promise<Aim>;
  /** Acts, and words the result: `done`, then any remark that the action gives, then what changed. */
  report(done: string, windowId: string | undefined, action: () => Promise<unknown>): Promise<string>;
}

async function aim(args: AimArguments, { view }: DesktopSession, signal: AbortSignal): Promise<Aim> {
  const { ref, element: words, coordinate } = args;
  const window = args.window && !ref ? await view.window(args.window, signal) : undefined;
  const windowId = window?.id;
  if (!ref && coordinate) {
    const [x, y] = coordinate;
    if (x === undefined || y === undefined || coordinate.length > 2) {
      throw new UserError('A coordinate is two numbers. Give [x, y].');
    }
    return { place: { point: { x, y }, windowId }, windowId, label: `${x}, ${y}` };
  }
  const lookUp = args.isField ? view.fieldMeant : view.meant;
  const element = ref ? await view.resolve(ref, signal) : words && (await lookUp({ windowId }, words, signal));
  if (!element) return { windowId, label: window && quote(window.title) };
  return { place: { ref: element.ref }, ref: element.ref, windowId: element.window?.id, label: labelOf(element) };
}

/**
 * Runs a tool's work under the display's lock, so that the changes it reports are its own. Ends the work before
 * clients give up.
 */
export async function actCall(
  desktop: Desktop,
  context: ToolContext,
  work: (call: ActCall) => Promise<string>,
): Promise<string> {
  const session = desktop.session(context.caller.name);
  const deadline = AbortSignal.timeout(DEADLINE_SECONDS * 1000);
  const signal = AbortSignal.any([context.signal, deadline]);
  const call: ActCall = {
    ...session,
    signal,
    aim: (args) => aim(args, session, signal),
    async report(done, windowId, action) {
      let remark: unknown;
      const act = async () => {
        remark = await action();
      };
      const changes = await session.view.changesFrom(windowId, act, signal);
      return joinLines(done, typeof remark === 'string' && remark, changes);
    },
  };
  try {
    return await session.actions.batch(() => work(call), signal);
  } catch (error) {
    if (!signal.aborted) throw error;
    const cause = deadline.aborted ? `was stopped after ${DEADLINE_SECONDS} s` : 'was cancelled';
    throw new UserError(`The action ${cause}. Part of it may have happened, so look before you retry.`);
  }
}
