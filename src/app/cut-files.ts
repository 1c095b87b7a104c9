// What keeps a reload from serving the first part of a config.
import { cutShort, openLastTool } from '../config/cut-short.ts';
import { errorAt } from '../config/diagnostics.ts';
import { realPath } from '../config/paths.ts';
import type { Sources } from '../config/sources.ts';
import type { Config, Diagnostic } from '../config/types.ts';
import { findWriter } from '../linux/files/writers.ts';

interface Version {
  readonly config: Config;
  readonly sources: Sources;
}

export function filesCutShort(old: Sources, next: Sources): Diagnostic[] {
  return [...next.trees].flatMap(([file, tree]) => {
    const before = old.trees.get(file);
    return (before && cutShort(before, tree)) ?? [];
  });
}

/**
 * A new tool has no earlier version to show what it lacks. So where a file ends in one that would change things unasked,
 * the file itself must look finished.
 */
export async function unfinishedTool(
  old: Version,
  next: Version,
): Promise<{ error: Diagnostic; openFile?: string } | undefined> {
  for (const [file, tree] of next.sources.trees) {
    const name = openLastTool(tree);
    const tool = next.config.tools.find((entry) => entry.name === name);
    if (!tool || tool.readOnly || tool.confirm || old.config.tools.some((entry) => entry.name === name)) continue;
    const error = (sign: string) =>
      errorAt(tool.origin.locate([]), `the file ends in the new tool "${name}", which may be cut short: ${sign}`);
    const writer = await findWriter(realPath(file));
    if (writer) return { error: error(`process ${writer} is still writing it`), openFile: realPath(file) };
    // Some editors never end a file with one.
    const hadLineBreak = old.sources.trees.get(file)?.source.text.endsWith('\n') ?? true;
    if (hadLineBreak && !tree.source.text.endsWith('\n'))
      return { error: error('its last line has no line break. If it is whole, add one, or send SIGHUP') };
  }
  return undefined;
}
