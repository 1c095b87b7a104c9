// The gateway's own part of RecentChanges. The pack's script cannot read the history, least of all on a host.
import { type PastCall, readPage } from '../../audit/history-calls.ts';
import { BadQueryError, parseTime } from '../../audit/history-query.ts';
import { argumentLines } from '../../audit/history-text.ts';
import { STATE_WORDS } from '../../catalog/change.ts';
import type { CallContext } from '../../catalog/context.ts';
import { timeText } from '../../support/clock-text.ts';
import { shortened } from '../../support/quoting.ts';
import { visible } from '../approvals/wording.ts';
import type { Gateway } from '../gateway.ts';
import { callersFor } from './tools.ts';

const MAX_READ = 200;
const MAX_LISTED = 5;
const MAX_SUBJECT_LENGTH = 100;

/** The script takes more forms of a time than the history does. For those, the latest calls are shown. */
function timeOf(since: string): Date | undefined {
  try {
    return parseTime('since', since.replace(/^-/, ''));
  } catch (error) {
    if (error instanceof BadQueryError) return undefined;
    throw error;
  }
}

function lineOf({ id, time, name, arguments: args, change, outcome, caller }: PastCall): string {
  const subject = shortened(argumentLines(args).join(', '), MAX_SUBJECT_LENGTH);
  const ending = change ? STATE_WORDS[change.state] : outcome;
  return visible(`  ${timeText(new Date(time))} ${name} ${subject} (${ending}, by ${caller}, ID ${id})`);
}

/** The calls that may have changed these hosts, or with none this machine, as far as the caller may see them. */
export async function recentOwnChanges(
  since: string,
  hosts: readonly string[] | undefined,
  { caller, signal }: CallContext,
  gateway: Gateway,
): Promise<string[]> {
  const { history } = gateway.audit;
  if (!history) return [];
  const filter = { changes: true, callers: callersFor(caller, gateway), since: timeOf(since) };
  const { calls } = await readPage(history, filter, MAX_READ, signal);
  const wasThere = (call: PastCall) => (hosts ? call.hosts?.some(({ name }) => hosts.includes(name)) : !call.hosts);
  const lines = calls.filter(wasThere).slice(0, MAX_LISTED).map(lineOf);
  return lines.length > 0 ? [['the latest calls that may have changed something there:', ...lines].join('\n')] : [];
}
