// A worker cannot take the config from the gateway, which it does not trust, and must not read all of it, since
// other profiles' tools may hold secrets. So root writes each worker a copy of its own part. A config with errors
// gets no new copies, and the old ones stay in force, as the gateway's does.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { errorAt } from '../config/diagnostics.ts';
import { DEFAULT_PROFILE, PROFILED_TOOLSETS, READING_PROFILE } from '../config/profiles.ts';
import type { Config, Diagnostic, Origin, ToolConfig } from '../config/types.ts';
import { OwnFiles } from '../linux/files/own/list.ts';
import { copyOf } from './layout.ts';
import { workerProfiles } from './needs.ts';
import { changeableByOthers } from './ownership.ts';
import { replaceFile } from './steps.ts';

/** Whoever can change the config decides what the workers run, so only root may. */
export function changeableInputs({ inputs }: Config): Diagnostic[] {
  const folders = inputs.globs.map(({ directory, pattern }) => dirname(resolve(directory, pattern)));
  const changeable = new Set(
    [...inputs.files, ...folders].filter((path) => !inputs.tokenFiles.includes(path)).map(changeableByOthers),
  );
  changeable.delete(undefined);
  return [...changeable].map((path) =>
    errorAt(
      undefined,
      `others than root can change ${path}, and with it what the workers run. Run "chown root" and "chmod go-w" on it.`,
    ),
  );
}

function partFor(name: string, config: Config): Config {
  const isOwn = ({ profile = DEFAULT_PROFILE, hosts }: Pick<ToolConfig, 'profile' | 'hosts'>) =>
    profile === name && !hosts;
  const isForReading = (toolset: string) => toolset === 'shell' && name === READING_PROFILE;
  const toolsets = PROFILED_TOOLSETS.map((toolset) => [toolset, config.builtins[toolset]] as const);
  return {
    ...config,
    auth: undefined,
    fleet: undefined,
    store: undefined,
    secrets: undefined,
    prompts: [],
    tools: config.tools.filter(isOwn),
    resources: config.resources.filter(isOwn),
    mcpServers: config.mcpServers?.filter((server) => server.command && isOwn(server)),
    builtins: Object.fromEntries(
      toolsets.filter(([toolset, entry]) => entry && (isOwn(entry) || isForReading(toolset))),
    ),
    profiles: Object.fromEntries(Object.entries(workerProfiles(config)).filter(([other]) => other === name)),
  };
}

/** `scripts` join the files that no tool may edit, since a copy lacks the other profiles' commands. */
export function writeCopies(config: Config, scripts: readonly string[]): void {
  const files = new Set([...config.inputs.files, ...scripts, ...new OwnFiles(config).scripts()]);
  const whole = { ...config, inputs: { ...config.inputs, files: [...files] } };
  for (const name of Object.keys(workerProfiles(config))) {
    // The folder, which only its worker can enter, comes with the install.
    if (existsSync(dirname(copyOf(name)))) replaceFile(copyOf(name), JSON.stringify(partFor(name, whole)));
  }
}

export function readCopy(name: string): Config {
  const file = copyOf(name);
  const locate: Origin['locate'] = () => ({ file, line: 1, column: 1, length: 0, sourceLine: '' });
  const withLocate = (key: string, value: Partial<Origin>) =>
    key === 'origin' && typeof value?.directory === 'string' ? { ...value, locate } : value;
  return JSON.parse(readFileSync(file, 'utf8'), withLocate);
}
