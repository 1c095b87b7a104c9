import { defineTool } from '../../catalog/tool.ts';
import type { ShellOptions } from '../../config/types.ts';
import { runCommand } from '../../hosts/run.ts';
import { installCommand } from '../../linux/packages.ts';
import { describeCommand } from '../../output/preview.ts';
import { streamsFormat } from '../../output/streams.ts';
import { messageOf } from '../../support/errors.ts';
import type { Finding, Toolset, ToolsetContext } from '../toolset.ts';
import { DEFAULT_SHELL, findDefaultShell, shellCommand, workingFolder } from './command.ts';
import { sandboxFault, shellRead } from './read/tool.ts';

const NAME = 'shell_execute';
const DEFAULT_TIMEOUT_SECONDS = 30;

export function shellExecute({ options: { envVars, maxTimeoutSeconds }, config, host }: ToolsetContext<ShellOptions>) {
  return defineTool({
    name: NAME,
    description:
      'Run a shell command or bash script as the user, and get its output and exit code. ' +
      'Pipes, redirects and && work. There is no terminal, so it cannot answer prompts.',
    annotations: { destructiveHint: true, openWorldHint: true },
    boundsOwnOutput: true,
    detaches: true,
    parameters: {
      command: { type: 'string', description: 'The command line.' },
      working_dir: { type: 'string', default: '~', maxLength: 4096, description: 'The folder to run in.' },
      timeout: {
        type: 'number',
        default: Math.min(DEFAULT_TIMEOUT_SECONDS, maxTimeoutSeconds),
        min: Math.min(1, maxTimeoutSeconds),
        max: maxTimeoutSeconds,
        description: 'Seconds until it is stopped.',
      },
      shell: { type: 'string', default: DEFAULT_SHELL, maxLength: 4096, description: 'The shell program.' },
    },
    commandLine: ({ command }) => command,
    preview: (args) => describeCommand(shellCommand(args, envVars), envVars),
    run(args, context) {
      const command = shellCommand(args, envVars);
      const format = streamsFormat(NAME, command.timeoutSeconds, config.limits.maxOutputBytes);
      return runCommand(host, command, { ...format, fields: { working_dir: command.cwd } }, context);
    },
  });
}

function homeFinding(): Finding {
  try {
    return { status: 'ok', message: `Commands start in ${workingFolder('~')}.` };
  } catch (error) {
    return { status: 'missing', message: messageOf(error), fix: 'set HOME to a folder that the gateway can enter' };
  }
}

async function readingFinding(mayTry: boolean): Promise<Finding> {
  const fault = await sandboxFault(mayTry);
  if (fault) return { status: 'missing', message: `shell_read cannot be served: ${fault}` };
  return { status: 'ok', message: 'shell_read has what its sandbox needs.' };
}

export const toolset: Toolset<ShellOptions> = {
  create: (context) => ({ tools: [shellExecute(context), ...(context.options.read ? [shellRead(context)] : [])] }),
  async unservable({ options, readsElsewhere }): Promise<Record<string, string>> {
    const fault = options.read && (await sandboxFault(!readsElsewhere));
    return fault ? { shell_read: fault } : {};
  },
  diagnose: async ({ options, readsElsewhere }) => [
    ...(options.read ? [await readingFinding(!readsElsewhere)] : []),
    findDefaultShell()
      ? { status: 'ok', message: `${findDefaultShell()} is installed.` }
      : { status: 'missing', message: `${DEFAULT_SHELL} is not installed.`, fix: installCommand('bash') },
    homeFinding(),
    ...options.envVars
      .filter((name) => process.env[name] === undefined)
      .map(
        (name): Finding => ({
          status: 'optional',
          message: `${name} is in envVars, but the gateway has no such variable.`,
          fix: `set ${name} where the gateway is started`,
        }),
      ),
  ],
};
