import becomeCommand from './launcher-script/become-command.sh?raw';
import launcher from './launcher-script/launcher.sh?raw';
import pipeline from './launcher-script/pipeline.sh?raw';
import { oneScript } from './shell-files.ts';

/** What the launcher on another host uses too. */
export const SHARED_FILES = { pipeline, 'become-command': becomeCommand };

export const PIPELINE_FUNCTIONS = oneScript(pipeline);

export const LAUNCHER_SCRIPT = oneScript(launcher, SHARED_FILES);
