import type { SystemdOptions } from '../../config/types.ts';
import { unitLimit } from '../../linux/systemd/limit.ts';
import { isSystemdRunning } from '../../linux/systemd/manager.ts';
import type { Toolset, ToolsetContext } from '../toolset.ts';
import { controlTool } from './control-tool.ts';
import { diagnose } from './diagnose.ts';
import type { ManagerFor } from './parameters.ts';
import { readTools } from './read-tools.ts';

function managers({ options, runner }: ToolsetContext<SystemdOptions>): ManagerFor {
  const limit = options.units && unitLimit(options.units);
  return (scope, signal) => ({ runner, scope, limit, signal });
}

export const toolset: Toolset<SystemdOptions> = {
  create(context) {
    const managerFor = managers(context);
    const control = context.options.control ? [controlTool(managerFor)] : [];
    return { tools: [...readTools(managerFor, context.config.limits.maxOutputBytes), ...control] };
  },
  isAvailable: isSystemdRunning,
  diagnose: (context, signal) => diagnose(managers(context)('system', signal), context.options.control),
};
