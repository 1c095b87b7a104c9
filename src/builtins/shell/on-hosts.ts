import { resolve } from 'node:path';
import type { Arguments } from '../../catalog/parameter.ts';
import type { Tool } from '../../catalog/tool.ts';
import type { ShellOptions } from '../../config/types.ts';
import { streamsFormat } from '../../output/streams.ts';
import { cleanEnvironment } from '../../process/environment.ts';
import { UserError } from '../../support/errors.ts';
import { JUDGED_ON_HOSTS, type Toolset, type ToolsetContext } from '../toolset.ts';
import { shellExecute } from './index.ts';

/** `shell_execute` on other machines. The home folder, the PATH and the shell are those of the user there. */
function shellOnHosts(tool: Tool, { config, hosts, options }: ToolsetContext<ShellOptions>): Tool[] {
  const entry = config.builtins.shell ?? {};
  const preview = ({ command, working_dir }: Arguments) => `command: ${command}\ndirectory: ${working_dir}`;
  const placed = hosts.fleetOf(config)?.place(
    { ...tool, preview },
    {
      entry,
      format: ({ timeout }) => streamsFormat(tool.name, Number(timeout), config.limits.maxOutputBytes),
      async prepare({ command, working_dir, timeout, shell }, host, _caller, signal) {
        if (!String(command).trim()) throw new UserError('"command" is empty. Give a command line, such as "df -h".');
        const { variables } = await host.account(signal);
        const onHost = (path: string, from: string) =>
          resolve(
            from,
            path.replace(/^~(?=\/|$)/, () => variables.HOME),
          );
        const cwd = onHost(String(working_dir), variables.HOME || '/');
        if (working_dir !== '~' && (await host.inspect(cwd, signal))?.kind !== 'directory') {
          throw new UserError(
            `Cannot use the working_dir ${JSON.stringify(working_dir)}: the host has no such folder.`,
          );
        }
        // Not every host has it in /bin.
        const name = !shell || shell === tool.parameters.shell?.default ? 'bash' : String(shell);
        // The space keeps a shell from reading the command as its own options.
        const argv = [name.includes('/') ? onHost(name, cwd) : name, '-c', String(command).replace(/^[-+]/, ' $&')];
        const { PATH, ...inherited } = cleanEnvironment(options.envVars);
        const env = { ...variables, LOGNAME: variables.USER, ...inherited };
        return { command: { argv, env, cwd, timeoutSeconds: Number(timeout) }, fields: { working_dir: cwd } };
      },
    },
  );
  return placed ? [placed] : [];
}

export const toolset: Toolset<ShellOptions> = {
  create: (context) => ({ tools: shellOnHosts(shellExecute(context), context) }),
  unservable: async ({ options }): Promise<Record<string, string>> =>
    options.read ? { shell_read: 'its sandbox cannot be had on other hosts; take out "read" or "hosts"' } : {},
  diagnose: async () => [JUDGED_ON_HOSTS],
};
