import type { Catalog } from '../catalog/catalog.ts';
import type { ServerPlan } from '../upstream/plan.ts';
import type { Server, ServerEvents, ServerStatus } from '../upstream/server.ts';

/** One of `mcpServers`, as one config has it. */
export interface PlannedServer {
  /** The same in two configs where the server can go on running. */
  readonly key: string;
  readonly server: Server;
  readonly plan: ServerPlan;
  /** What it serves, by its latest lists. */
  entries(): Pick<Catalog, 'tools' | 'prompts' | 'sources'>;
}

/** The MCP servers of the config in force. */
export class RunningServers {
  #servers = new Map<string, Server>();
  readonly #firstLists = new Set<Promise<void>>();

  constructor(private readonly events: ServerEvents) {}

  find(key: string): Server | undefined {
    return this.#servers.get(key);
  }

  get statuses(): ServerStatus[] {
    return [...this.#servers.values()].map(({ status }) => status);
  }

  /** Present while a server that has never been listed is given time for that. */
  get listing(): Promise<unknown> | undefined {
    return this.#firstLists.size > 0 ? Promise.all(this.#firstLists) : undefined;
  }

  /** Stops those that are no longer in the config, and has the new ones listed. */
  replace(planned: readonly PlannedServer[] = []): void {
    const before = this.#servers;
    this.#servers = new Map(planned.map(({ key, server }) => [key, server]));
    for (const [key, server] of before) if (this.find(key) !== server) void server.close();
    for (const { key, server, plan } of planned) {
      server.plan = plan;
      const firstList = before.get(key) === server ? undefined : server.begin(this.events);
      if (!firstList) continue;
      this.#firstLists.add(firstList);
      void firstList.then(() => this.#firstLists.delete(firstList));
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.#servers.values()].map((server) => server.close()));
  }
}
