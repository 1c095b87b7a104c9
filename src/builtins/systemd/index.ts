import type { Tool } from '../../catalog/tool.ts';
import type { SystemdOptions } from '../../config/types.ts';
import type { Host } from '../../hosts/host.ts';
import { unitLimit } from '../../linux/systemd/limit.ts';
import { isSystemdRunning, type Manager } from '../../linux/systemd/manager.ts';
import type { Toolset, ToolsetContext } from '../toolset.ts';
import { controlTool } from './control-tool.ts';
import { diagnose } from './diagnose.ts';
import type { ManagerFor } from './parameters.ts';
import { readTools } from './read-tools.ts';

const limitOf = ({ units }: SystemdOptions) => units && unitLimit(units);

export function systemdTools(
  { options, config }: ToolsetContext<SystemdOptions>,
  host: Pick<Host, 'runnerFor'>,
  remote?: Manager['remote'],
): Tool[] {
  const limit = limitOf(options);
  const managerFor: ManagerFor = (scope, { signal, caller }) => ({
    runner: host.runnerFor(caller),
    scope,
    limit,
    signal,
    caller,
    remote,
  });
  const controlLimit = typeof options.control === 'object' ? unitLimit(options.control) : undefined;
  const control = options.control ? [controlTool(managerFor, controlLimit)] : [];
  return [...readTools(managerFor, config.limits.maxOutputBytes), ...control];
}

export const toolset: Toolset<SystemdOptions> = {
  create: (context) => ({ tools: systemdTools(context, context.host) }),
  isAvailable: isSystemdRunning,
  diagnose: ({ options, runner }, signal) =>
    diagnose({ runner, scope: 'system', limit: limitOf(options), signal }, options.control !== false),
};
