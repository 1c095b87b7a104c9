import type { Gateway } from '../calls/gateway.ts';
import { withNotes } from '../catalog/content.ts';
import type { Tool } from '../catalog/tool.ts';
import type { Config } from '../config/types.ts';

/** Ends the answer of the troubleshoot pack's RecentChanges with the gateway's own. Any other tool stays as it is. */
export function withOwnChanges(tool: Tool, config: Config, gateway: () => Gateway): Tool {
  const isRecentChanges =
    tool.name.startsWith('RecentChanges') &&
    config.tools.some(({ name, isFromPack }) => isFromPack && name === tool.name);
  if (!isRecentChanges) return tool;
  return {
    ...tool,
    async run(args, context) {
      const result = await tool.run(args, context);
      const { recentOwnChanges } = await import('../calls/changes/recent.ts');
      return withNotes(result, await recentOwnChanges(String(args.since), tool.hostsOf?.(args), context, gateway()));
    },
  };
}
