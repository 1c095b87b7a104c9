import { userInfo } from 'node:os';
import type { ResourceListing } from '../../catalog/resource.ts';
import type { Log } from '../../support/log.ts';
import type { Flags } from '../flags.ts';
import { openGateway } from '../wiring.ts';
import type { Connection } from './types.ts';

function localUser(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run as an ID that has no account.
    return `uid:${process.getuid?.()}`;
  }
}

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
  const opened = await openGateway(flags, stderrLog(flags.verbose));
  const { gateway } = opened;
  const caller = { name: localUser(), roles: [] };
  const context = { caller, signal };
  return {
    listTools: async () => gateway.listTools(caller),
    callTool: (name, args) => gateway.callTool(name, args, context),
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
