import { ApprovalDesk } from '../calls/approvals/desk.ts';
import type { ApprovalStore } from '../calls/approvals/store.ts';
import type { WaitingRoom } from '../calls/approvals/waiting-channel.ts';
import type { Gateway } from '../calls/gateway.ts';
import type { Config } from '../config/types.ts';
import { FileStores } from '../state/files/index.ts';
import { MemoryApprovalStore } from '../state/memory/approvals.ts';
import type { Stores } from '../state/stores.ts';
import type { Log } from '../support/log.ts';
import { notify } from './notify.ts';

interface Options {
  readonly log: Log;
  config(): Config;
  stores(): Stores;
  gateway(): Gateway;
}

/** Decides where a call waits for approval, and which of `web` and `cli` can answer it there. */
export class WaitingRooms {
  readonly desk = new ApprovalDesk(() => [this.options.stores().approvals, this.#private ?? []].flat());
  #private: ApprovalStore | undefined;
  /** The address of /mcp, once this process serves HTTP. */
  #listeningAt: string | undefined;

  constructor(private readonly options: Options) {}

  serveWebAt(url: string): void {
    this.#listeningAt = url;
  }

  enter(): WaitingRoom {
    const config = this.options.config();
    const stores = this.options.stores();
    const obstacles = this.#obstacles(config, stores);
    const via = (['web', 'cli'] as const).filter((name) => config.approvals.via.includes(name) && !obstacles[name]);
    const linkTo = (id: string) => {
      const home = this.consoleUrl(config);
      return home && `${home}approvals/${id}`;
    };
    return {
      ...{ via, obstacles, linkTo },
      store: this.#storeFor(via, stores),
      configFile: config.file,
      announce: (id, notice) => {
        const { log, gateway } = this.options;
        const url = linkTo(id);
        log.info({ call: id, tool: notice.tool, caller: notice.caller, url }, 'A call waits for approval');
        const { notify: notifier } = config.approvals;
        if (notifier) void notify(gateway(), notifier, { ...notice, id, url: url ?? '' }, log);
      },
    };
  }

  #obstacles({ auth, approvals }: Config, stores: Stores): WaitingRoom['obstacles'] {
    const isShared = !(stores.approvals instanceof MemoryApprovalStore);
    const cli = isShared ? undefined : 'there is no state folder; set stateDir to one that the server can write';
    if (typeof auth !== 'object') return { cli, web: 'the server has no "auth", so it cannot tell who answers' };
    // A server with the same state folder can take the answer for a process that has no HTTP.
    const isReachable = this.#listeningAt !== undefined || (isShared && approvals.via.includes('cli'));
    return { cli, web: isReachable ? undefined : 'this process does not serve HTTP; call the running server' };
  }

  /** Whoever can write to the state folder can answer what waits there. Without `cli`, that must not be enough. */
  #storeFor(via: WaitingRoom['via'], stores: Stores): ApprovalStore {
    if (via.includes('cli') || !(stores instanceof FileStores)) return stores.approvals;
    this.#private ??= new MemoryApprovalStore(stores.tasks);
    return this.#private;
  }

  /** Where a person opens the console, if there is one. */
  consoleUrl({ console, http }: Config): string | undefined {
    const own = this.#listeningAt?.startsWith('http') ? new URL(this.#listeningAt).origin : undefined;
    const base = http.publicUrl?.replace(/\/+$/, '') ?? own;
    return console && base ? `${base}/console/` : undefined;
  }
}
