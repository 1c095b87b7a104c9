import type { DesktopOptions } from '../../config/types.ts';
import { desktopFor } from '../../desktop/index.ts';
import type { Toolset } from '../toolset.ts';
import { actTools } from './act.ts';
import { diagnoseDesktop } from './doctor.ts';
import { closeScripts, execTools } from './exec.ts';
import { seeTools } from './see.ts';

export const toolset: Toolset<DesktopOptions> = {
  create({ options, runner }) {
    const desktop = desktopFor(runner);
    return { tools: [...seeTools(desktop), ...actTools(desktop), ...(options.exec ? execTools(desktop) : [])] };
  },
  diagnose: ({ runner }, signal) => diagnoseDesktop(desktopFor(runner), runner, signal),
  async close(runner) {
    await closeScripts(desktopFor(runner));
    await desktopFor(runner).close();
  },
};
