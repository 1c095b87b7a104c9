import { SHARED_FILES } from '../../../process/launcher-script.ts';
import { oneScript } from '../../../process/shell-files.ts';
import bootstrapFile from './bootstrap.sh?raw';
import facts from './facts.sh?raw';
import follow from './follow.sh?raw';
import launcher from './launcher.sh?raw';
import output from './output.sh?raw';
import run from './run.sh?raw';
import stop from './stop.sh?raw';
import task from './task.sh?raw';

/** The most that one report carries of each stream. */
export const REPORT_BYTES = 1024 * 1024;

const LAUNCHER = oneScript(launcher, { ...SHARED_FILES, facts, follow, output, run, stop, task });

export const launcherScript = (mark: string, silenceSeconds: number): string =>
  `mark=$'\\376'${mark} silence=${silenceSeconds} report_bytes=${REPORT_BYTES}\n${LAUNCHER}\n`;

export const bootstrap = (scriptBytes: number): string => `script_bytes=${scriptBytes}\n${oneScript(bootstrapFile)}\n`;
