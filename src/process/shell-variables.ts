import { UserError } from '../support/errors.ts';
import type { Command } from './command.ts';

/** Names that bash will not export as given, or that would change how the launcher itself runs. */
const SHELLS_OWN =
  /^(_|BASH.*|DIRSTACK|EPOCH(REALTIME|SECONDS)|E?UID|EXECIGNORE|FUNCN(AME|EST)|GROUPS|HISTCMD|IFS|LINENO|OPTIND|PIPESTATUS|POSIX(LY_CORRECT|_PEDANTIC)|PPID|S?RANDOM|SECONDS|SHELLOPTS|SHLVL)$/;

/** The variables for the launcher to export, and the programs, each behind env(1) if that must set the rest. */
export function splitEnvironment({ argv, pipedTo = [], env }: Command) {
  const variables: string[] = [];
  const throughEnv: string[] = [];
  for (const [name, value] of Object.entries(env)) {
    (SHELLS_OWN.test(name) ? throughEnv : variables).push(`${name}=${value}`);
  }
  const programs = [argv, ...pipedTo].map((words) => {
    if (throughEnv.length === 0) return words;
    // env would take it for one more variable, and run the next word.
    if (words[0]?.includes('=')) {
      const name = throughEnv[0]?.split('=')[0];
      throw new UserError(`A program with "=" in its path cannot be given ${name}. Rename it, or drop the variable.`);
    }
    return ['/usr/bin/env', '--', ...throughEnv, ...words];
  });
  return { variables, programs };
}
