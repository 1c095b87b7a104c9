import { SECRET_MASK } from '../catalog/arguments.ts';
import type { Command } from '../process/command.ts';
import { shellWord } from '../support/quoting.ts';

/** A command as `--dry-run` shows it. Variables from the gateway's own environment may be secrets, so only their names show. */
export function describeCommand(
  { argv, pipedTo = [], script, env, cwd, stdin, timeoutSeconds }: Command,
  inherited: readonly string[],
): string {
  const shown = script === undefined ? argv : argv.with(-1, script);
  return [
    `command: ${[shown, ...pipedTo].map((words) => words.map(shellWord).join(' ')).join(' | ')}`,
    `directory: ${cwd}`,
    `timeout: ${timeoutSeconds} s`,
    'environment:',
    ...Object.entries(env).map(
      ([name, value]) => `  ${name}=${inherited.includes(name) ? SECRET_MASK : shellWord(value)}`,
    ),
    ...(stdin === undefined ? [] : [`stdin: ${shellWord(stdin)}`]),
  ].join('\n');
}
