import { ApprovalQueue } from '../calls/approvals/queue.ts';
import type { WaitingPlace } from '../calls/approvals/waiting-channel.ts';
import { summarize } from '../calls/approvals/wording.ts';
import type { Gateway } from '../calls/gateway.ts';
import type { WayToAnswer } from '../catalog/approval.ts';
import { textOf } from '../catalog/content.ts';
import type { Caller } from '../catalog/context.ts';
import { whyNobodyAnswersOnWeb } from '../config/supervision.ts';
import type { Config } from '../config/types.ts';
import type { ApprovalStore, WaitingApproval } from '../state/approvals.ts';
import { messageOf } from '../support/errors.ts';
import type { Log } from '../support/log.ts';
import { shortened } from '../support/quoting.ts';

const MAX_CAUSE_LENGTH = 500;

/** The gateway's own calls need no role. They are in the audit trail like any other. */
const NOTIFIER: Caller = { name: 'sysgate:notify', roles: [], via: 'local' };

type Notice = Readonly<Record<'id' | 'tool' | 'caller' | 'summary' | 'url', string>>;

/** Runs the declared tool `name` with the fields that it has parameters for. A failure is logged, and never thrown. */
async function notify(gateway: Gateway, name: string, notice: Notice, log: Log): Promise<void> {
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

interface Options {
  readonly log: Log;
  config(): Config;
  readonly shared: ApprovalStore;
  /** Nothing outside this process can answer what waits here. */
  readonly own: ApprovalStore;
  /** Root's command line, as the installed service's user. Only those two can write to that state folder. */
  readonly actsAsService?: boolean;
  gateway(): Gateway;
  whyNotNow(): string | undefined;
}

/** Decides where a call waits for approval, and which of `web` and `cli` can answer it there. */
export class PendingApprovals {
  readonly queue = new ApprovalQueue(
    () => [this.options.shared, this.options.own],
    () => this.options.whyNotNow(),
  );
  /** The address of /mcp, once this process serves HTTP. */
  #listeningAt: string | undefined;

  constructor(private readonly options: Options) {}

  serveWebAt(url: string): void {
    this.#listeningAt = url;
  }

  /** For a call that is about to wait. */
  place(): WaitingPlace {
    const config = this.options.config();
    const { shared, own } = this.options;
    const obstacles = this.#obstacles(config, shared);
    const via = (['web', 'cli'] as const).filter((name) => config.approvals.via.includes(name) && !obstacles[name]);
    const staysInMemory = shared.sharedThrough === 'folder' && !this.#mayWaitInFolder(config);
    return {
      store: staysInMemory ? own : shared,
      via,
      obstacles,
      waysToAnswer: (id) => this.#waysToAnswer(id, via, config),
      announce: (waiting) => this.#announce(waiting, config),
    };
  }

  /** Whoever can write to the state folder can answer what waits there. Without `cli`, that must not be enough. */
  #mayWaitInFolder({ approvals }: Config): boolean {
    return approvals.via.includes('cli') || this.options.actsAsService === true;
  }

  #obstacles(config: Config, store: ApprovalStore): WaitingPlace['obstacles'] {
    const isShared = store.sharedThrough !== 'nothing';
    const cli = isShared ? undefined : 'there is no state folder; set stateDir to one that the server can write';
    // A server with the same state folder can take the answer for a process that has no HTTP.
    const isReachable = this.#listeningAt !== undefined || (isShared && this.#mayWaitInFolder(config));
    const noHttp = isReachable ? undefined : 'this process does not serve HTTP; call the running server';
    return { cli, web: whyNobodyAnswersOnWeb(config) ?? noHttp };
  }

  #waysToAnswer(id: string, via: WaitingPlace['via'], config: Config): WayToAnswer[] {
    const url = this.#pageOf(id, config);
    const ways: WayToAnswer[] = [];
    if (via.includes('web') && url) ways.push({ at: 'page', url });
    if (via.includes('cli')) ways.push({ at: 'shell', configFile: config.file });
    if (via.includes('web') && !url) ways.push({ at: 'api' });
    return ways;
  }

  #announce({ id, request }: WaitingApproval, config: Config): void {
    const { log, gateway } = this.options;
    const { tool, caller } = request;
    const url = this.#pageOf(id, config);
    log.info({ call: id, tool, caller, url }, 'A call waits for approval');
    const notifier = config.approvals.notify;
    if (notifier)
      void notify(gateway(), notifier, { id, tool, caller, summary: summarize(request), url: url ?? '' }, log);
  }

  #pageOf(id: string, config: Config): string | undefined {
    const home = this.consoleUrl(config);
    return home && `${home}approvals/${id}`;
  }

  /** Where a person opens the console, if there is one. */
  consoleUrl({ console, http }: Config): string | undefined {
    const own = this.#listeningAt?.startsWith('http') ? new URL(this.#listeningAt).origin : undefined;
    const base = http.publicUrl?.replace(/\/+$/, '') ?? own;
    return console && base ? `${base}/console/` : undefined;
  }
}
