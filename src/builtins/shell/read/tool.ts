// shell_read judges no text. The kernel keeps the command from changing anything, so nobody has to approve it.
import { withNotes } from '../../../catalog/content.ts';
import { defineTool, type Tool } from '../../../catalog/tool.ts';
import type { Config, ShellOptions } from '../../../config/types.ts';
import { trialFault } from '../../../hosts/profile/bubblewrap.ts';
import { secretPaths } from '../../../hosts/profile/secret-paths.ts';
import { runCommand } from '../../../hosts/run.ts';
import { streamsFormat } from '../../../output/streams.ts';
import { cleanEnvironment } from '../../../process/environment.ts';
import { messageOf, UserError } from '../../../support/errors.ts';
import type { ToolsetContext } from '../../toolset.ts';
import { workingFolder } from '../command.ts';
import { BusLines, busFolders } from './bus.ts';
import { notesOn } from './notes.ts';
import { privatePaths } from './private-paths.ts';
import { keepsReadingRights, readingCommand, sandboxParts, seesOwners } from './sandbox.ts';

const READ_TOOL = 'shell_read';
const TIMEOUT_SECONDS = 30;

/** Services' credentials, the workers' copies of the config, and the sessions' tokens. */
const ALWAYS_HIDDEN = ['/run/credentials', '/run/sysgate-config', '/run/user'];

const hiddenByProfile = ({ builtins, profiles }: Config) => profiles[builtins.shell?.profile ?? 'default']?.hide ?? [];

function startingFolder(): string {
  try {
    return keepsReadingRights() ? workingFolder('~') : '/';
  } catch {
    return '/';
  }
}

/** It starts its commands on the bare host, since its sandbox takes the place of a profile's. */
export function shellRead({ options, config, hosts }: ToolsetContext<ShellOptions>): Tool {
  const timeoutSeconds = Math.min(TIMEOUT_SECONDS, options.maxTimeoutSeconds);
  const format = { ...streamsFormat(READ_TOOL, timeoutSeconds, config.limits.maxOutputBytes), mask: true };
  const servesExecute = config.builtins.shell?.tools?.includes('shell_execute') ?? true;

  return defineTool({
    name: READ_TOOL,
    description:
      'Run any bash command line that only looks: ls, grep, find, ps, ss, df, journalctl, systemctl status. ' +
      'It cannot write, signal or use the network.',
    annotations: { readOnlyHint: true, openWorldHint: false },
    boundsOwnOutput: true,
    detaches: true,
    parameters: { command: { type: 'string', description: 'The command line.' } },
    commandLine: ({ command }) => command,
    preview: ({ command }) => `command: ${command}\nsandbox: it can change nothing`,
    async run({ command: script }, context) {
      if (!script.trim()) throw new UserError('"command" is empty. Give a command line, such as "df -h".');
      const { hiddenEntries, keys } = await privatePaths();
      const ownFiles = secretPaths(config, hosts.fleetOf(config)?.hosts ?? []);
      const secrets = [...ownFiles, ...hiddenEntries, ...ALWAYS_HIDDEN, busFolders()];
      const cwd = startingFolder();
      const bus = await BusLines.open(hosts.local.runnerFor(context.caller), context.signal);
      try {
        const command = readingCommand({
          ...{ script, cwd, timeoutSeconds, busFolder: bus?.folder },
          env: { ...cleanEnvironment(), HOME: cwd },
          view: { hide: hiddenByProfile(config), secrets, covered: keys },
        });
        const result = await runCommand(hosts.local, command, format, context);
        const busHasRefused = bus?.hasRefused ?? false;
        const circumstances = { command: script, busHasRefused, seesOwners: seesOwners(), servesExecute };
        return withNotes(result, notesOn(result, circumstances));
      } finally {
        await bus?.close();
      }
    },
  });
}

let hasWorked = false;

/** Why the sandbox cannot be had here, if so. Without `mayTry`, no command is started to find out. */
export async function sandboxFault(mayTry: boolean): Promise<string | undefined> {
  try {
    sandboxParts();
    if (hasWorked || !mayTry) return undefined;
    const view = { hide: [], secrets: [] };
    const trial = readingCommand({ script: 'true', view, env: cleanEnvironment(), cwd: '/', timeoutSeconds: 30 });
    const fault = await trialFault(trial);
    hasWorked = fault === undefined;
    return fault;
  } catch (error) {
    return messageOf(error);
  }
}
