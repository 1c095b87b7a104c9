// A crash leaves a change on record as not known. Its machine's journal knows more, and this brings that into the history.
import type { Audit } from '../../audit/audit.ts';
import { callOf, type History } from '../../audit/history.ts';
import type { PastCall } from '../../audit/history-calls.ts';
import { type Change, joinChanges } from '../../catalog/change.ts';
import type { Tool } from '../../catalog/tool.ts';

/** What settling needs of a gateway. */
export interface Settler {
  readonly audit: Audit;
  readonly catalog: { readonly tools: readonly Tool[] };
}

/** The calls that are being settled, so that none is recorded twice. */
const underWay = new Map<string, Promise<PastCall>>();

export const isUnsettled = ({ change, outcome }: PastCall): boolean =>
  outcome !== 'started' && change?.parts.some(({ state }) => state === 'unknown') === true;

async function askMachines(call: PastCall, change: Change, { audit, catalog }: Settler): Promise<PastCall> {
  const journal = catalog.tools.find(({ name }) => name === change.tool)?.journal;
  // Another replica's machine is not this gateway's to ask.
  if (!journal || (change.keptAt !== undefined && !(await journal.reaches(call.id, change.keptAt)))) return call;
  const answers = await Promise.all(
    change.parts.map(async (part): Promise<Change> => {
      const asItStands = { ...change, parts: [part], previews: [] };
      return part.state === 'unknown' ? journal.settle(call.id, part.host).catch(() => asItStands) : asItStands;
    }),
  );
  const known = answers.find(({ parts }, at) => parts[0]?.state !== change.parts[at]?.state);
  if (!known) return call;
  const previews = change.previews?.length ? { previews: change.previews } : {};
  const settled = { ...change, ...joinChanges([{ ...known, parts: [], previews: [] }, ...answers]), ...previews };
  const {
    id,
    time,
    caller = '',
    roles = [],
    gateway,
    ...line
  } = { ...call, change: { ...settled, undoes: change.undoes, keptAt: change.keptAt } };
  const durationMs = (call.durationMs ?? 0) + Date.now() - Date.parse(time);
  audit.record({ ...line, caller: { name: caller, roles }, durationMs });
  return { ...call, change: line.change };
}

/** Gives the call as it stands once its machines have been asked. One that does not answer stays not known. */
export function settled(call: PastCall, gateway: Settler): Promise<PastCall> {
  const { id, change } = call;
  if (!change || !isUnsettled(call)) return Promise.resolve(call);
  const asking = underWay.get(id) ?? askMachines(call, change, gateway).finally(() => underWay.delete(id));
  underWay.set(id, asking);
  return asking;
}

/** Settles each change since that time. Gives how many are still not known. */
export async function settleSince(
  history: History,
  since: Date,
  gateway: Settler,
  signal: AbortSignal,
): Promise<number> {
  const open: PastCall[] = [];
  for await (const entry of history.query({ since, changes: true }, signal)) {
    const call = { id: entry.id, ...callOf(entry) };
    if (isUnsettled(call)) open.push(call);
  }
  let left = 0;
  for (const call of open) {
    signal.throwIfAborted();
    if (isUnsettled(await settled(call, gateway))) left++;
  }
  return left;
}
