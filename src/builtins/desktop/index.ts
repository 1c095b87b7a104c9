import type { DesktopOptions } from '../../config/types.ts';
import { Desktop } from '../../desktop/index.ts';
import type { Toolset, ToolsetServices } from '../toolset.ts';
import { actTools } from './act.ts';
import { diagnoseDesktop } from './doctor.ts';
import { execTools } from './exec.ts';
import { withTextMasked } from './mask-text.ts';
import { Scripts } from './script/scripts.ts';
import { seeTools } from './see.ts';

/** One for each gateway, so that refs, connections and scripts' variables outlast a reload. */
const desktopOf = ({ drivers, runner }: ToolsetServices) => drivers.one(Desktop, () => new Desktop(runner));

export const toolset: Toolset<DesktopOptions> = {
  create(context) {
    const desktop = desktopOf(context);
    const scripting = context.options.exec ? execTools(context.drivers.one(Scripts, () => new Scripts(desktop))) : [];
    const tools = [...seeTools(desktop, context.config.limits.maxOutputBytes), ...actTools(desktop), ...scripting];
    return { tools: context.options.maskText ? tools.map(withTextMasked) : tools };
  },
  diagnose: (context, signal) => diagnoseDesktop(desktopOf(context), signal),
};
