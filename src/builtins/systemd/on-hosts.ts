import type { Tool } from '../../catalog/tool.ts';
import type { SystemdOptions } from '../../config/types.ts';
import type { Account } from '../../hosts/ssh/connection.ts';
import type { Runner } from '../../process/command.ts';
import { JUDGED_ON_HOSTS, type Toolset, type ToolsetContext } from '../toolset.ts';
import { systemdTools } from './index.ts';

/** The same drivers as on this machine, with a runner that reaches each host. */
function systemdOnHosts(context: ToolsetContext<SystemdOptions>): Tool[] {
  const { config, hosts } = context;
  const toolOn = (runner: Runner, { uid, variables }: Account, index: number) => {
    const remote = { uid, user: variables.USER, home: variables.HOME };
    return systemdTools(context, { runnerFor: () => runner }, remote)[index] as Tool;
  };
  return systemdTools(context, context.host).flatMap(
    (tool, index) =>
      hosts.fleetOf(config)?.place(tool, {
        // A failed unit on one host is no reason to stop reading the others.
        entry: { ...config.builtins.systemd, ...(tool.annotations?.readOnlyHint && { rollout: undefined }) },
        drive: (args, runner, account, call) => toolOn(runner, account, index).run(args, call),
        check: async (args, runner, account, call) => toolOn(runner, account, index).beforeApproval?.(args, call),
      }) ?? [],
  );
}

export const toolset: Toolset<SystemdOptions> = {
  create: (context) => ({ tools: systemdOnHosts(context) }),
  diagnose: async () => [JUDGED_ON_HOSTS],
};
