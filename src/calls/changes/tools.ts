// ListChanges and UndoChange. They read the history, so they know what any replica has done.
import type { History } from '../../audit/history.ts';
import { readCall } from '../../audit/history-calls.ts';
import {
  asChanges,
  LIST_TOOL,
  listChanges,
  type PastChange,
  standingOf,
  UNDO_TOOL,
} from '../../audit/history-changes.ts';
import { parseTime } from '../../audit/history-query.ts';
import { subjectOfChange } from '../../audit/history-text.ts';
import { checkArguments } from '../../catalog/arguments.ts';
import { STATE_WORDS } from '../../catalog/change.ts';
import type { CallContext, Caller } from '../../catalog/context.ts';
import type { Arguments } from '../../catalog/parameter.ts';
import { defineTool, needsApproval, type Tool } from '../../catalog/tool.ts';
import { timeText } from '../../support/clock-text.ts';
import { NotFoundError, UserError } from '../../support/errors.ts';
import { shortened } from '../../support/quoting.ts';
import { inTime } from '../../support/waiting.ts';
import { visible } from '../approvals/wording.ts';
import type { Gateway } from '../gateway.ts';
import { isUnsettled, settled } from './settling.ts';

const MAX_LISTED = 20;
const MAX_SUBJECT_LENGTH = 100;
/** A host that does not answer must not hold up the list. */
const SETTLING_MS = 15_000;

function historyOf({ audit }: Gateway): History {
  if (audit.history) return audit.history;
  throw new UserError('This gateway keeps no history, so it knows no changes. Its owner must give it a stateDir.');
}

/** Absent for a caller who sees everybody's calls. */
export const callersFor = (caller: Caller, gateway: Gateway) =>
  caller.via === 'local' || gateway.accessOf(caller).seesEveryCaller ? undefined : [caller.name];

function linesOf(past: PastChange): string[] {
  const { id, time, caller, name, change } = past;
  const what = `${name} ${shortened(subjectOfChange(change, past.arguments), MAX_SUBJECT_LENGTH)}`.trim();
  const hosts = change.parts.flatMap(({ host, state }) => (host ? `${host} ${STATE_WORDS[state]}` : []));
  const where = hosts.length > 0 ? ` [${shortened(hosts.join(', '), MAX_SUBJECT_LENGTH)}]` : '';
  const stuck = change.parts.filter(({ state, savedIn }) => state === 'stuck' && savedIn);
  return [
    `${id} ${timeText(new Date(time))} ${standingOf(past)}: ${what}${where}, by ${caller}`,
    ...stuck.map(({ host, savedIn }) => `  Saved copies${host ? ` on ${host}` : ''}: ${savedIn}`),
  ].map(visible);
}

async function list(since: string | undefined, { caller, signal }: CallContext, gateway: Gateway): Promise<string> {
  const history = historyOf(gateway);
  const filter = { callers: callersFor(caller, gateway), since: since ? parseTime('since', since) : undefined };
  const found = await listChanges(history, filter, MAX_LISTED + 1, signal);
  const asking = () => Promise.all(found.map((call) => settled(call, gateway)));
  const calls = found.some(isUnsettled) ? await inTime(SETTLING_MS, asking()) : undefined;
  const changes = calls ? await asChanges(history, calls, signal) : found;
  if (changes.length === 0) return 'No changes.';
  const more = changes.length > MAX_LISTED ? ['There are earlier ones: "sysgate history --changes" lists them.'] : [];
  const latest = changes.find(({ undoableOn }) => undoableOn.length > 0);
  const undo = latest ? [`To undo one: ${UNDO_TOOL} ${JSON.stringify({ id: latest.id })}`] : [];
  return [...changes.slice(0, MAX_LISTED).flatMap(linesOf), ...more, ...undo].join('\n');
}

async function findChange(id: string, { caller, signal }: CallContext, gateway: Gateway): Promise<PastChange> {
  const history = historyOf(gateway);
  const call = await readCall(history, { id, callers: callersFor(caller, gateway) }, signal).catch((error) => {
    if (!(error instanceof NotFoundError)) throw error;
  });
  const [past] = call ? await asChanges(history, [await settled(call, gateway)], signal) : [];
  if (!past)
    throw new UserError(
      'There is no change with this ID that you may undo. ListChanges gives the IDs. Undoing the change of another caller takes a role with "history: all".',
    );
  return past;
}

/** An undo is asked about where the change was, or would be now. */
function needsYes(tool: Tool, { approval, arguments: sent, undoableOn, change }: PastChange): boolean {
  const defaults = Object.entries(tool.parameters).map(([name, parameter]) => [name, parameter.default]);
  const args = { ...Object.fromEntries(defaults), ...sent, host: undoableOn.join(', ') };
  return (
    tool.confirm !== undefined && (approval !== undefined || change.undoes !== undefined || needsApproval(tool, args))
  );
}

/** The undo of the tool that made the change, with that tool's rights and approval. */
async function resolveUndo({ id: typed }: Arguments, context: CallContext, gateway: Gateway) {
  const past = await findChange(String(typed), context, gateway);
  const { id, change, undoableOn, undoneBy, outcome } = past;
  const refuse = (reason: string) => new UserError(`The change ${id} cannot be undone: ${reason}.`);
  const tool = gateway.catalog.tools.find(({ name }) => name === change.tool);
  if (!tool || !gateway.accessOf(context.caller).tool(tool)) throw refuse(`that takes the tool ${change.tool}`);
  const { undo, reaches } = tool.journal ?? {};
  if (outcome === 'started') throw refuse('it is still under way');
  if (!undo || !change.isReversible) throw refuse('its tool keeps no way back from it');
  if (undoableOn.length === 0) throw refuse(`it is ${undoneBy.length > 0 ? '' : 'not in force: '}${standingOf(past)}`);
  if (!change.keptAt && !undo.hostsOf) throw refuse('its tool has no hosts now');
  if (change.keptAt && !(await reaches?.(id, change.keptAt))) {
    throw refuse(`only the gateway at ${change.keptAt} has its files. On that machine, run "sysgate undo ${id}"`);
  }
  const sent = change.keptAt ? { id } : { id, host: undoableOn.join(', ') };
  const given = await checkArguments(UNDO_TOOL, undo.parameters, sent);
  const message = `Undo the change ${id}, which ${past.caller} made at ${timeText(new Date(past.time))}.`;
  const { lock, secondPerson, profile } = tool;
  return {
    args: (await undo.prepare?.(given, context)) ?? given,
    tool: {
      ...{ ...undo, lock, secondPerson, profile },
      name: UNDO_TOOL,
      approvedAs: tool.name,
      confirm: needsYes(tool, past) ? () => message : undefined,
    },
  };
}

/** Listed only where something can be undone, and only to those who may change it. */
export function changeTools(tools: readonly Tool[], gateway: () => Gateway): Tool[] {
  const comesWith = { anyOf: tools.filter(({ journal }) => journal?.undo).map(({ name }) => name) };
  if (comesWith.anyOf.length === 0) return [];
  return [
    defineTool({
      name: LIST_TOOL,
      description: 'List the changes made here, newest first, with their IDs.',
      annotations: { readOnlyHint: true, openWorldHint: false },
      comesWith,
      parameters: { since: { type: 'string', required: false, description: 'Such as 2h, today or 2027-03-01.' } },
      run: ({ since }, context) => list(since, context, gateway()),
    }),
    defineTool({
      name: UNDO_TOOL,
      description: 'Take back a change, by the ID that its result or ListChanges gave.',
      annotations: { destructiveHint: true, openWorldHint: false },
      comesWith,
      parameters: { id: { type: 'string', maxLength: 100, description: "The change's ID." } },
      resolve: (args, context) => resolveUndo(args, context, gateway()),
      run: () => Promise.reject(new Error(`${UNDO_TOOL} runs only as the tool that it resolves to.`)),
    }),
  ];
}
