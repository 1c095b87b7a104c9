// A preview runs before anyone has approved, so it is kept from writing wherever that can be done.
import type { Command } from '../process/command.ts';
import type { Site } from './site.ts';

/** These cannot work in a user's sandbox, and what they reach lies outside it anyway. */
const LEAVES_THE_ACCOUNT = /(^|[\s/;|&(])(sudo|doas|pkexec|ssh)(\s|$)/;

/**
 * `command` as its site must start it. With no profile, it keeps every right but that to write files. `written` is its
 * template, which holds none of a caller's values.
 */
export async function asPreview(command: Command, written: string, site: Site): Promise<Command> {
  const hasProfile = site.sandboxOf !== undefined;
  if (site.remote || hasProfile || LEAVES_THE_ACCOUNT.test(written)) return site.confine(command, true);
  const { bubblewrapFault, withReadOnlyFiles } = await import('../hosts/profile/bubblewrap.ts');
  return (await bubblewrapFault()) ? command : withReadOnlyFiles(command);
}
