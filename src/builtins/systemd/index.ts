import type { Tool } from '../../catalog/tool.ts';
import type { SystemdOptions } from '../../config/types.ts';
import { unitLimit } from '../../linux/systemd/limit.ts';
import { isSystemdRunning, type Manager } from '../../linux/systemd/manager.ts';
import type { Runner } from '../../process/command.ts';
import type { Toolset, ToolsetContext } from '../toolset.ts';
import { controlTool } from './control-tool.ts';
import { diagnose } from './diagnose.ts';
import type { ManagerFor } from './parameters.ts';
import { readTools } from './read-tools.ts';

function managers({ options, runner }: ToolsetContext<SystemdOptions>, remote?: Manager['remote']): ManagerFor {
  const limit = options.units && unitLimit(options.units);
  return (scope, { signal, caller }) => {
    const run: Runner['run'] = (command, runOptions) => runner.run(command, { ...runOptions, caller: caller?.name });
    return { runner: { run }, scope, limit, signal, caller, remote };
  };
}

export function systemdTools(context: ToolsetContext<SystemdOptions>, remote?: Manager['remote']): Tool[] {
  const managerFor = managers(context, remote);
  const control = context.options.control ? [controlTool(managerFor)] : [];
  return [...readTools(managerFor, context.config.limits.maxOutputBytes), ...control];
}

export const toolset: Toolset<SystemdOptions> = {
  create: (context) => ({ tools: systemdTools(context) }),
  isAvailable: isSystemdRunning,
  diagnose: (context, signal) => diagnose(managers(context)('system', { signal }), context.options.control),
};
