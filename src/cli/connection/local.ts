import { localCaller } from '../../app/local-caller.ts';
import { openGateway } from '../../app/wiring.ts';
import { describeTask, taskMetaOf } from '../../calls/tasks/text.ts';
import type { ResourceListing } from '../../catalog/resource.ts';
import { loadConfig } from '../../config/load.ts';
import type { Log } from '../../support/log.ts';
import type { Flags } from '../flags.ts';
import { requireOwnFolders } from '../state-owner.ts';
import { withTerminalLink } from './terminal-link.ts';
import type { Connection } from './types.ts';

/** Only trouble is shown unless asked for: the command's own output is the point. */
function stderrLog(verbose = false): Log {
  const write: Log['warn'] = (fields, message) => {
    const details = JSON.stringify(fields, (_, value) => (value instanceof Error ? value.stack : value));
    process.stderr.write(details === '{}' ? `${message}\n` : `${message} ${details}\n`);
  };
  const detail = verbose ? write : () => {};
  return { debug: detail, info: detail, warn: write, error: write };
}

/** The gateway in this process, called by the user who runs it. */
export async function openLocal(flags: Flags, signal: AbortSignal): Promise<Connection> {
  const { config } = loadConfig(flags);
  if (config) requireOwnFolders(config);
  const opened = await openGateway(flags, stderrLog(flags.verbose), { actsAsService: flags.actingFor !== undefined });
  const { gateway } = opened;
  await opened.servers.listing;
  const caller = { ...localCaller(), ...(flags.actingFor && { name: flags.actingFor }) };
  const context = { caller, signal };

  async function callTool(name: string, args: Record<string, unknown>, until = signal) {
    const result = await withTerminalLink(until, (client) =>
      gateway.callTool(name, args, { caller, signal: until, client, waitsForResult: true, progress() {} }),
    );
    const meta = taskMetaOf(result);
    if (!meta?.isHandle || meta.status === 'pending') return result;
    // A task that has not detached would end with this process.
    const { tasks } = gateway;
    const task = await (opened.registry.needsGateway(meta.id)
      ? tasks.wait(meta.id, caller, signal)
      : tasks.get(meta.id, caller));
    return {
      ...describeTask(task, tasks.now(), true),
      isError: task.status === 'failed' || task.status === 'cancelled',
    };
  }

  return {
    listTools: async () => gateway.listTools(caller),
    callTool,
    previewTool: (name, args) => gateway.previewTool(name, args, caller),
    async listResources() {
      const resources: ResourceListing[] = [];
      let cursor: string | undefined;
      do {
        const page = await gateway.listResources(context, cursor);
        resources.push(...page.resources);
        cursor = page.nextCursor;
      } while (cursor !== undefined);
      return { resources, resourceTemplates: gateway.listResourceTemplates(caller) };
    },
    readResource: async (uri) => ({ contents: (await gateway.readResource(uri, context)).contents }),
    close: async () => opened.close(),
  };
}
