import type { Gateway } from '../calls/gateway.ts';
import { textOf } from '../catalog/content.ts';
import type { Caller } from '../catalog/context.ts';
import { messageOf } from '../support/errors.ts';
import type { Log } from '../support/log.ts';
import { shortened } from '../support/quoting.ts';

const MAX_CAUSE_LENGTH = 500;

/** The gateway's own calls need no role. They are in the audit trail like any other. */
const NOTIFIER: Caller = { name: 'sysgate:notify', roles: [], via: 'local' };

type Notice = Readonly<Record<'id' | 'tool' | 'caller' | 'summary' | 'url', string>>;

/** Runs the declared tool `name` with the fields that it has parameters for. A failure is logged, and never thrown. */
export async function notify(gateway: Gateway, name: string, notice: Notice, log: Log): Promise<void> {
  const parameters = gateway.catalog.tools.find((tool) => tool.name === name)?.parameters ?? {};
  const args = Object.fromEntries(Object.entries(notice).filter(([field]) => Object.hasOwn(parameters, field)));
  try {
    const result = await gateway.callTool(name, args, { caller: NOTIFIER, signal: new AbortController().signal });
    if (result.isError) throw new Error(textOf(result));
  } catch (error) {
    const cause = shortened(messageOf(error), MAX_CAUSE_LENGTH);
    log.error({ call: notice.id, notify: name, cause }, 'The notification failed. The call still waits');
  }
}
